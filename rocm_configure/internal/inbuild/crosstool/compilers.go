// Package crosstool is the C++ toolchain for XLA's builds: what it knows of the host's compiler, and its driver.
package crosstool

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
)

// Compilers is what Bazel must be told of the host's tools.
type Compilers struct {
	// Host is the command that compiles and links all but HIP. Kind is "gcc" or "clang".
	Host []string
	Kind string
	// IncludeDirs are searched by Host or by ROCm's clang without being asked, as reported and as resolved.
	IncludeDirs []string
	Tools       map[string]string
}

var compilerVariables = []string{"CLANG_COMPILER_PATH", "GCC_HOST_COMPILER_PATH", "CC"}

// Find asks the host's compiler, and ROCm's clang if there is one, where they look for headers.
func Find(h *host.Host, rocmClang string) (Compilers, error) {
	compiler, variable, err := hostCompiler(h, rocmClang)
	if err != nil {
		return Compilers{}, err
	}
	c := Compilers{Host: []string{compiler}, Kind: "clang", Tools: map[string]string{}}
	report, err := c.addIncludeDirs(h, compiler, "-x", "c++")
	if err == nil {
		_, err = c.addIncludeDirs(h, compiler, "-x", "c")
	}
	if err != nil {
		return Compilers{}, fmt.Errorf("%w. Choose another compiler with --repo_env=%s=PATH", err, variable)
	}
	if !strings.Contains(report, "clang version") {
		// Else gcc names a header by where its link leads, which Bazel takes for an undeclared file.
		c.Kind, c.Host = "gcc", []string{compiler, "-fno-canonical-system-headers"}
	}
	// A HIP compile is told where clang's own headers and the C++ library are.
	if h.IsFile(rocmClang) {
		if _, err := c.addIncludeDirs(h, rocmClang, "-nobuiltininc", "-x", "c"); err != nil {
			return Compilers{}, err
		}
	}
	for _, name := range []string{"ar", "cpp", "dwp", "gcov", "ld", "nm", "objcopy", "objdump", "strip"} {
		if c.Tools[name] = h.Which(name); c.Tools[name] == "" {
			// Bazel wants a path for each. One that is never run need not exist.
			c.Tools[name] = "/usr/bin/" + name
		}
	}
	return c, nil
}

// addIncludeDirs keeps the order of the search, and returns all that the compiler said.
func (c *Compilers) addIncludeDirs(h *host.Host, compiler string, flags ...string) (string, error) {
	report, err := h.Run(compiler, append(flags, "-E", "-v", "/dev/null")...)
	for _, given := range searchList(report) {
		for _, dir := range []string{given, h.Real(given)} {
			if dir != "" && !slices.Contains(c.IncludeDirs, dir) {
				c.IncludeDirs = append(c.IncludeDirs, dir)
			}
		}
	}
	return report, err
}

// hostCompiler also returns the variable that would choose another.
func hostCompiler(h *host.Host, rocmClang string) (compiler, variable string, err error) {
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
			return "", "", fmt.Errorf("%s is %q, which is no program. Set --repo_env=%s=PATH to gcc or clang", variable, name, variable)
		}
		return path, variable, nil
	}
	for _, path := range []string{h.Which("gcc"), h.Which("clang"), h.Real(rocmClang)} {
		if path != "" && h.IsFile(path) {
			return path, "CC", nil
		}
	}
	return "", "", errors.New("there is no gcc or clang on PATH. Install one, or set --repo_env=CC=PATH")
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
