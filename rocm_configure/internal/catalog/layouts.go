package catalog

import (
	"runtime"
	"slices"
	"strings"
)

// Layout is the places, below a prefix, where one way of installing ROCm puts things.
// "{dir}" stands for the name of a component's header directory, and "{N}" for a version of LLVM.
type Layout struct {
	// Headers are directories that hold a component's headers.
	Headers []string
	// Libraries hold components' libraries, and Bundled the third-party libraries that those need.
	Libraries, Bundled []string
	// LLVM are bin directories.
	LLVM    []string
	Bitcode []string
	// SitePackages are patterns of the directories that may hold the rocm-sdk wheels.
	SitePackages []string
}

// Multiarch is Debian's name for the directory of this machine's libraries.
var Multiarch = map[string]string{"amd64": "x86_64", "arm64": "aarch64", "ppc64le": "powerpc64le", "riscv64": "riscv64"}[runtime.GOARCH] + "-linux-gnu"

var layouts = []Layout{
	// AMD's packages from 5.2, and Arch. Nix's clr has the same shape.
	{Headers: list{"include/{dir}"}, Libraries: list{"lib", "lib64"}, LLVM: list{"lib/llvm/bin", "llvm/bin"}, Bitcode: list{"amdgcn/bitcode"}},
	// AMD's packages up to 5.1, with one subtree for each component.
	{Headers: list{"{dir}/include/{dir}", "{dir}/include"}, Libraries: list{"{dir}/lib"}},
	// TheRock: tarballs, core-X.Y and the inside of the wheels.
	{Libraries: list{"lib/hipthreads"}, Bundled: list{"lib/rocm_sysdeps/lib", "lib/host-math/lib", "lib/llvm/lib"}, Bitcode: list{"lib/llvm/amdgcn/bitcode"}},
	// Python, as in lib/python3.13t and lib/pypy3.11. Debian's has dist-packages, and adds local/ to a prefix.
	{SitePackages: list{"lib/py*/*-packages", "lib64/py*/*-packages", "local/lib/py*/*-packages", "lib/python", "site-packages"}},
	// Debian and Ubuntu.
	{Libraries: list{"lib/" + Multiarch}, LLVM: list{"lib/llvm-{N}/bin"}, Bitcode: list{"lib/" + Multiarch + "/amdgcn/bitcode"}},
	// Fedora.
	{LLVM: list{"lib64/rocm/llvm/bin", "lib64/llvm{N}/bin"}, Bitcode: list{"lib64/amdgcn/bitcode"}},
	// Gentoo.
	{LLVM: list{"lib/llvm/{N}/bin"}, Bitcode: list{"lib/amdgcn/bitcode"}},
	// conda-forge and Spack's llvm-amdgpu. Last, since /usr/bin/clang need not be ROCm's.
	{LLVM: list{"bin"}},
}

// Places is all layouts as one. Nothing asks which of them an install has.
var Places = merge(layouts)

func merge(layouts []Layout) (all Layout) {
	for _, l := range layouts {
		all.Headers = append(all.Headers, l.Headers...)
		all.Libraries = append(all.Libraries, l.Libraries...)
		all.Bundled = append(all.Bundled, l.Bundled...)
		all.LLVM = append(all.LLVM, l.LLVM...)
		all.Bitcode = append(all.Bitcode, l.Bitcode...)
		all.SitePackages = append(all.SitePackages, l.SitePackages...)
	}
	return all
}

// Places that do not depend on the layout.
var (
	// ResourceDirParents, relative to LLVM's bin directory, hold clang's resource directories.
	ResourceDirParents = list{"../lib/clang", "../lib64/clang", "../../../clang", "../../../lib/clang"}
	// ResourceDirBitcode is where bitcode lies in a resource directory.
	ResourceDirBitcode = list{"lib/amdgcn/bitcode", "lib64/amdgcn/bitcode", "amdgcn/bitcode"}
	// ROCmVersionHeaders and ROCmVersionFiles are tried in this order.
	ROCmVersionHeaders = list{"include/rocm-core/rocm_version.h", "include/rocm_version.h"}
	ROCmVersionFiles   = list{".info/version", ".info/version-dev"}
	HIPVersionFiles    = list{"share/hip/version", "bin/.hipVersion", "hip/bin/.hipVersion"}
	// Programs are linked where an install has them. On PATH, the first four betray an install.
	Programs         = list{"hipcc", "hipconfig", "amdclang++", "rocminfo", "amdclang", "rocm_agent_enumerator", Hipify}
	TelltalePrograms = Programs[:4]
	// LoaderDirs are searched by the loader with no rpath and no configuration.
	LoaderDirs = list{"/lib/" + Multiarch, "/usr/lib/" + Multiarch, "/lib64", "/usr/lib64", "/lib", "/usr/lib"}
)

// PlainFiles returns the programs and the version file that are linked from where an install has them.
func PlainFiles() []string {
	names := list{ROCmVersionFiles[0]}
	for _, program := range Programs {
		names = append(names, "bin/"+program)
	}
	return names
}

// IsCLibrary reports whether a SONAME belongs to the C library, which is always the host's.
func IsCLibrary(soname string) bool {
	stem, _, _ := strings.Cut(soname, ".so")
	return strings.HasPrefix(stem, "ld-linux") || stem == "ld64" ||
		slices.Contains(list{"libc", "libm", "libmvec", "libdl", "librt", "libpthread", "libutil", "libresolv", "libanl"}, stem)
}

// IsCompilerRuntime reports whether a SONAME comes with the user's C++ toolchain.
func IsCompilerRuntime(soname string) bool {
	return strings.HasPrefix(soname, "libstdc++.so") || strings.HasPrefix(soname, "libgcc_s.so")
}

// IsLLVMLibrary reports whether a SONAME holds part of the compiler's own code.
func IsLLVMLibrary(soname string) bool {
	return slices.ContainsFunc(list{"libLLVM", "libclang", "liblld"}, func(stem string) bool { return strings.HasPrefix(soname, stem) })
}

// IsSpackPackage reports whether a Spack package of this name is part of ROCm.
func IsSpackPackage(name string) bool {
	stems := list{"hip", "roc", "hsa", "comgr", "llvm-amdgpu", "miopen", "rccl", "amdsmi", "aqlprofile", "composable-kernel"}
	return slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(name, stem) })
}
