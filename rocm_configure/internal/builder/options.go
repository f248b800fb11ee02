package builder

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
)

var (
	// takenOptions would undo one compile for each GPU. Each has what to use in its place.
	takenOptions = map[string]string{
		"--amdgpu-target": "amdgpu_targets", "--cuda-gpu-arch": "amdgpu_targets", "--offload-arch": "amdgpu_targets",
		"--cuda-device-only": "hip_code_object", "--genco": "hip_code_object", "--offload-device-only": "hip_code_object",
		"-fgpu-rdc": "rdc = True", "-fno-gpu-rdc": "rdc = False",
	}

	// ofMeaning are gcc's options that change what a program does, and that clang refuses or ignores.
	ofMeaning = []string{
		"-fexec-charset=", "-fwide-exec-charset=", "-finput-charset=", "-fsso-struct=", "-fsingle-precision-constant", "-fopenacc",
		"-funsigned-bitfields", "-fno-signed-bitfields", "-fleading-underscore",
	}

	// defaults come first. The standard is gcc's, for a toolchain that names none.
	defaults = append([]string{"-std=gnu++17"}, clang.Tolerant...)

	// deviceLevels follow the toolchain's options, by compilation mode. hipcc too optimises unless it is told not to.
	deviceLevels = map[string][]string{"fastbuild": {"-O3"}, "dbg": {"-O0", "-g"}}

	// ofTheHostsFrames are a toolchain's defaults for the CPU's stack and linker. On a GPU they only cost registers.
	ofTheHostsFrames = []string{"-fno-omit-frame-pointer", "-ffunction-sections", "-fdata-sections"}

	// overrides come last. clang finds its programs beside its real self, and no path of the machine gets into a result.
	overrides = []string{"-canonical-prefixes", "-fdebug-compilation-dir=."}
)

// given returns the options for one side as they were given, each section after adapt has had it.
func (r *request) given(side origin, adapt func(origin, clang.Options) clang.Options) clang.Options {
	var all clang.Options
	for _, s := range r.sections {
		if slices.Contains([]origin{fromRules, fromToolchain, fromUser, fromVariable, side}, s.origin) {
			all = append(all, adapt(s.origin, clang.Parse(s.words))...)
		}
	}
	return all
}

func unchanged(_ origin, options clang.Options) clang.Options { return options }

// complete adds what both sides need, and takes out what neither can have: an object must be machine code, in one file.
func (r *request) complete(options clang.Options) clang.Options {
	options = slices.DeleteFunc(options, func(o clang.Option) bool {
		return o.Is(clang.LinkTime...) || o.Is("-gsplit-dwarf") || slices.Contains(r.facts.Foreign, o.String())
	})
	options = options.WithOwnHeadersFirst(r.resourceDir())
	first := slices.Concat(defaults, r.facts.Machine, r.facts.Flags, options.LibraryFlags(r.facts.SearchPath))
	last := append(slices.Clone(overrides), r.relocation())
	if r.header != "" {
		first = append(first, "-include", r.header)
	}
	return slices.Concat(clang.Parse(first), options, clang.Parse(last))
}

func (r *request) resourceDir() string {
	return strings.TrimPrefix(clang.Parse(r.words(fromRules)).Last("-resource-dir="), "-resource-dir=")
}

// machineOptions are for code that the rules add to the host's.
func (r *request) machineOptions() clang.Options {
	return append(clang.Parse(r.facts.Machine), r.given(forHost, unchanged)...)
}

func (r *request) relocation() string {
	if r.rdc {
		return "-fgpu-rdc"
	}
	return "-fno-gpu-rdc"
}

func (r *request) deviceOptions(target string) clang.Options {
	all, level := r.given(forDevice, unchanged), deviceLevels[r.mode]
	options := r.given(forDevice, func(from origin, options clang.Options) clang.Options {
		if from != forDevice {
			options = slices.DeleteFunc(options, all.HostOnly)
		}
		if from == fromToolchain {
			options = options.Without(ofTheHostsFrames...)
		}
		if from == fromUser {
			options, level = append(clang.Parse(level), options...), nil
		}
		return options
	})
	// The bundle is compressed once it has all targets.
	return slices.Concat(clang.Parse(clang.CodeObjectFlags(target)), r.complete(options.Without("--offload-compress")))
}

// hostOptions leaves out the instruments whose run-time library the toolchain's link does not bring.
func (r *request) hostOptions() clang.Options {
	options := r.given(forHost, func(from origin, options clang.Options) clang.Options {
		if from == fromToolchain && r.notes == "" {
			return options.Without(clang.Gcov...).Without("-fprofile-instr-generate", "-fcoverage-")
		}
		return options
	})
	if !r.facts.SameProfiles {
		options = options.Without(clang.Profiles...)
		if options.Last("-fsanitize=") != "" {
			// This one check of the undefined behaviour sanitizer changed its interface.
			options = append(options, clang.Option{"-fno-sanitize=function"})
		}
	}
	if !r.facts.Clang {
		options = options.Without(clang.Gcov...)
	}
	if r.mixesOpenMP(options) {
		// The default of a clang may be gcc's library, for which it passes over every pragma.
		options = append(options, clang.Option{"-fopenmp=libomp"})
	}
	return r.complete(options)
}

func (r *request) checkTaken(side origin) error {
	for _, option := range r.given(side, unchanged) {
		name, value, _ := strings.Cut(option[0], "=")
		if instead := takenOptions[name]; instead != "" && name != r.relocation() {
			return fmt.Errorf("%s gets %s from its copts, --copt or %s. Remove it, and use %s", r.label, option, variables.ExtraFlags, instead)
		}
		if !r.facts.Clang && option.Is(ofMeaning...) && !slices.Contains([]string{"utf-8", "utf8", "native"}, strings.ToLower(value)) {
			return fmt.Errorf("%s gets %s, which changes what a program does, and which ROCm's clang does not follow. Give it only to the C++ targets that need it", r.label, option)
		}
	}
	return nil
}

// plan asks the driver for its jobs. It also returns the options that it left out, because only
// the toolchain's compiler takes them.
func (r *request) plan(options clang.Options, u clang.Unit, args ...string) (plan clang.Plan, foreign []string, err error) {
	for {
		call := append(options.Words(), args...)
		if plan, known := r.Follow(r.recipe, u, call); known {
			return plan, foreign, nil
		}
		plan, err = r.Plan(call)
		var refusal clang.Refusal
		if !errors.As(err, &refusal) {
			return plan, foreign, err
		}
		before := len(options)
		options = slices.DeleteFunc(slices.Clone(options), func(o clang.Option) bool {
			if !refusal.Blames(o) || !r.ccTakes(o) {
				return false
			}
			foreign = append(foreign, o.String())
			return true
		})
		if len(options) == before {
			return plan, foreign, err
		}
	}
}

// ccTakes reports whether the toolchain's compiler accepts an option. One that neither takes is a mistake.
func (r *request) ccTakes(option clang.Option) bool {
	_, err := r.toolchain().Output(slices.Concat(clang.Job{r.facts.Compiler}, clang.Job(option), clang.Job{"-E", "-x", "c++", "-", "-o", r.Dir + "/taken"}), "\n")
	return err == nil
}

// reportForeign names those options that the user gave.
func (r *request) reportForeign(foreign []string) {
	toolchains := clang.Parse(r.words(fromToolchain))
	foreign = slices.DeleteFunc(slices.Clone(foreign), func(option string) bool {
		return slices.ContainsFunc(toolchains, func(o clang.Option) bool { return o.String() == option })
	})
	if len(foreign) > 0 {
		fmt.Fprintf(r.Messages, "HIP sources are compiled without %s, which the C++ toolchain's compiler takes and ROCm's clang does not.\n", strings.Join(foreign, " "))
	}
}
