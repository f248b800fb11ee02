package probe

import (
	"cmp"
	"debug/elf"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

const libstdcxx = "libstdc++.so.6"

// CheckLibstdcxx warns if the compiler that Bazel takes by default links with an older libstdc++ than ROCm's
// libraries need. The linker would name only a symbol. It is no error, since the build may have another toolchain.
func CheckLibstdcxx(h *host.Host, s *settings.Settings, in *install.Install) {
	if _, bundled := in.Libraries[libstdcxx]; bundled || !in.Found() {
		return
	}
	compiler := cmp.Or(h.Getenv(variables.CC), "gcc")
	if !filepath.IsAbs(compiler) {
		compiler = h.Which(compiler)
	}
	// A distribution's gcc suits its own ROCm.
	if compiler == "" || len(in.Rpaths) == 0 && in.ArchiveRoot == "" && h.Real(compiler) == h.Real("/usr/bin/gcc") {
		return
	}
	runtime, defined := libstdcxxOf(h, compiler)
	if defined == nil {
		return
	}
	for _, soname := range slices.Sorted(maps.Keys(in.Libraries)) {
		if lacking := slices.DeleteFunc(versionsNeeded(in.Libraries[soname].Path), func(name string) bool { return defined[name] }); len(lacking) > 0 {
			in.Diagnostics.Add(diag.LibstdcxxTooOld,
				fmt.Sprintf("%s links with %s, which lacks %s. %s needs that, so programs may fail to link or to start.", compiler, runtime, strings.Join(lacking, ", "), soname),
				"Choose a newer gcc with "+s.FormatEnvSetting(variables.CC, "PATH")+", or a ROCm that was built for an older system.")
			return
		}
	}
}

// libstdcxxOf returns the library that a compiler links with, and its symbol versions.
func libstdcxxOf(h *host.Host, compiler string) (path string, defined map[string]bool) {
	// In Red Hat's gcc-toolset the first is a linker script, which names the second.
	for _, name := range []string{"libstdc++.so", libstdcxx} {
		printed, _ := h.Run(compiler, "-print-file-name="+name)
		if path = strings.TrimSpace(printed); !filepath.IsAbs(path) {
			continue
		}
		file, err := elf.Open(path)
		if err != nil {
			continue
		}
		defer file.Close()
		defined = map[string]bool{}
		versions, _ := file.DynamicVersions()
		for _, v := range versions {
			defined[v.Name] = true
		}
		return h.Real(path), defined
	}
	return "", nil
}

// versionsNeeded returns the symbol versions that a library needs of libstdc++. debug/elf would read all its symbols for that.
func versionsNeeded(path string) (names []string) {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	table := file.SectionByType(elf.SHT_GNU_VERNEED)
	if table == nil || int(table.Link) >= len(file.Sections) || file.Sections[table.Link].ReaderAt == nil {
		return nil
	}
	// Each entry has 16 bytes. One for a version has its name in the third word, where one for a library has a small offset.
	const entrySize, nameAt = 16, 8
	entries, _ := table.Data()
	for ; len(entries) >= entrySize; entries = entries[entrySize:] {
		var text [32]byte
		_, _ = file.Sections[table.Link].ReadAt(text[:], int64(file.ByteOrder.Uint32(entries[nameAt:])))
		if name, _, _ := strings.Cut(string(text[:]), "\x00"); strings.HasPrefix(name, "GLIBCXX_") || strings.HasPrefix(name, "CXXABI_") {
			names = append(names, name)
		}
	}
	return names
}
