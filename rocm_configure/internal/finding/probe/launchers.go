package probe

import (
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/install"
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
	dynamic, err := readDynamic(file)
	if err != nil || slices.ContainsFunc(dynamic.Needed, func(soname string) bool { return !catalog.IsCLibrary(soname) }) {
		return nil
	}
	content, _ := io.ReadAll(io.LimitReader(file, maxLauncherSize))
	for _, match := range nameInProgram.FindAllSubmatch(content, -1) {
		names = append(names, string(match[1]))
	}
	return names
}
