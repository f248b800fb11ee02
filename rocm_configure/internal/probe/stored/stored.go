// Package stored reads a directory that `generate` wrote back into an Install. It reads the very files
// that Bazel loads, so the answer is what a build uses, whichever release wrote them.
package stored

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host/kfd"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

func generateCommand(s *settings.Settings) string { return s.Command("generate", "--out", "DIR") }

// Read returns the install in the directory that s names, with what keeps it from serving on this host,
// and whether the directory could be read at all.
func Read(h *host.Host, s *settings.Settings) (in *install.Install, opened bool) {
	in = &install.Install{Catalog: s.Catalog, StoredIn: s.Generated.Text, Diagnostics: slices.Clone(s.Diagnostics)}
	report, named := &in.Diagnostics, s.Generated.Source+" names "+in.StoredIn
	if !filepath.IsAbs(in.StoredIn) {
		report.Add(diag.SettingInvalid, named+", a label, which only Bazel can look up.",
			"Run this as `bazel run @rules_rocm//rocm:configure`, or set "+s.FormatEnvSetting(variables.ConfigRepo, "DIR")+".")
		return in, false
	}
	// The directory's links are for Bazel, which knows no sysroot.
	f, err := open(h.Unrooted(), in.StoredIn)
	if err != nil {
		report.Add(diag.SettingInvalid, fmt.Sprintf("%s, but %v.", named, err), "Name a directory that "+generateCommand(s)+" wrote.")
		return in, false
	}
	if f.fill(in, s); !in.Found() {
		kind := diag.ROCmOff
		if s.Required {
			kind = diag.ROCmNotFound
		}
		report.Add(kind, named+", which was generated with no ROCm.", "Run "+generateCommand(s)+" where there is one.")
		return in, true
	}
	s.CheckRequirements(in, report)

	// Bazel's globs pass over a link to nothing, and the compiler would then take the headers of any other install.
	if missing := f.missing(); len(missing) > 0 {
		report.Add(diag.SettingInvalid, fmt.Sprintf("%s, where %d files are missing or link to nothing, such as %s.", named, len(missing), missing[0]),
			"Install ROCm where it was when the directory was generated, or generate it again. To build without ROCm, set "+s.FormatEnvSetting(variables.Need, "0")+".")
	} else {
		reportProblems(in, report)
	}
	gpus, _ := kfd.Detect(h)
	in.Targets.Detected = kfd.Processors(gpus)
	for _, e := range s.Module.Components {
		if f.targets[e.Name] == nil {
			report.Add(diag.VariablesIgnored, fmt.Sprintf("The build uses the directory %s, which was generated without %s.", in.StoredIn, e), "Run "+generateCommand(s)+" again.")
		}
	}
	return in, true
}

// reportProblems tells again what the probe told when the directory was generated.
func reportProblems(in *install.Install, report *diag.List) {
	for _, c := range in.Components {
		c.Report(report)
		if c.State == install.Complete && c.Problem != "" && (c.Name == catalog.HIP || in.Component(catalog.HIP).Usable()) {
			report.AddProblem(diag.NeedUnresolved, c.Problem)
		}
	}
	switch {
	case in.LLVM.Problem == "":
	case strings.Contains(in.LLVM.Problem, "device libraries"):
		report.AddProblem(diag.BitcodeMissing, in.LLVM.Problem)
	default:
		report.AddProblem(diag.CompilerMissing, in.LLVM.Problem)
	}
}
