package settings

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/version"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
)

func (s *Settings) readRequirements(flags Flags) {
	for _, list := range flags.Require {
		s.Required = true
		s.addRequirements(list, "--require")
	}
	for _, r := range s.Module.Require {
		s.Required = s.Required || r.Root
		s.addRequirements(r.Text, "Module "+cmp.Or(r.Module, "<root>"))
	}
}

func (s *Settings) addRequirements(list, source string) {
	for _, text := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ';' }) {
		r, err := version.ParseRequirement(text)
		component, known := s.Catalog.Find(r.Name)
		switch {
		case err != nil:
			s.Diagnostics.Add(diag.SettingInvalid, fmt.Sprintf("%s: %v.", source, err),
				"Write rocm or a component, alone or with >=, < or == and a version, such as hipsparse>=3.1.")
		case known:
			r.Name = component.Name
			fallthrough
		case r.Name == "rocm":
			s.Requirements = append(s.Requirements, Requirement{r, source})
		default:
			names := append(s.Catalog.Names(), "rocm")
			s.Diagnostics.Add(diag.SettingInvalid, fmt.Sprintf("%s requires %s, which is no component.%s", source, r.Name, diag.Suggest(r.Name, names)),
				"Choose from: "+strings.Join(names, " ")+".")
		}
	}
}

// CheckRequirements reports each requirement that in does not meet.
func (s *Settings) CheckRequirements(in *install.Install, found *diag.List) {
	versions := in.Versions()
	for _, r := range s.Requirements {
		asks := fmt.Sprintf("%s requires %s", r.Source, r)
		another := "choose another install with " + s.FormatEnvSetting(variables.ROCmPath, "DIR") + "."
		if s.Lock != nil {
			another = "lock another release with `lock --release X.Y` or --apt."
		}
		v, usable := versions[r.Name]
		switch {
		case !usable:
			cause, fix, _ := strings.Cut(in.Component(r.Name).Problem, "\n")
			found.Add(diag.RequirementUnmet, asks+". "+cause, fix+" Or "+another)
		case !v.Known() && !r.Allows(v):
			found.Add(diag.RequirementUnmet, asks+", but no file tells its version.", "Require "+r.Name+" without a version, or "+another)
		case !r.Allows(v):
			found.Add(diag.RequirementUnmet, fmt.Sprintf("%s, but this install has %s %s.", asks, r.Name, v), "Install such a version, or "+another)
		}
	}
}
