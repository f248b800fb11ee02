package probe

import (
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/elffile"
)

// maxLauncherSize is far above a launcher's 16 KiB, and far below a program that holds LLVM.
const maxLauncherSize = 128 << 10

var nameInProgram = regexp.MustCompile(`([A-Za-z][\w.+-]*)\x00`)

// addLaunched adds to llvm's programs those that they start, and returns their names. A wheel can hold no link, so
// its clang is a small program that starts the clang-N beside it. Bazel must key and ship that one too.
func (f *finder) addLaunched(llvm install.LLVM) (launched []string) {
	todo := slices.Sorted(maps.Keys(llvm.Programs))
	add := func(name string) {
		if path := filepath.Join(llvm.BinDir, name); llvm.Programs[name] == "" && f.host.IsFile(path) && f.host.CanExecute(path) {
			llvm.Programs[name] = f.host.Reach(path)
			launched, todo = append(launched, name), append(todo, name)
		}
	}
	// A launcher may be a script, or hold the name in a form that cannot be read.
	clang := filepath.Join(llvm.BinDir, "clang")
	if versioned := "-" + strconv.Itoa(llvm.Major); f.host.Real(clang+versioned) != f.host.Real(clang) {
		add("clang" + versioned)
	}
	for i := 0; i < len(todo); i++ {
		for name := range f.host.Guesses(llvm.BinDir, f.namesInLauncher(filepath.Join(llvm.BinDir, todo[i]))) {
			add(name)
		}
	}
	return launched
}

// firstJob finds the compiler proper in what `clang -###` prints.
var firstJob = regexp.MustCompile(`(?m)^ "(/[^"]+)" "-cc1"`)

// addWrapped adds to llvm's programs the compiler that a wrapper script runs, and its linker, and returns their
// paths. Otherwise Bazel would keep what an earlier build of them has compiled.
func (f *finder) addWrapped(llvm install.LLVM) (paths []string) {
	clang := filepath.Join(llvm.BinDir, "clang")
	if !f.isScript(clang) {
		return nil
	}
	// A script that does not pass this on fails the first compile.
	printed, _ := f.host.Run(clang, "-###", "-E", "-x", "c", os.DevNull)
	match := firstJob.FindStringSubmatch(printed)
	if match == nil {
		return nil
	}
	for _, program := range []struct{ name, path string }{{"clang", match[1]}, {"lld", filepath.Join(filepath.Dir(match[1]), "lld")}} {
		if f.host.IsFile(program.path) && f.host.Real(program.path) != f.host.Real(filepath.Join(llvm.BinDir, program.name)) {
			llvm.Programs[program.name+".wrapped"], paths = f.host.Reach(program.path), append(paths, program.path)
		}
	}
	return paths
}

// namesInLauncher returns the texts that could name a file, if path is a small program that needs only the C library.
func (f *finder) namesInLauncher(path string) (names []string) {
	file := f.host.Open(path)
	if file == nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() > maxLauncherSize {
		return nil
	}
	dynamic, err := elffile.ReadLibrary(file)
	if err != nil || slices.ContainsFunc(dynamic.Needed, func(soname string) bool { return !catalog.IsCLibrary(soname) }) {
		return nil
	}
	content, _ := io.ReadAll(io.LimitReader(file, maxLauncherSize))
	for _, match := range nameInProgram.FindAllSubmatch(content, -1) {
		names = append(names, string(match[1]))
	}
	return names
}
