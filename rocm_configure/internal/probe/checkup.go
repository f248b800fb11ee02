package probe

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host/kfd"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

// Checkup adds to in the checks of whether this user can run its programs on this host.
// A build does not make those: its programs may be meant for another machine.
func Checkup(h *host.Host, s *settings.Settings, in *install.Install) {
	if !in.Found() {
		return
	}
	report := &in.Diagnostics
	if in.LLVM.BinDir != "" {
		report.Raise(in.KernelProblem())
	}
	if in.StoredIn != "" {
		checkReleases(h, in, report)
		checkKernels(h, s, in, report)
	}
	checkDeviceCode(h, s, in, report)
	checkPin(s, in, report)
	CheckLibstdcxx(h, s, in)
	checkVariables(site{finder: newFinder(h, in.Rows()), prefixes: in.Prefixes, root: in.Root, archiveRoot: in.ArchiveRoot}, s, in.Components, report)
	if kfd.WSLDevice(h) != "" {
		report.Add(diag.WSL, "This is WSL, where the GPU cannot be detected. Targets must be named, and are not checked against it.",
			"Set "+s.FormatEnvSetting(variables.Targets, "LIST")+" to the name that rocminfo shows, such as gfx1100.")
	}
	gpus, _ := kfd.Detect(h)
	*report = append(*report, kfd.Check(h, gpus)...)
}

func checkPin(s *settings.Settings, in *install.Install, report *diag.List) {
	if s.Targets.Text == "" && in.StoredIn == "" || len(in.Targets.Selected) == 0 {
		return
	}
	pinned := gpu.Names(in.Targets.Selected)
	for _, name := range in.Targets.Detected {
		if gpu.CanRun(gpu.Target{Processor: name}, in.Targets.Selected) {
			continue
		}
		first := ""
		if len(in.Targets.Supported) > 0 && !slices.Contains(in.Targets.Supported, name) {
			first = "install a ROCm that compiles for it, and "
		}
		report.Add(diag.PinMissesGPU,
			fmt.Sprintf("%s pins %s, but this host has a %s. Kernels launched on it will fail with hipError_t(98).", in.Targets.Source, strings.Join(pinned, ","), name),
			"To run them here, "+first+"set "+s.FormatEnvSetting(variables.Targets, strings.Join(append(pinned, name), ","))+".")
	}
}

// checkVariables looks for what would lead other tools, or the loader, to another install.
func checkVariables(at site, s *settings.Settings, components []install.Component, report *diag.List) {
	warn := func(variable, path, effect string) {
		report.Add(diag.VariableOtherInstall, fmt.Sprintf("%s leads to %s, which is not part of the install in %s. %s", variable, path, at.where(), effect),
			"Change "+variable+", or choose that install with "+s.FormatEnvSetting(variables.ROCmPath, "DIR")+".")
	}
	roots := []string{variables.ROCmPath, variables.HIPPath, "HSA_PATH"}
	for _, variable := range append(roots, variables.ClangPath, variables.LLVMPath, variables.BitcodePath, variables.DeviceLibPath) {
		path := at.host.Getenv(variable)
		// They are meant for the default install.
		if path == "" || s.Module.IsNamed() {
			continue
		}
		path = s.Path(path)
		// A compiler or bitcode of its own is a choice. One from inside a second ROCm is a mix.
		if at.host.Exists(path) && !at.owns(path) && !at.standsForInstall(path) && (slices.Contains(roots, variable) || at.insideAnotherInstall(path)) {
			warn(variable, path, "Tools that read it will mix the two.")
		}
	}
	for _, directory := range at.host.SearchPath("LD_LIBRARY_PATH") {
		for _, c := range components {
			if path := filepath.Join(directory, c.Soname); c.Soname != "" && at.host.IsFile(path) && at.host.Real(path) != at.host.Real(c.Path) && !at.owns(path) {
				warn("LD_LIBRARY_PATH", path, "It beats a program's rpaths.")
				break
			}
		}
	}
	if hipcc := at.host.Which("hipcc"); hipcc != "" && !at.owns(hipcc) && !at.standsForInstall(at.rootOf(hipcc)) {
		warn("PATH", hipcc, "Nested builds will use it.")
	}
}

// standsForInstall reports whether directory leads to the chosen install, as a virtualenv does to its wheels.
func (at site) standsForInstall(directory string) bool {
	return directory != "" && slices.ContainsFunc(at.expand(directory), at.owns)
}

func (at site) insideAnotherInstall(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if file := at.hipFile([]string{path}); file != "" && !at.owns(file) {
			return true
		}
	}
	return false
}
