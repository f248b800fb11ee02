// Package buildenv hands a configuration to nested builds, under the names that they read.
package buildenv

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// Config is what a nested build needs. A relative path starts from where the output is read.
type Config struct {
	Root       string   `json:"root"`
	Prefixes   []string `json:"prefixes"`
	LLVMBinDir string   `json:"llvm_bin_dir"`
	BitcodeDir string   `json:"bitcode_dir"`
	Targets    []string `json:"targets"`
	// HIPCXX stands in for the compiler, if it is set. Versions has that of each component, or "" for an unusable one.
	HIPCXX   string            `json:"hipcxx"`
	Versions map[string]string `json:"versions"`
}

// Formats maps the name of each output format to what writes it.
var Formats = map[string]func(Config) string{"sh": Config.shell, "cmake": Config.cmake}

type variable struct {
	name   string
	values []string
	// separator joins the values in the environment.
	separator string
	isPath    bool
	// prepend keeps what the variable held, after the values.
	prepend bool
	// inCMake is set where CMake reads a variable of this name too.
	inCMake bool
}

func (c Config) variables() []variable {
	path := func(name, value string) variable { return variable{name: name, values: []string{value}, isPath: true} }
	all := []variable{
		path("ROCM_PATH", c.Root), path("HIP_PATH", c.Root), path("ROCM_HOME", c.Root),
		{name: "HIP_PLATFORM", values: []string{"amd"}, inCMake: true},
		{name: "CMAKE_PREFIX_PATH", values: c.Prefixes, separator: ":", isPath: true, prepend: true},
	}
	if len(c.Prefixes) > 1 {
		all = append(all, variable{name: "TF_ROCM_MULTIPLE_PATHS", values: c.Prefixes, separator: ":", isPath: true})
	}
	// The system's own programs stay where the user's PATH has them.
	programs := slices.DeleteFunc([]string{filepath.Join(c.Root, "bin"), c.LLVMBinDir}, func(dir string) bool { return dir == "" || dir == "/usr/bin" })
	if programs = slices.Compact(programs); len(programs) > 0 {
		all = append(all, variable{name: "PATH", values: programs, separator: ":", isPath: true, prepend: true})
	}
	if c.LLVMBinDir != "" {
		all = append(all, path("HIP_CLANG_PATH", c.LLVMBinDir), path("LLVM_PATH", filepath.Dir(c.LLVMBinDir)), path("HIPCXX", c.compiler()))
	}
	if c.BitcodeDir != "" {
		all = append(all, path("HIP_DEVICE_LIB_PATH", c.BitcodeDir), path("DEVICE_LIB_PATH", c.BitcodeDir))
	}
	if len(c.Targets) > 0 {
		for _, name := range []string{"AMDGPU_TARGETS", "GPU_TARGETS", "CMAKE_HIP_ARCHITECTURES", "PYTORCH_ROCM_ARCH"} {
			all = append(all, variable{name: name, values: c.Targets, separator: ";", inCMake: name != "PYTORCH_ROCM_ARCH"})
		}
		for _, name := range []string{"TF_ROCM_AMDGPU_TARGETS", "HCC_AMDGPU_TARGET"} {
			all = append(all, variable{name: name, values: c.Targets, separator: ","})
		}
	}
	return all
}

func (c Config) compiler() string { return cmp.Or(c.HIPCXX, filepath.Join(c.LLVMBinDir, "clang++")) }

// shell returns export lines for a POSIX shell.
func (c Config) shell() string {
	variables := c.variables()
	if len(c.Targets) > 0 {
		// CMake takes no architectures from the environment, only flags.
		variables = append(variables, variable{name: "HIPFLAGS", values: []string{"--offload-arch=" + strings.Join(c.Targets, " --offload-arch=")}})
	}
	var s strings.Builder
	for _, v := range variables {
		words := make([]string, len(v.values))
		for i, value := range v.values {
			words[i] = shellQuote(value)
			if v.isPath && !filepath.IsAbs(value) {
				words[i] = `"$PWD"/` + words[i]
			}
		}
		value := strings.ReplaceAll(strings.Join(words, "\x00"), "'\x00'", v.separator)
		value = strings.ReplaceAll(value, "\x00", shellQuote(v.separator))
		if v.prepend {
			value += fmt.Sprintf(`"${%[1]s:+:$%[1]s}"`, v.name)
		}
		fmt.Fprintf(&s, "export %s=%s\n", v.name, value)
	}
	return s.String()
}

func shellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
