package probe

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/install"
)

// checkKernels warns of each library that has no kernels for one of the targets.
func checkKernels(h *host.Host, in *install.Install, report *diag.List) {
	var wanted []string
	for _, t := range in.Targets.Selected {
		for _, member := range gpu.Members(t.Processor) {
			if !slices.Contains(wanted, member) {
				wanted = append(wanted, member)
			}
		}
	}
	for _, c := range in.Components {
		if c.KernelIndex != "" && c.Soname != "" {
			checkKernelsOf(h, c, slices.Sorted(maps.Values(in.Libraries[c.Soname].Data)), wanted, report)
		}
	}
}

func checkKernelsOf(h *host.Host, c install.Component, data, wanted []string, report *diag.List) {
	// Trying the usual name spares most runs the listing of a folder with thousands of kernels.
	missing := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool {
		return slices.ContainsFunc(data, func(folder string) bool { return h.Guess(folder, c.KernelIndex+"_lazy_"+name+".dat") })
	})
	if len(missing) == 0 {
		return
	}
	have, all := kernelGPUs(h, c, data)
	missing = slices.DeleteFunc(missing, func(name string) bool {
		return all || slices.ContainsFunc(have, func(named string) bool { return gpu.StandsFor(named, name) })
	})
	if len(missing) == 0 {
		return
	}
	others := "It has them for " + strings.Join(have, ", ")
	if have == nil {
		others = "None were found beside its library"
	}
	report.Add(diag.KernelsMissing, fmt.Sprintf("%s has no kernels for %s. %s.", c.Name, strings.Join(missing, ", "), others),
		"If your programs call "+c.Name+", install a build of it for that GPU.")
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
			case target != "" && (strings.HasPrefix(name, target) || tensileIndex.MatchString(rest)):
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
