package modelgpu

import "github.com/vmihailenco/msgpack/v5"

// KpackRef returns the content of a section .rocm_kpack_ref.
func KpackRef(kernelName string, searchPaths ...string) []byte {
	// Strings always encode.
	data, _ := msgpack.Marshal(struct {
		SearchPaths []string `msgpack:"kpack_search_paths"`
		KernelName  string   `msgpack:"kernel_name"`
	}{searchPaths, kernelName})
	return data
}

// Kpack returns a kernel pack whose table of contents lists these libraries for one target.
func Kpack(target string, kernelNames ...string) []byte {
	type entries = map[string]map[string]int
	toc := map[string]entries{}
	for i, name := range kernelNames {
		toc[name+"#0"] = entries{target: {"ordinal": i}}
	}
	data, _ := msgpack.Marshal(struct {
		Arches []string           `msgpack:"gfx_arches"`
		TOC    map[string]entries `msgpack:"toc"`
	}{[]string{target}, toc})
	return append(Words([]byte("KPAK\x01\x00\x00\x00"), 16), data...)
}
