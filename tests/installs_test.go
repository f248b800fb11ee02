package tests

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// install is the part of `probe --json` that the tests copy real files by.
type install struct {
	LLVM struct {
		BinDir      string `json:"bin_dir"`
		ResourceDir string `json:"resource_dir"`
	}
	Bitcode    struct{ Dir string }
	Components map[string]struct {
		Version, Soname, Library string
		IncludeDir               string `json:"include_dir"`
	}
	machine devenv.Machine
}

func probe(t *testing.T, m devenv.Machine) install {
	t.Helper()
	in := install{machine: m}
	check(t, json.Unmarshal([]byte(stdout(t, m.Command(scratch, nil, program, "probe", "--json"))), &in))
	return in
}

// headerDirs are the directories in include/ of the components that tests copy.
var headerDirs = map[string]string{"hip_runtime": "hip", "hsa_runtime": "hsa", "hiprand": "hiprand", "rocrand": "rocrand"}

// copyInto copies what paths lead to on the install's machine into dir.
func (in install) copyInto(t *testing.T, dir string, paths ...string) {
	t.Helper()
	succeeds(t, in.machine.Command(scratch, nil, "mkdir", "-p", dir))
	succeeds(t, in.machine.Command(scratch, nil, append([]string{"cp", "-RL", "--target-directory", dir}, paths...)...))
}

// copyComponents copies real libraries and headers into a prefix of AMD's shape.
func (in install) copyComponents(t *testing.T, prefix string, names ...string) {
	t.Helper()
	for _, name := range names {
		c := in.Components[name]
		in.copyInto(t, filepath.Join(prefix, "lib"), c.Library)
		if directory := headerDirs[name]; directory != "" {
			in.copyInto(t, filepath.Join(prefix, "include"), filepath.Join(c.IncludeDir, directory))
		}
	}
}

// copyRuntime makes prefix a small ROCm of real files, which shares only its LLVM with the install.
func (in install) copyRuntime(t *testing.T, prefix string, more ...string) {
	t.Helper()
	in.copyComponents(t, prefix, append(more, "hip_runtime", "hsa_runtime", "amd_comgr")...)
	in.copyInto(t, filepath.Join(prefix, "amdgcn", "bitcode"), in.Bitcode.Dir+"/.")
	succeeds(t, in.machine.Command(scratch, nil, "ln", "-s", filepath.Dir(in.LLVM.BinDir), filepath.Join(prefix, "llvm")))
}

var loadedPath = regexp.MustCompile(`=> (/\S+)`)

// needsOf returns the libraries that these files load, but for those of the C and C++ runtimes.
func (in install) needsOf(t *testing.T, files ...string) []string {
	t.Helper()
	paths := map[string]string{}
	for _, match := range loadedPath.FindAllStringSubmatch(succeeds(t, in.machine.Command(scratch, nil, append([]string{"ldd"}, files...)...)), -1) {
		if stem, _, _ := strings.Cut(filepath.Base(match[1]), ".so"); !slices.Contains(runtimeLibraries, stem) {
			paths[stem] = match[1]
		}
	}
	return slices.Collect(maps.Values(paths))
}

var runtimeLibraries = []string{"ld-linux-x86-64", "ld-linux-aarch64", "libc", "libdl", "libgcc_s", "libm", "libpthread", "librt", "libstdc++"}

// copyLLVM makes prefix an LLVM that needs nothing of the install's machine but its C and C++ runtimes.
func (in install) copyLLVM(t *testing.T, prefix string) {
	t.Helper()
	var programs []string
	for _, name := range []string{"clang", "clang-offload-bundler", "lld", "ld.lld", "llvm-objcopy"} {
		programs = append(programs, filepath.Join(in.LLVM.BinDir, name))
	}
	for _, name := range []string{"clang-linker-wrapper", "clang-offload-packager"} {
		if path := filepath.Join(in.LLVM.BinDir, name); exists(in.machine.Path(path)) {
			programs = append(programs, path)
		}
	}
	in.copyInto(t, filepath.Join(prefix, "bin"), programs...)
	in.copyInto(t, filepath.Join(prefix, "lib"), in.needsOf(t, programs...)...)
	in.copyInto(t, filepath.Join(prefix, "lib", "clang", filepath.Base(in.LLVM.ResourceDir)), filepath.Join(in.LLVM.ResourceDir, "include"))
}
