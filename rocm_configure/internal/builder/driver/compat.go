package driver

// CompatName is the file with the Compat, in the output of HipCompareCompilers.
const CompatName = "compat.json"

// Compat is what is asked of ROCm's clang and of the C++ toolchain's compiler once for a whole build.
type Compat struct {
	// Compiler is the toolchain's.
	Compiler string
	// Clang says that it is a clang too, and SameProfiles that the two write one format.
	Clang, SameProfiles bool
	// SearchPath has the directories of the toolchain's C++ library.
	SearchPath []string
	// CPU is that of the toolchain's target. Machine are the options that give clang that target, and its system's files.
	CPU     string
	Machine []string
	// SystemDirs are where either compiler seeks the system's headers.
	SystemDirs []string
	// ABIFlags make clang's code agree with the toolchain's.
	ABIFlags []string
	// IncludeDir has a header that lets device code use libstdc++'s assertions, unless clang has such a header itself.
	IncludeDir string
	// Foreign are the build's options that clang does not take.
	Foreign []string
	// Host and Device say whether this clang's back end can start from a module.
	Host, Device SplitCheck
}

// SplitCheck is the result of compiling a sample in one job and in two.
type SplitCheck struct {
	// Same says that both made the same code.
	Same bool
	// Defaults are the sample's options that package split does not know.
	Defaults []string
}
