package lockgen

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/apt"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/resolve"
)

var (
	// kernelPackage is amdrocm-blas7.14-gfx942, and libraryPackage is the amdrocm-blas-host7.14 that it is for.
	kernelPackage  = regexp.MustCompile(`^` + groupPrefix + `.*\d-(gfx.+)$`)
	libraryPackage = regexp.MustCompile(`^(` + groupPrefix + `.*?)(?:-host)?(\d+\.\d+)$`)
)

// gpuOfPackage returns the GPU or family whose kernels a package holds, or "" for any other package.
func gpuOfPackage(name string) string {
	if match := kernelPackage.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

// withKernels resolves roots, and adds the targets' packages for each library that this brings.
func withKernels(index *apt.Index, roots, targets []string, notes io.Writer) (resolve.Result, error) {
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
			match := libraryPackage.FindStringSubmatch(p.Name)
			if match == nil || seen[p.Name] {
				continue
			}
			seen[p.Name] = true
			chosen, err := kernelsFor(index.Names(match[1]+match[2]+"-gfx"), p.Name, targets)
			// A library that only comes along may never be called.
			if err != nil && (slices.Contains(asked, p.Name) || len(targets) == 0) {
				return result, fmt.Errorf("%w. Choose from those with --amdgpu-targets", err)
			} else if err != nil {
				fmt.Fprintf(notes, "Warning: %v.\n", err)
			}
			roots = append(roots, chosen...)
		}
		if len(roots) == before {
			return result, nil
		}
	}
}

// kernelsFor returns those of a library's kernel packages that the targets need. The error names any target that has none.
func kernelsFor(packages []string, library string, targets []string) (chosen []string, err error) {
	if packages == nil {
		return nil, nil
	}
	var missing, have []string
	for _, target := range targets {
		before := len(chosen)
		for _, member := range gpu.Members(target) {
			chosen = append(chosen, packagesFor(packages, member)...)
		}
		if len(chosen) == before && target != gpu.SPIRV {
			missing = append(missing, target)
		}
	}
	for _, name := range packages {
		have = append(have, gpuOfPackage(name))
	}
	slices.SortFunc(have, gpu.CompareNames)
	switch {
	case missing != nil:
		err = fmt.Errorf("%s has no kernels for %s. It has them for %s", library, strings.Join(missing, ", "), strings.Join(have, ", "))
	case chosen == nil:
		err = fmt.Errorf("%s has a package for each GPU, and no GPU is given. It has them for %s", library, strings.Join(have, ", "))
	}
	return chosen, err
}

// packagesFor returns a GPU's own package, or else that of its family.
func packagesFor(packages []string, processor string) []string {
	if i := slices.IndexFunc(packages, func(name string) bool { return gpuOfPackage(name) == processor }); i >= 0 {
		return []string{packages[i]}
	}
	return slices.DeleteFunc(slices.Clone(packages), func(name string) bool {
		// A package's name is in lower case, and a family's ends in X.
		return !gpu.StandsFor(gpu.InFileName("gfx"+strings.ReplaceAll(strings.TrimPrefix(gpuOfPackage(name), "gfx"), "x", "X")), processor)
	})
}
