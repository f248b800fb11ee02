package settings

import "fmt"

// DefaultInstall is the name of the install that rocm.configure chooses.
const DefaultInstall = "default"

// Module is what Starlark knows of one install: the root module's attributes, and every module's requirements.
type Module struct {
	// Install is its name. It is empty where the module has only the default one.
	Install       string   `json:"install"`
	Workspace     string   `json:"workspace"`
	Targets       []string `json:"amdgpu_targets"`
	ROCmPaths     []string `json:"rocm_paths"`
	LLVMPath      string   `json:"llvm_path"`
	DeviceLibPath string   `json:"device_lib_path"`
	URLs          []string `json:"urls"`
	SHA256        string   `json:"sha256"`
	StripPrefix   string   `json:"strip_prefix"`
	GeneratedDir  string   `json:"generated_dir"`
	Require       []struct {
		Module string `json:"module"`
		Root   bool   `json:"root"`
		Text   string `json:"text"`
	} `json:"require"`
	Components []Entry `json:"components"`
	// Lock is the absolute path of the lock, which need not exist yet.
	Lock string `json:"lock"`
	// XLAEntry is set where third_party/gpus/rocm_configure.bzl runs the probe itself.
	XLAEntry bool `json:"xla_entry"`
	// ArchiveRepository is where Bazel unpacks a pinned archive.
	ArchiveRepository string `json:"archive_repository"`
}

// IsNamed reports whether the install is one of rocm.install.
func (m Module) IsNamed() bool { return m.Install != "" && m.Install != DefaultInstall }

// Tag returns the call in MODULE.bazel that declares the install.
func (m Module) Tag() string {
	if m.IsNamed() {
		return fmt.Sprintf("rocm.install(name = %q)", m.Install)
	}
	return "rocm.configure"
}

// source names an attribute that chooses the install, for messages.
func (m Module) source(attribute string) string {
	if m.IsNamed() {
		return attribute + " of " + m.Tag()
	}
	return attribute + " in MODULE.bazel"
}
