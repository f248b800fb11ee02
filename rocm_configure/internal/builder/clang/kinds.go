package clang

import (
	"slices"
	"strings"
)

var (
	// Gcov are the options of coverage in gcc's format.
	Gcov = []string{"--coverage", "-coverage", "-fprofile-arcs", "-ftest-coverage"}
	// Profiles are the other options that write or read a profile, in a format of the compiler's own.
	Profiles = []string{
		"-fprofile-generate", "-fprofile-instr-", "-fprofile-use", "-fprofile-sample-", "-fprofile-continuous", "-fcs-profile-generate",
		"-fauto-profile", "-fcoverage-mapping", "-fcoverage-mcdc", "-fmemory-profile", "-fxray-",
	}
	// LinkTime are the options that make the host's object bitcode, or that need it to be.
	LinkTime = []string{
		"-flto", "-ffat-lto-objects", "-funified-lto", "-fsplit-lto-unit", "-fthinlto-", "-fthin-link-",
		"-fwhole-program-vtables", "-fvirtual-function-elimination", "-fsanitize=cfi", "-fsanitize-cfi-",
	}

	// Tolerant has clang keep quiet about the warnings and passes that only gcc has.
	Tolerant = []string{"-Wno-unknown-warning-option", "-Wno-unused-command-line-argument", "-Wno-ignored-optimization-argument"}

	// CPUOnly are options that the driver gives to host and device, and that some release then cannot compile or link for a GPU.
	CPUOnly = []string{
		"-fcf-protection", "-mfpmath=", "-mtls-dialect=", "-mbranch-protection=", "-mcmodel=", "-mfentry", "-mrecord-mcount", "-mnop-mcount",
		"-fzero-call-used-regs=", "-fpatchable-function-entry=", "-fsplit-stack", "-fsplit-machine-functions", "-fbasic-block-",
		"-fstack-protector", "-mstack-protector-guard", "-mfunction-return=", "-mlong-double-", "-fveclib=", "-fopenmp", "-fno-integrated-as",
	}
	// Reserved would undo one compile for each GPU. Each has what to use in its place in the HIP rules.
	Reserved = map[string]string{
		"--amdgpu-target": "amdgpu_targets", "--cuda-gpu-arch": "amdgpu_targets", "--offload-arch": "amdgpu_targets",
		"--cuda-device-only": "hip_code_object", "--genco": "hip_code_object", "--offload-device-only": "hip_code_object",
		"--cuda-host-only": "cc_library", "--offload-host-only": "cc_library",
		"-fgpu-rdc": "rdc = True", "-fno-gpu-rdc": "rdc = False",
	}
	// Parallel have the driver compile for several GPUs at once.
	Parallel = []string{"--offload-jobs", "-parallel-jobs"}

	// instruments call into libraries that only the host has.
	instruments = slices.Concat(Gcov, Profiles, []string{"-pg", "-finstrument-function", "-fsanitize-coverage"})
)

// HostOnly reports whether an option, given for host and device in this command line, must be kept from the GPU.
func (all Options) HostOnly(option Option) bool {
	if option.Is(CPUOnly...) || option.Is(instruments...) {
		return true
	}
	return option.Is("-fsanitize") && all.Last("-fgpu-sanitize", "-fno-gpu-sanitize") != "-fgpu-sanitize"
}

// CodeObjectFlags returns what these targets need. Generic ones exist only in version 6, which not every clang makes by default.
func CodeObjectFlags(targets ...string) []string {
	if slices.ContainsFunc(targets, func(target string) bool { return strings.Contains(target, "generic") }) {
		return []string{"-mcode-object-version=6"}
	}
	return nil
}
