package probe

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/offload"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

// checkKernels warns of each library in use whose data has no kernels for one of the targets.
func checkKernels(h *host.Host, s *settings.Settings, in *install.Install, report *diag.List) {
	for _, c := range librariesInUse(s, in) {
		if missing, have := lackingIndex(h, in, c); len(missing) > 0 {
			reportKernels(c, missing, have, "None were found beside its library", report)
		}
	}
}

// checkDeviceCode does the same for the code in each library, or in its kernel packs. That takes too long for a build.
func checkDeviceCode(h *host.Host, s *settings.Settings, in *install.Install, report *diag.List) {
	devices := targetedGPUs(in)
	if len(devices) == 0 {
		return
	}
	for _, c := range librariesInUse(s, in) {
		file, err := offload.InspectROCm(h.Reach(c.Path))
		if err != nil || len(file.Bundles) == 0 || c.CompilesKernels {
			continue
		}
		// A library may have some kernels for only some GPUs, so one bundle is enough.
		have := file.Targets()
		told, _ := lackingIndex(h, in, c)
		missing := slices.DeleteFunc(slices.Clone(devices), func(device gpu.Target) bool {
			return gpu.CanRun(device, have) || slices.Contains(told, device.Processor)
		})
		if len(missing) > 0 {
			reportKernels(c, gpu.Names(missing), gpu.Names(have), "No kernel pack in "+strings.Join(file.PackPaths, " or ")+" holds any", report)
		}
	}
}

func reportKernels(c install.Component, missing, have []string, none string, report *diag.List) {
	others := "It has them for " + strings.Join(have, ", ")
	if len(have) == 0 {
		others = none
	}
	report.Add(diag.KernelsMissing, fmt.Sprintf("%s has no kernels for %s. %s.", c.Name, strings.Join(missing, ", "), others),
		"If your programs call "+c.Name+", install a build of it for that GPU.")
}

// librariesInUse returns the required components and those that they need. Where none is required, any may be in use.
func librariesInUse(s *settings.Settings, in *install.Install) []install.Component {
	var required, needed []string
	for _, r := range s.Requirements {
		if r.Name != "rocm" {
			required, needed = append(required, r.Name), append(needed, in.Component(r.Name).Needs...)
		}
	}
	return slices.DeleteFunc(slices.Clone(in.Components), func(c install.Component) bool {
		used := required == nil || slices.Contains(required, c.Name) || slices.Contains(needed, c.Soname) && !c.Spare
		return c.Soname == "" || !used
	})
}

// targetedGPUs returns the targets, with a generic one as its members. Those newer than the install are left out.
func targetedGPUs(in *install.Install) (devices []gpu.Target) {
	for _, t := range in.Targets.Selected {
		members := gpu.Members(t.Processor)
		for _, member := range members {
			device := gpu.Target{Processor: member, Sramecc: t.Sramecc, Xnack: t.Xnack}
			known := len(members) == 1 || len(in.Targets.Supported) == 0 || slices.Contains(in.Targets.Supported, member)
			if known && !slices.Contains(devices, device) {
				devices = append(devices, device)
			}
		}
	}
	return devices
}

// lackingIndex returns the targeted GPUs that a component has no index of kernels for, and then those that it has one for.
func lackingIndex(h *host.Host, in *install.Install, c install.Component) (missing, have []string) {
	if c.KernelIndex == "" {
		return nil, nil
	}
	data := slices.Sorted(maps.Values(in.Libraries[c.Soname].Data))
	// Trying the usual name spares most runs the listing of a directory with thousands of kernels.
	for _, device := range targetedGPUs(in) {
		hasIndex := func(directory string) bool { return h.Guess(directory, c.KernelIndex+"_lazy_"+device.Processor+".dat") }
		if !slices.Contains(missing, device.Processor) && !slices.ContainsFunc(data, hasIndex) {
			missing = append(missing, device.Processor)
		}
	}
	if missing == nil {
		return nil, nil
	}
	have, all := kernelGPUs(h, c, data)
	return slices.DeleteFunc(missing, func(name string) bool {
		return all || slices.ContainsFunc(have, func(named string) bool { return gpu.StandsFor(named, name) })
	}), have
}

// kernelGPUs returns the GPUs that a component has an index for. all is set by an index for every GPU.
func kernelGPUs(h *host.Host, c install.Component, data []string) (gpus []string, all bool) {
	var visit func(path string, depth int)
	visit = func(path string, depth int) {
		for _, name := range h.List(path) {
			rest, isIndex := strings.CutPrefix(name, c.KernelIndex)
			target := gpu.InFileName(name)
			switch {
			case target != "" && strings.HasPrefix(name, target) && !strings.Contains(name, ".") && depth == 0:
				visit(filepath.Join(path, name), depth+1)
			case !isIndex:
			case rest == ".dat" || rest == ".yaml":
				all = true
			case target != "" && tensileIndex.MatchString(rest):
				gpus = append(gpus, target)
			}
		}
	}
	for _, path := range data {
		visit(path, 0)
	}
	slices.SortFunc(gpus, gpu.CompareNames)
	return slices.Compact(gpus), all
}

var tensileIndex = regexp.MustCompile(`^(_lazy)?_gfx[^_]*\.(dat|yaml)(\.zlib)?$`)
