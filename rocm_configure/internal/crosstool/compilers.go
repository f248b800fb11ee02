// Package crosstool is the C++ toolchain for XLA's builds: what it knows of the host's compiler, and its driver.
package crosstool

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
)

// Compilers is what Bazel must be told of the host's tools.
type Compilers struct {
	// Host is the command that compiles and links all but HIP. Kind is "gcc" or "clang".
	Host []string
	Kind string
	// IncludeDirs are searched by Host or by ROCm's clang without being asked.
	IncludeDirs []string
	Tools       map[string]string
}

var compilerVariables = []string{"CLANG_COMPILER_PATH", "GCC_HOST_COMPILER_PATH", "CC"}

// Find asks the host's compiler, and ROCm's clang if there is one, where they look for headers.
func Find(h *host.Host, rocmClang string) (Compilers, error) {
	compiler, err := hostCompiler(h, rocmClang)
	if err != nil {
		return Compilers{}, err
	}
	c := Compilers{Host: []string{compiler}, Kind: "clang", Tools: map[string]string{}}
	for _, program := range []string{compiler, rocmClang} {
		if !h.IsFile(program) {
			continue
		}
		for _, language := range []string{"c++", "c"} {
			report, err := h.Run(program, "-E", "-v", "-x", language, "/dev/null")
			if err != nil {
				return Compilers{}, fmt.Errorf("%w. Choose another compiler with --repo_env=CC=PATH", err)
			}
			if program == compiler && !strings.Contains(report, "clang version") {
				// Else gcc names a header by where its link leads, which Bazel takes for an undeclared file.
				c.Kind, c.Host = "gcc", []string{compiler, "-fno-canonical-system-headers"}
			}
			for _, dir := range searchList(report) {
				c.IncludeDirs = append(c.IncludeDirs, dir, h.Real(dir))
			}
		}
	}
	slices.Sort(c.IncludeDirs)
	c.IncludeDirs = slices.Compact(c.IncludeDirs)
	for _, name := range []string{"ar", "cpp", "dwp", "gcov", "ld", "nm", "objcopy", "objdump", "strip"} {
		if c.Tools[name] = h.Which(name); c.Tools[name] == "" {
			// Bazel wants a path for each. One that is never run need not exist.
			c.Tools[name] = "/usr/bin/" + name
		}
	}
	return c, nil
}

func hostCompiler(h *host.Host, rocmClang string) (string, error) {
	for _, variable := range compilerVariables {
		name := h.Getenv(variable)
		if name == "" {
			continue
		}
		path := name
		if !filepath.IsAbs(name) {
			path = h.Which(name)
		}
		if path == "" || !h.IsFile(path) {
			return "", fmt.Errorf("%s is %q, which is no program. Set --repo_env=%s=PATH to gcc or clang", variable, name, variable)
		}
		return path, nil
	}
	for _, path := range []string{h.Which("gcc"), h.Which("clang"), h.Real(rocmClang)} {
		if path != "" && h.IsFile(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("there is no gcc or clang on PATH. Install one, or set --repo_env=CC=PATH")
}

// searchList reads the folders that a compiler lists under -v.
func searchList(report string) []string {
	_, list, _ := strings.Cut(report, "#include <...> search starts here:\n")
	list, _, _ = strings.Cut(list, "End of search list.")
	var dirs []string
	for line := range strings.Lines(list) {
		if dir := strings.TrimSpace(line); filepath.IsAbs(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
