package link

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
)

// prebuiltCode is device code that no HIP source of the build has made.
type prebuiltCode struct {
	// name is that of its file, for messages.
	name string
	// target is the zero value where the code is for any GPU.
	target gpu.Target
}

// bestFor returns the indexes of the code that links into the code for a GPU, and that sets the most of its features.
func bestFor(built gpu.Target, all []prebuiltCode) (best []int) {
	longest := 0
	for i, code := range all {
		if length := len(code.target.String()); code.target.LinksInto(built) && length >= longest {
			if length > longest {
				best, longest = nil, length
			}
			best = append(best, i)
		}
	}
	return best
}

// leftOutFor returns the code for other GPUs, unless this GPU has some of its own in place of that.
func leftOutFor(built gpu.Target, all []prebuiltCode) []prebuiltCode {
	if slices.ContainsFunc(all, func(code prebuiltCode) bool { return code.target != gpu.Target{} && code.target.LinksInto(built) }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(all), func(code prebuiltCode) bool { return code.target.LinksInto(built) })
}

// describeCode says which GPUs each file is for.
func describeCode(all []prebuiltCode) string {
	var parts []string
	for i, code := range all {
		if i > 0 && all[i-1].name == code.name {
			parts[len(parts)-1] += ", " + code.target.String()
		} else {
			parts = append(parts, fmt.Sprintf("%s has code only for %s", code.name, code.target))
		}
	}
	return strings.Join(parts, "; ")
}

func lacksCode(e *driver.Env, built gpu.Target, others []prebuiltCode) error {
	return fmt.Errorf("%s is built for %s, but %s. Get that code for %[2]s too, or leave the GPU out with amdgpu_targets or amdgpu_only on %[1]s",
		e.Label, built, describeCode(others))
}
