package probe

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
)

// findData returns what a library reads at run time, under the paths that it has in /opt/rocm.
func (p *prober) findData(lib *library) map[string]string {
	row, _ := rowOf(lib.Soname)
	libDir := filepath.Dir(lib.path)
	prefix := filepath.Dir(strings.TrimSuffix(libDir, "/"+catalog.Multiarch))
	data := map[string]string{}
	for _, pattern := range row.Data {
		root, shaped := prefix, ""
		if rest, beside := strings.CutPrefix(pattern, "lib/"); beside {
			root, shaped, pattern = libDir, "lib", rest
		}
		for _, match := range p.dataMatches(root, pattern, lib) {
			if plainName.MatchString(strings.ReplaceAll(match, "/", "")) {
				data[filepath.Join(shaped, match)] = p.host.Reach(filepath.Join(root, match))
			}
		}
	}
	return data
}

func (p *prober) dataMatches(root, pattern string, lib *library) []string {
	if before, after, perGPU := strings.Cut(pattern, "{gfx}"); perGPU {
		// These lie in the library folder itself, which may be too large to list.
		var matches []string
		for _, name := range gpu.Known() {
			if p.host.Guess(root, before+name+after) {
				matches = append(matches, before+name+after)
			}
		}
		return matches
	}
	// Debian keeps releases side by side, in folders named for the library's version.
	matches := p.glob(root, pattern)
	own := slices.DeleteFunc(slices.Clone(matches), func(match string) bool {
		_, major, _ := strings.Cut(lib.Soname, ".so.")
		return !strings.Contains(match, "/"+major+".")
	})
	if len(own) > 0 {
		return own
	}
	return matches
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
	for _, path := range slices.Sorted(maps.Values(p.Libraries[c.Soname].Data)) {
		visit(path, 0)
	}
	slices.SortFunc(gpus, gpu.CompareNames)
	return slices.Compact(gpus), all
}

var tensileIndex = regexp.MustCompile(`^(_lazy)?_gfx[^_]*\.(dat|yaml)(\.zlib)?$`)

func (p *prober) checkKernels() {
	for _, c := range p.Components {
		if c.KernelIndex == "" || c.Soname == "" || len(p.Targets.Selected) == 0 {
			continue
		}
		have, all := p.kernelGPUs(c)
		var missing []string
		for _, t := range p.Targets.Selected {
			for _, member := range gpu.Members(t.Processor) {
				if !all && !slices.Contains(have, member) && !slices.Contains(missing, member) {
					missing = append(missing, member)
				}
			}
		}
		others := "It has them for " + strings.Join(have, ", ")
		if have == nil {
			others = "None were found beside its library"
		}
		if missing != nil {
			p.Diagnostics.Add(diag.KernelsMissing, fmt.Sprintf("%s has no kernels for %s. %s.", c.Name, strings.Join(missing, ", "), others),
				"If your programs call "+c.Name+", install a build of it for that GPU.")
		}
	}
}
