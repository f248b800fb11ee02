package probe

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

// applySettings changes a stored install by the settings that can apply to it. Any other must agree with it.
func applySettings(h *host.Host, s *settings.Settings, in *install.Install) {
	maps.Copy(in.XLAVariables, xlaVariables(h))
	for _, v := range conflicts(newFinder(h, s.Catalog), s, in) {
		fix := "remove it"
		if v.Variable {
			fix = "empty it with " + s.FormatEnvSetting(v.Source, "")
		}
		in.Diagnostics.Add(diag.VariablesIgnored, fmt.Sprintf("The build uses the directory %s, which was not generated with this %s.", in.StoredIn, v.Source),
			fmt.Sprintf("Run %s with that setting, or %s.", s.Command("generate", "--out", "DIR"), fix))
	}
	if in.Found() {
		applyTargets(h, s, in, &in.Diagnostics)
	}
}

// conflicts returns the settings with which the probe would have found something else than in.
func conflicts(f *finder, s *settings.Settings, in *install.Install) (found []settings.Value) {
	check := func(v settings.Value, agrees bool) {
		// TF_ROCM_CONFIG_REPO wins over attributes, as the other variables do.
		if !agrees && (v.Variable || !s.Generated.Variable) {
			found = append(found, v)
		}
	}
	anyIs := func(directories []string, used ...string) bool {
		return slices.ContainsFunc(directories, func(directory string) bool {
			return directory != "" && slices.ContainsFunc(used, func(other string) bool { return f.host.Real(other) == f.host.Real(directory) })
		})
	}
	for _, v := range s.Prefixes {
		check(v, anyIs(f.expand(v.Text), in.Prefixes...))
	}
	for _, v := range s.LLVM[:min(1, len(s.LLVM))] {
		check(v, anyIs(f.givenCompilerDirs(v), in.LLVM.BinDir))
	}
	for _, v := range s.Bitcode[:min(1, len(s.Bitcode))] {
		check(v, anyIs([]string{f.givenBitcode(v)}, in.Bitcode.Dir))
	}
	if a := s.Archive; a != nil {
		check(settings.Value{Source: a.Source, Variable: a.Source == variables.DistroURL || a.Source == variables.DistroVersion}, in.ArchiveRoot != "")
	}
	flags := f.host.Getenv(variables.ExtraFlags)
	check(settings.Value{Source: variables.ExtraFlags, Variable: true}, flags == "" || flags == in.ExtraFlags || !in.Found())
	return found
}

// applyTargets lets a pin win. The variables of other build systems are often an image's, and so must not in silence.
func applyTargets(h *host.Host, s *settings.Settings, in *install.Install, report *diag.List) {
	stored := in.Targets
	switch {
	case s.Targets.Text == "" && len(stored.Selected) == 0:
		report.Add(diag.TargetsNone, "The directory "+in.StoredIn+" was generated with no GPU targets. Only host code can be built.",
			"Set "+s.FormatEnvSetting(variables.Targets, "LIST")+", such as gfx90a,gfx942.")
	case s.Targets.Text == "":
	case len(stored.Selected) == 0 || !slices.Contains(variables.ForeignTargets, s.Targets.Source):
		in.Targets = listedTargets(h, s, stored.Resolver, report)
		checkKernels(h, s, in, report)
	default:
		listed, _ := stored.Resolve(s.Targets.Text, s.Targets.Source)
		if have := gpu.Names(stored.Selected); !slices.Equal(slices.Sorted(slices.Values(gpu.Names(listed))), slices.Sorted(slices.Values(have))) {
			report.Add(diag.TargetsStored,
				fmt.Sprintf("%s lists %s, but the directory %s was generated for %s.", s.Targets.Source, s.Targets.Text, in.StoredIn, strings.Join(have, ",")),
				"Choose with "+s.FormatEnvSetting(variables.Targets, "LIST")+", which wins over both.")
		}
	}
}
