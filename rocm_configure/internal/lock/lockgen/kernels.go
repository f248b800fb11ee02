package lockgen

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/apt"
)

// kernelPackage is amdrocm-blas7.14-gfx942, or amdrocm7.14-gfx942, which stands for all that a GPU has.
var kernelPackage = regexp.MustCompile(`^amdrocm.*-(gfx.+)$`)

// gpuOfPackage returns the GPU or family whose kernels a package holds, or "" for any other package.
func gpuOfPackage(name string) string {
	if match := kernelPackage.FindStringSubmatch(name); match != nil {
		return match[1]
	}
	return ""
}

// kernelPackagesOf returns the packages for single GPUs of amdrocm-blas-host7.14, or of amdrocm-blas7.14.
func kernelPackagesOf(index *apt.Index, library string) []string {
	stem, series := splitSeries(library)
	if series == "" || gpuOfPackage(library) != "" {
		return nil
	}
	return index.Names(strings.TrimSuffix(stem, "-host") + series + "-gfx")
}

// compilesKernels reports whether a library runs on a GPU that it has no package for.
func compilesKernels(library string) bool {
	stem, _ := splitSeries(library)
	return slices.ContainsFunc(catalog.Components, func(c catalog.Component) bool {
		return c.CompilesKernels && groupPrefix+catalog.Packages[c.Name].Group == strings.TrimSuffix(stem, "-host")
	})
}

// kernelsFor returns those of a library's kernel packages that the targets need. The error names any target that has none.
func kernelsFor(packages []string, library string, targets []string) (chosen []string, err error) {
	var missing, have []string
	for _, target := range targets {
		before := len(chosen)
		for _, member := range gpu.Members(target) {
			chosen = append(chosen, packagesFor(packages, gpu.Base(member))...)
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
