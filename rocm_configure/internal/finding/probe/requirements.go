package probe

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/settings"
)

// CheckRequirements reports each requirement that versions does not meet. components gives reasons, if known.
func CheckRequirements(s *settings.Settings, versions install.Versions, components []install.Component, found *diag.List) {
	for _, r := range s.Requirements {
		asks := fmt.Sprintf("%s requires %s", r.Source, r)
		another := "choose another install with " + s.How(variables.ROCmPath, "DIR") + "."
		v, usable := versions[r.Name]
		switch {
		case !usable:
			reason := "This ROCm has no usable " + r.Name + ".\nInstall it."
			if i := slices.IndexFunc(components, func(c install.Component) bool { return c.Name == r.Name }); i >= 0 {
				reason = components[i].Problem
			}
			cause, fix, _ := strings.Cut(reason, "\n")
			found.Add(diag.RequirementUnmet, asks+". "+cause, fix+" Or "+another)
		case !v.Known() && !r.Allows(v):
			found.Add(diag.RequirementUnmet, asks+", but no file tells its version.", "Require "+r.Name+" without a version, or "+another)
		case !r.Allows(v):
			found.Add(diag.RequirementUnmet, fmt.Sprintf("%s, but this install has %s %s.", asks, r.Name, v), "Install such a version, or "+another)
		}
	}
}
