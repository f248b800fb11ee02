package harness

import (
	"bytes"
	"debug/elf"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// Install is the part of `probe --json` that the tests copy real files by.
type Install struct {
	LLVM struct {
		BinDir      string `json:"bin_dir"`
		ResourceDir string `json:"resource_dir"`
	}
	Bitcode    struct{ Dir string }
	Components map[string]struct {
		State, Version, Soname, Library string
		IncludeDir                      string `json:"include_dir"`
	}
	machine devenv.Machine
}

// Probe returns the ROCm that the program finds on a machine.
func Probe(t *testing.T, m devenv.Machine) Install {
	t.Helper()
	in := Install{machine: m}
	check.NoError(t, json.Unmarshal([]byte(Stdout(t, m.Command(Scratch, nil, Program, "probe", "--json"))), &in))
	return in
}

// headerDirs are the directories in include/ of the components that tests copy.
var headerDirs = map[string]string{"hip_runtime": "hip", "hsa_runtime": "hsa", "hiprand": "hiprand", "rocrand": "rocrand"}

// CopyInto copies what paths lead to on the install's machine into dir.
func (in Install) CopyInto(t *testing.T, dir string, paths ...string) {
	t.Helper()
	Succeeds(t, in.machine.Command(Scratch, nil, "mkdir", "-p", dir))
	Succeeds(t, in.machine.Command(Scratch, nil, append([]string{"cp", "-RL", "--target-directory", dir}, paths...)...))
}

// CopyComponents copies real libraries and headers into a prefix of AMD's shape.
func (in Install) CopyComponents(t *testing.T, prefix string, names ...string) {
	t.Helper()
	for _, name := range names {
		c := in.Components[name]
		in.CopyInto(t, filepath.Join(prefix, "lib"), c.Library)
		if directory := headerDirs[name]; directory != "" {
			in.CopyInto(t, filepath.Join(prefix, "include"), filepath.Join(c.IncludeDir, directory))
		}
	}
}

// CopyRuntime makes prefix a small ROCm of real files, which shares only its LLVM with the install.
func (in Install) CopyRuntime(t *testing.T, prefix string, more ...string) {
	t.Helper()
	in.CopyComponents(t, prefix, append(more, "hip_runtime", "hsa_runtime", "amd_comgr")...)
	in.CopyInto(t, filepath.Join(prefix, "amdgcn", "bitcode"), in.Bitcode.Dir+"/.")
	Succeeds(t, in.machine.Command(Scratch, nil, "ln", "-s", filepath.Dir(in.LLVM.BinDir), filepath.Join(prefix, "llvm")))
}

var loadedPath = regexp.MustCompile(`=> (/\S+)`)

// NeedsOf returns the libraries that these files load, but for those of the C and C++ runtimes.
func (in Install) NeedsOf(t *testing.T, files ...string) []string {
	t.Helper()
	paths := map[string]string{}
	for _, match := range loadedPath.FindAllStringSubmatch(Succeeds(t, in.machine.Command(Scratch, nil, append([]string{"ldd"}, files...)...)), -1) {
		if stem, _, _ := strings.Cut(filepath.Base(match[1]), ".so"); !slices.Contains(RuntimeLibraries, stem) {
			paths[stem] = match[1]
		}
	}
	return slices.Collect(maps.Values(paths))
}

// RuntimeLibraries are those of C and C++, which every system has.
var RuntimeLibraries = []string{"ld-linux-x86-64", "ld-linux-aarch64", "libc", "libdl", "libgcc_s", "libm", "libpthread", "librt", "libstdc++"}

// CopyLLVM makes prefix an LLVM that needs nothing of the install's machine but its C and C++ runtimes.
func (in Install) CopyLLVM(t *testing.T, prefix string) {
	t.Helper()
	var programs []string
	for _, name := range []string{"clang", "clang-offload-bundler", "lld", "ld.lld", "llvm-objcopy"} {
		programs = append(programs, filepath.Join(in.LLVM.BinDir, name))
	}
	for _, name := range []string{"clang-linker-wrapper", "clang-offload-packager"} {
		if path := filepath.Join(in.LLVM.BinDir, name); Exists(in.machine.Path(path)) {
			programs = append(programs, path)
		}
	}
	in.CopyInto(t, filepath.Join(prefix, "bin"), programs...)
	for _, program := range programs {
		inheritRunPath(t, filepath.Join(prefix, "bin", filepath.Base(program)))
	}
	in.CopyInto(t, filepath.Join(prefix, "lib"), in.NeedsOf(t, programs...)...)
	in.CopyInto(t, filepath.Join(prefix, "lib", "clang", filepath.Base(in.LLVM.ResourceDir)), filepath.Join(in.LLVM.ResourceDir, "include"))
}

// inheritRunPath turns a program's RUNPATH into an RPATH, which also serves what its libraries load. The copy then runs on another system.
func inheritRunPath(t *testing.T, program string) {
	t.Helper()
	content := []byte(ReadFile(t, program))
	file, err := elf.NewFile(bytes.NewReader(content))
	check.NoError(t, err)
	dynamic := file.SectionByType(elf.SHT_DYNAMIC)
	for entry := range slices.Chunk(content[dynamic.Offset:][:dynamic.Size], int(dynamic.Entsize)) {
		if elf.DynTag(file.ByteOrder.Uint64(entry)) == elf.DT_RUNPATH {
			file.ByteOrder.PutUint64(entry, uint64(elf.DT_RPATH))
		}
	}
	check.NoError(t, os.WriteFile(program, content, 0o755))
}

// AddPackSection makes a library name its kernel packs, as kpack does.
func AddPackSection(t *testing.T, library string, searchPaths ...string) {
	t.Helper()
	content, err := msgpack.Marshal(struct {
		SearchPaths []string `msgpack:"kpack_search_paths"`
		KernelName  string   `msgpack:"kernel_name"`
	}{searchPaths, filepath.Base(library)})
	check.NoError(t, err)
	dir := TempDir(t)
	WriteFile(t, filepath.Join(dir, "section"), string(content))
	Succeeds(t, devenv.Host().Command(dir, nil, "objcopy", "--add-section", ".rocm_kpack_ref=section", library))
}
