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
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/install"
)

func (p *prober) checkKernels() {
	var wanted []string
	for _, t := range p.Targets.Selected {
		for _, member := range gpu.Members(t.Processor) {
			if !slices.Contains(wanted, member) {
				wanted = append(wanted, member)
			}
		}
	}
	for _, c := range p.Components {
		if c.KernelIndex != "" && c.Soname != "" {
			p.checkKernelsOf(c, wanted)
		}
	}
}

func (p *prober) checkKernelsOf(c install.Component, wanted []string) {
	missing := slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return p.hasUsualIndex(c, name) })
	if len(missing) == 0 {
		return
	}
	have, all := p.kernelGPUs(c)
	if missing = slices.DeleteFunc(missing, func(name string) bool { return all || slices.Contains(have, name) }); len(missing) == 0 {
		return
	}
	others := "It has them for " + strings.Join(have, ", ")
	if have == nil {
		others = "None were found beside its library"
	}
	p.Diagnostics.Add(diag.KernelsMissing, fmt.Sprintf("%s has no kernels for %s. %s.", c.Name, strings.Join(missing, ", "), others),
		"If your programs call "+c.Name+", install a build of it for that GPU.")
}

// hasUsualIndex spares most runs the listing of a folder with thousands of kernels.
func (p *prober) hasUsualIndex(c install.Component, processor string) bool {
	return slices.ContainsFunc(p.dataOf(c), func(folder string) bool { return p.host.Guess(folder, c.KernelIndex+"_lazy_"+processor+".dat") })
}

func (p *prober) dataOf(c install.Component) []string {
	return slices.Sorted(maps.Values(p.Libraries[c.Soname].Data))
}

// gpuInName finds the GPU in a data file's name. MIOpen appends a count of units, as in gfx90a68.
var gpuInName = regexp.MustCompile(`gfx(1[0-9a-f]{3}|[6-9][0-9a-f]{2})`)

// kernelGPUs returns the GPUs that a component has an index for. all is set by an index for every GPU.
func (p *prober) kernelGPUs(c install.Component) (gpus []string, all bool) {
	var visit func(path string, depth int)
	visit = func(path string, depth int) {
		for _, name := range p.host.List(path) {
			rest, isIndex := strings.CutPrefix(name, c.KernelIndex)
			target := gpuInName.FindString(name)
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
	for _, path := range p.dataOf(c) {
		visit(path, 0)
	}
	slices.SortFunc(gpus, gpu.CompareNames)
	return slices.Compact(gpus), all
}

var tensileIndex = regexp.MustCompile(`^(_lazy)?_gfx[^_]*\.(dat|yaml)(\.zlib)?$`)
