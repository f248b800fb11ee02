package install

// HostCompilers is what Bazel must be told of the host's tools.
type HostCompilers struct {
	// Host is the command that compiles and links all but HIP. Kind is "gcc" or "clang".
	Host []string
	Kind string
	// IncludeDirs are searched by Host or by ROCm's clang without being asked, as reported and as resolved.
	IncludeDirs []string
	Tools       map[string]string
}
