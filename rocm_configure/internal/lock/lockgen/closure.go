package lockgen

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/apt"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/resolve"
)

// resolveAll resolves roots. For each package that this brings, it adds the targets' kernels and what AMD does not declare.
func resolveAll(index *apt.Index, roots, targets []string, notes io.Writer) (resolve.Result, error) {
	rules := resolve.Rules{
		OfHost: catalog.HostPackages.MatchString,
		// Only a GPU's own packages may bring others for it.
		Unwanted: func(by, name string) bool { return gpuOfPackage(name) != "" && gpuOfPackage(by) == "" },
	}
	asked, seen := slices.Clone(roots), map[string]bool{}
	for {
		result, err := resolve.Resolve(index, roots, rules)
		if err != nil {
			return result, err
		}
		before := len(roots)
		for _, p := range result.Packages {
			if seen[p.Name] {
				continue
			}
			seen[p.Name] = true
			roots = append(roots, undeclared(index, p.Name)...)
			kernels := kernelPackagesOf(index, p.Name)
			isChosen := func(other *apt.Package) bool { return slices.Contains(kernels, other.Name) }
			if kernels == nil || len(targets) == 0 && slices.ContainsFunc(result.Packages, isChosen) {
				continue
			}
			chosen, err := kernelsFor(kernels, p.Name, targets)
			switch {
			case err == nil, compilesKernels(p.Name):
			case slices.Contains(asked, p.Name), len(targets) == 0:
				return result, fmt.Errorf("%w. Choose from those with --amdgpu-targets", err)
			default:
				// A library that only comes along may never be called.
				fmt.Fprintf(notes, "Warning: %v.\n", err)
			}
			roots = append(roots, chosen...)
		}
		if len(roots) == before {
			return result, nil
		}
	}
}

// undeclared returns the packages of the index that one of AMD's needs and does not depend on.
func undeclared(index *apt.Index, name string) []string {
	stem, series := splitSeries(name)
	var needs []string
	for _, other := range catalog.AMDUndeclared[stem] {
		needs = append(needs, other+series)
	}
	if library, isHeaders := strings.CutSuffix(stem, "-dev"); isHeaders && series != "" {
		needs = append(needs, library+"-host"+series)
	}
	// Only the packages for single GPUs say which other libraries a library links, and it may have none for the targets.
	if kernels := kernelPackagesOf(index, name); kernels != nil && strings.HasSuffix(stem, "-host") {
		for _, other := range strings.FieldsFunc(index.Versions(kernels[0])[0].Depends, func(c rune) bool { return strings.ContainsRune(", |(", c) }) {
			if library, _ := splitSeries(other); gpuOfPackage(other) != "" {
				needs = append(needs, library+"-host"+series)
			}
		}
	}
	return slices.DeleteFunc(needs, func(other string) bool { return !index.Has(other) })
}
