package probe

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/kfd"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/settings"
)

// Checkup is Run, and then the checks of whether this user can run programs on this host.
// A build does not make those: its programs may be meant for another machine.
func Checkup(h *host.Host, s *settings.Settings) *install.Install {
	p := newProber(h, s)
	p.run()
	if p.Found() {
		if p.LLVM.BinDir != "" {
			p.Diagnostics.Raise(p.KernelProblem())
		}
		p.checkPin()
		p.checkVariables()
		gpus, _ := kfd.Detect(h)
		p.Diagnostics = append(p.Diagnostics, kfd.Check(h, gpus)...)
	}
	return &p.Install
}

func (p *prober) checkPin() {
	if p.settings.Targets.Text == "" || len(p.Targets.Selected) == 0 {
		return
	}
	pinned := gpu.Names(p.Targets.Selected)
	for _, name := range p.Targets.Detected {
		if gpu.CanRun(gpu.Target{Processor: name}, p.Targets.Selected) {
			continue
		}
		first := ""
		if len(p.Targets.Supported) > 0 && !slices.Contains(p.Targets.Supported, name) {
			first = "install a ROCm that compiles for it, and "
		}
		p.Diagnostics.Add(diag.PinMissesGPU,
			fmt.Sprintf("%s pins %s, but this host has a %s. Kernels launched on it will fail with hipError_t(98).", p.Targets.Source, strings.Join(pinned, ","), name),
			"To run them here, "+first+"set "+p.settings.How(variables.Targets, strings.Join(append(pinned, name), ","))+".")
	}
}

// checkVariables looks for what would lead other tools, or the loader, to another install.
func (p *prober) checkVariables() {
	report := func(variable, path, effect string) {
		p.Diagnostics.Add(diag.VariableOtherInstall, fmt.Sprintf("%s leads to %s, which is not part of the install in %s. %s", variable, path, p.where(), effect),
			"Change "+variable+", or choose that install with "+p.settings.How(variables.ROCmPath, "DIR")+".")
	}
	roots := []string{variables.ROCmPath, variables.HIPPath, "HSA_PATH"}
	for _, variable := range append(roots, variables.ClangPath, variables.LLVMPath, variables.BitcodePath, variables.DeviceLibPath) {
		path := p.host.Getenv(variable)
		if path == "" {
			continue
		}
		path = p.settings.Path(path)
		// A compiler or bitcode of its own is a choice. One from inside a second ROCm is a mix.
		if p.host.Exists(path) && !p.owns(path) && !p.standsForInstall(path) && (slices.Contains(roots, variable) || p.insideAnotherInstall(path)) {
			report(variable, path, "Tools that read it will mix the two.")
		}
	}
	for _, folder := range p.host.SearchPath("LD_LIBRARY_PATH") {
		for _, c := range p.Components {
			if path := filepath.Join(folder, c.Soname); c.Soname != "" && p.host.IsFile(path) && p.host.Real(path) != p.host.Real(c.Path) && !p.owns(path) {
				report("LD_LIBRARY_PATH", path, "It beats a program's rpaths.")
				break
			}
		}
	}
	if hipcc := p.host.Which("hipcc"); hipcc != "" && !p.owns(hipcc) && !p.standsForInstall(p.rootOf(hipcc)) {
		report("PATH", hipcc, "Nested builds will use it.")
	}
}

// standsForInstall reports whether folder leads to the chosen install, as a virtualenv does to its wheels.
func (p *prober) standsForInstall(folder string) bool {
	return folder != "" && slices.ContainsFunc(p.expand(folder), p.owns)
}

func (p *prober) insideAnotherInstall(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if file := p.hipFile([]string{path}); file != "" && !p.owns(file) {
			return true
		}
	}
	return false
}
