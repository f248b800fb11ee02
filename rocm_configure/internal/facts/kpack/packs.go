package kpack

import (
	"encoding/binary"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
)

const (
	// placeholder is replaced by the runtime with the GPU's target ID, and with that less its features.
	placeholder = "@GFXARCH@"
	// packMagic is followed by the place of the table of contents. It ends in the format's version.
	packMagic       = "KPAK\x01\x00\x00\x00"
	maxContentsSize = 64 << 20
)

// Pack is a file that a Ref leads to.
type Pack struct {
	// Name is the search path, with the placeholder filled in.
	Name, Path string
	// target is what filled it, if there was one.
	target []gpu.Target
}

// Packs returns those that exist, for the library at this path.
func (ref *Ref) Packs(h *host.Host, library string) []Pack {
	var packs []Pack
	add := func(name string, target ...gpu.Target) {
		if path := resolve(h, library, name); h.IsFile(path) {
			packs = append(packs, Pack{name, path, target})
		}
	}
	for _, pattern := range ref.SearchPaths {
		// Before the placeholder, a library named a manifest of the packs beside it.
		if stem, isManifest := strings.CutSuffix(pattern, ".kpm"); isManifest {
			add(pattern)
			pattern = stem + "_" + placeholder + ".kpack"
		}
		before, after, perGPU := strings.Cut(pattern, placeholder)
		if !perGPU {
			add(pattern)
			continue
		}
		parent, head := filepath.Split(before)
		tail, _, _ := strings.Cut(after, "/")
		for _, name := range h.List(resolve(h, library, parent)) {
			id := strings.TrimSuffix(strings.TrimPrefix(name, head), tail)
			if target, err := gpu.ParseTarget(id); err == nil && name == head+target.String()+tail {
				add(before+id+after, target)
			}
		}
	}
	return packs
}

// resolve starts from where the library really lies, as the runtime does. Where the library's own path leads
// to the same folder that is kept, so that a repointed /opt/rocm is followed.
func resolve(h *host.Host, library, name string) string {
	if filepath.IsAbs(name) {
		return h.Rooted(name)
	}
	named, resolved := filepath.Join(filepath.Dir(library), name), filepath.Join(filepath.Dir(h.Real(library)), name)
	if h.Real(named) == h.Real(resolved) {
		return named
	}
	return resolved
}

// Targets returns what the pack has the library's code for. Libraries share packs, so its table of
// contents is asked. Where that cannot be read, as in a later format, the pack's name stands.
func (p Pack) Targets(h *host.Host, ref *Ref) []gpu.Target {
	if f := h.Open(p.Path); f != nil {
		defer f.Close()
		if targets, readable := contents(f, ref.KernelName); readable {
			return targets
		}
	}
	return p.target
}

func contents(f *os.File, kernelName string) (targets []gpu.Target, readable bool) {
	var header [len(packMagic) + 8]byte
	if _, err := f.ReadAt(header[:], 0); err != nil || string(header[:len(packMagic)]) != packMagic {
		return nil, false
	}
	offset := int64(binary.LittleEndian.Uint64(header[len(packMagic):]))
	return readContents(io.NewSectionReader(f, max(0, offset), maxContentsSize), kernelName)
}

// readContents reads {"toc": {"KERNEL_NAME#N": {"gfx942": ...}}}, which has an N for each bundle of the library.
func readContents(r io.Reader, kernelName string) (targets []gpu.Target, readable bool) {
	d, seen := decoder{msgpack.NewDecoder(r)}, map[gpu.Target]bool{}
	err := d.eachKey(func(key string) error {
		if key != "toc" {
			return d.skip()
		}
		readable = true
		return d.eachKey(func(name string) error {
			if name != kernelName && !strings.HasPrefix(name, kernelName+"#") {
				return d.skip()
			}
			return d.eachKey(func(id string) error {
				if target, err := gpu.ParseTarget(id); err == nil && !seen[target] {
					seen[target], targets = true, append(targets, target)
				}
				return d.skip()
			})
		})
	})
	return targets, readable && err == nil
}
