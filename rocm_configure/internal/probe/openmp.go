package probe

import (
	"path/filepath"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
)

// openMPDirs start from the compiler's prefix. LLVM's own build puts its runtimes below a triple.
var openMPDirs = []string{"lib", "lib64", "lib/x86_64-unknown-linux-gnu", "lib/aarch64-unknown-linux-gnu"}

// addOpenMP adds the OpenMP library that belongs to the compiler, if it has one.
func addOpenMP(at site, in *install.Install) {
	if in.LLVM.BinDir == "" {
		return
	}
	for _, dir := range at.dirs([]string{filepath.Dir(in.LLVM.BinDir)}, openMPDirs...) {
		lib := at.readBySoname(dir, "libomp.so")
		if lib == nil {
			continue
		}
		in.OpenMP = lib.Soname
		// A component that needs it has brought it, with its rpath.
		if _, known := in.Libraries[lib.Soname]; !known {
			in.Libraries[lib.Soname] = install.Library{Path: at.host.Reach(lib.path), System: true, Data: map[string]string{}}
			if in.ArchiveRoot == "" && !at.isLoaderDir(filepath.Dir(at.host.Real(lib.path))) {
				in.OpenMPRpath = dir
			}
		}
		return
	}
}
