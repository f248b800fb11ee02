package lockfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag/secret"
)

// Request is what `lock` was asked for: one field for each of its flags.
type Request struct {
	Release string   `json:"release,omitempty"`
	Apt     []string `json:"apt,omitempty"`
	// Keyrings are files. A relative path starts from the lock's directory.
	Keyrings []string `json:"keyrings,omitempty"`
	Trusted  bool     `json:"trusted,omitempty"`
	Require  []string `json:"require,omitempty"`
	// Targets are processors, with no features.
	Targets []string `json:"amdgpu_targets,omitempty"`
	Added   []string `json:"added_packages,omitempty"`
}

// HasSource reports whether r says where the packages come from.
func (r Request) HasSource() bool { return r.Release != "" || len(r.Apt) > 0 }

// Differences says how what r asks for differs from wanted. How an index is verified changes no package.
func (r Request) Differences(wanted Request) []string {
	var lines []string
	compare := func(what, separator string, have, want []string) {
		if a, b := strings.Join(have, separator), strings.Join(want, separator); a != b {
			// A lock may have been edited by hand.
			lines = append(lines, secret.HideInText(fmt.Sprintf("%s: the lock has %s, and the settings have %s", what, cmp.Or(a, "none"), cmp.Or(b, "none"))))
		}
	}
	compare("Release", "", []string{r.Release}, []string{wanted.Release})
	compare("Repositories", " and ", r.Apt, wanted.Apt)
	compare("Requirements", ",", sortedSet(r.Require), sortedSet(wanted.Require))
	compare("GPUs", ",", sortedSet(r.Targets), sortedSet(wanted.Targets))
	compare("Added packages", ",", sortedSet(r.Added), sortedSet(wanted.Added))
	return lines
}

// Arguments returns those with which this program makes the lock again, with more components and GPUs.
func (r Request) Arguments(components, gpus []string) []string {
	args := []string{"lock"}
	if !r.HasSource() {
		args = append(args, "--release", "X.Y")
	}
	if list := sortedSet(slices.Concat(r.Require, components)); list != nil {
		args = append(args, "--require", strings.Join(list, ","))
	}
	if list := slices.Concat(r.Targets, gpus); list != nil {
		args = append(args, "--amdgpu-targets", strings.Join(list, ","))
	}
	return args
}

// GPUs returns the processors that the lock has the kernels of, or nil where its packages are the same for all GPUs.
func (l *Lock) GPUs() []string {
	if !slices.ContainsFunc(l.Packages, func(p Package) bool { return p.Target != "" }) {
		return nil
	}
	gpus := []string{gpu.SPIRV}
	for _, target := range l.Targets {
		gpus = append(append(gpus, target), gpu.Members(target)...)
	}
	for _, name := range gpu.Known() {
		if !slices.ContainsFunc(gpu.Members(name), func(member string) bool { return !slices.Contains(gpus, member) }) {
			gpus = append(gpus, name)
		}
	}
	return sortedSet(gpus)
}
