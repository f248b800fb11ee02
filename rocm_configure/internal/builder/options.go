package builder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
)

var (
	// reservedOptions would undo one compile for each GPU. Each has what to use in its place.
	reservedOptions = map[string]string{
		"--amdgpu-target": "amdgpu_targets", "--cuda-gpu-arch": "amdgpu_targets", "--offload-arch": "amdgpu_targets",
		"--cuda-device-only": "hip_code_object", "--genco": "hip_code_object", "--offload-device-only": "hip_code_object",
		"-fgpu-rdc": "rdc = True", "-fno-gpu-rdc": "rdc = False",
	}

	// semanticOptions are gcc's options that change what a program does, and that clang refuses or ignores.
	semanticOptions = []string{
		"-fexec-charset=", "-fwide-exec-charset=", "-finput-charset=", "-fsso-struct=", "-fsingle-precision-constant", "-fopenacc",
		"-funsigned-bitfields", "-fno-signed-bitfields", "-fleading-underscore",
	}

	// defaults come first. The standard is gcc's, for a toolchain that names none.
	defaults = append([]string{"-std=gnu++17"}, clang.Tolerant...)

	// deviceLevels follow the toolchain's options, by compilation mode. hipcc too optimises unless it is told not to.
	deviceLevels = map[string][]string{"fastbuild": {"-O3"}, "dbg": {"-O0", "-g"}}

	// hostOnlyDefaults are a toolchain's defaults for the CPU's stack and linker. On a GPU they only cost registers.
	hostOnlyDefaults = []string{"-fno-omit-frame-pointer", "-ffunction-sections", "-fdata-sections"}

	// overrides come last. clang finds its programs beside its real self, and no path of the machine gets into a result.
	overrides = []string{"-canonical-prefixes", "-fdebug-compilation-dir=."}
)

// call is all that decides the options of one call of clang.
type call struct {
	sections sections
	mode     string
	rdc      bool
	// header is included ahead of the source.
	header string
	// coverage is set where Bazel collects that of the source.
	coverage bool
	// forEditor is set where another clang is to read the options.
	forEditor bool
}

func (c call) relocation() string {
	if c.rdc {
		return "-fgpu-rdc"
	}
	return "-fno-gpu-rdc"
}

// complete adds what host and device need, and takes out what neither can have: an object must be machine code, in one file.
func (e *env) complete(c call, options clang.Options) clang.Options {
	options = slices.DeleteFunc(options, func(o clang.Option) bool {
		return o.Is(clang.LinkTime...) || o.Is("-gsplit-dwarf") || slices.Contains(e.compat.Foreign, o.String())
	})
	options = options.WithOwnHeadersFirst(e.ResourceDir)
	first := slices.Concat(defaults, e.compat.Machine, e.compat.ABIFlags)
	// An editor's clang has headers of its own, which those would clash with.
	if e.compat.IncludeDir != "" && !c.forEditor {
		first = append(first, "-isystem", e.compat.IncludeDir)
	}
	if !c.forEditor {
		first = append(first, e.overlayOptions()...)
	}
	first = append(first, options.LibraryFlags(e.compat.SearchPath)...)
	if c.header != "" {
		first = append(first, "-include", c.header)
	}
	return slices.Concat(clang.Parse(first), options, clang.Parse(overrides), clang.Options{{c.relocation()}})
}

// machineOptions are for code that the rules add to the host's.
func (e *env) machineOptions() clang.Options {
	return append(clang.Parse(e.compat.Machine), e.sections.options(forHost, nil)...)
}

func (e *env) deviceOptions(c call, target string) clang.Options {
	all, level := c.sections.options(forDevice, nil), deviceLevels[c.mode]
	options := c.sections.options(forDevice, func(from origin, options clang.Options) clang.Options {
		if from != forDevice {
			options = slices.DeleteFunc(options, all.HostOnly)
		}
		if from == fromToolchain {
			options = options.Without(hostOnlyDefaults...)
		}
		if from == fromUser {
			options, level = append(clang.Parse(level), options...), nil
		}
		return options
	})
	// The bundle is compressed once it has all targets.
	return slices.Concat(clang.Parse(clang.CodeObjectFlags(target)), e.complete(c, options.Without("--offload-compress")))
}

// hostOptions leaves out the instruments whose run-time library the toolchain's link does not bring.
func (e *env) hostOptions(c call) clang.Options {
	options := c.sections.options(forHost, func(from origin, options clang.Options) clang.Options {
		if from == fromToolchain && !c.coverage {
			return options.Without(clang.Gcov...).Without("-fprofile-instr-generate", "-fcoverage-")
		}
		return options
	})
	if !e.compat.SameProfiles {
		options = options.Without(clang.Profiles...)
		if options.Last("-fsanitize=") != "" {
			// This one check of the undefined behaviour sanitizer changed its interface.
			options = append(options, clang.Option{"-fno-sanitize=function"})
		}
	}
	if !e.compat.Clang {
		options = options.Without(clang.Gcov...)
	}
	if e.mixesOpenMP(options) {
		// The default of a clang may be gcc's library, for which it passes over every pragma.
		options = append(options, clang.Option{"-fopenmp=libomp"})
	}
	return e.complete(c, options)
}

func (e *env) checkReserved(c call, hostOrDevice origin) error {
	all := c.sections.options(hostOrDevice, nil)
	for _, option := range all {
		name, value, _ := strings.Cut(option[0], "=")
		if name == "-fopenmp-targets" || name == "--offload-arch" && all.Last("-fopenmp") != "" {
			return fmt.Errorf("%s gets %s, and rules_rocm does not build OpenMP offload. Remove it: OpenMP then runs on the CPU, and amdgpu_targets names the GPUs for HIP", e.Label, option)
		}
		if name == "--offload-arch" && strings.Contains(value, gpu.SPIRV) {
			return fmt.Errorf("%s gets %s, and rules_rocm does not build SPIR-V. Remove it, and name the GPUs in amdgpu_targets", e.Label, option)
		}
		if instead := reservedOptions[name]; instead != "" && name != c.relocation() {
			return fmt.Errorf("%s gets %s from its copts, --copt or %s. Remove it, and use %s", e.Label, option, variables.ExtraFlags, instead)
		}
		if !e.compat.Clang && option.Is(semanticOptions...) && !slices.Contains([]string{"utf-8", "utf8", "native"}, strings.ToLower(value)) {
			return fmt.Errorf("%s gets %s, which changes what a program does, and which ROCm's clang does not follow. Give it only to the C++ targets that need it", e.Label, option)
		}
	}
	return nil
}
