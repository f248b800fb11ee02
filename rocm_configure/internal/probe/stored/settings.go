package stored

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

// weighTargets returns the directory's targets, and warns of a setting that lists others. Only the
// command's own flag replaces them, as the build flag does.
func weighTargets(s *settings.Settings, in *install.Install, report *diag.List) install.Targets {
	targets, list := in.Targets, s.Targets
	if list.Text == "" {
		if len(targets.Selected) == 0 {
			report.Add(diag.TargetsNone, "The directory "+in.StoredIn+" was generated with no GPU targets. Only host code can be built.",
				"Generate it again with --amdgpu-targets=LIST, or pass --@rules_rocm//rocm:amdgpu_targets=LIST.")
		}
		return targets
	}
	listed, problems := targets.Resolve(list.Text, list.Source)
	stored := fmt.Sprintf("the build uses the directory %s, which was generated for [%s].", in.StoredIn, strings.Join(gpu.Names(targets.Selected), ","))
	switch {
	case list.IsFlag():
		*report = append(*report, problems...)
		if !problems.Failed() {
			targets.Selected, targets.Source = listed, list.Source
		}
	case problems.Failed():
		problem := problems.Errors()[0]
		report.Add(diag.TargetsStored, problem.Message+" The setting has no effect: "+stored, problem.Fix+" Or empty the setting.")
	case !slices.Equal(listed, targets.Selected):
		report.Add(diag.TargetsStored, fmt.Sprintf("%s lists %s, but %s", list.Source, list.Text, stored),
			"Generate the directory again, or pass --@rules_rocm//rocm:amdgpu_targets="+strings.Join(gpu.Names(listed), ",")+".")
	}
	return targets
}

// reportIgnored names the settings that point elsewhere than the directory does. Those that agree with
// it are how it was generated.
func reportIgnored(s *settings.Settings, in *install.Install, report *diag.List) {
	var ignored []string
	weigh := func(given []settings.Value, used ...string) {
		for _, v := range given {
			agrees := slices.ContainsFunc(used, func(path string) bool { return host.Within(path, v.Text) })
			if !agrees && !slices.Contains(ignored, v.Source) {
				ignored = append(ignored, v.Source)
			}
		}
	}
	weigh(s.Prefixes, in.Prefixes...)
	weigh(s.LLVM[:min(1, len(s.LLVM))], in.LLVM.BinDir)
	weigh(s.Bitcode[:min(1, len(s.Bitcode))], in.Bitcode.Dir)
	if s.Archive != nil && in.ArchiveRoot == "" {
		ignored = append(ignored, s.Archive.Source)
	}
	if ignored != nil {
		report.Add(diag.VariablesIgnored, fmt.Sprintf("The build uses the directory %s, so %s had no effect.", in.StoredIn, strings.Join(ignored, " and ")),
			"To use another install, run "+generateCommand(s)+" with those settings.")
	}
}
