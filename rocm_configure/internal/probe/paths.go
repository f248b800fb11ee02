package probe

import (
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

var (
	// plainName is what a name read from the install must look like, before it becomes part of a label.
	plainName = regexp.MustCompile(`^[\w.][\w.+-]*$`)
	// loaderSyntax is what the loader would act on in an rpath. It has no way to escape it.
	loaderSyntax = regexp.MustCompile(`:|\$\{?(ORIGIN|LIB|PLATFORM)\b`)
	control      = regexp.MustCompile(`[[:cntrl:]]`)
)

// checkPaths refuses the directory names that Bazel or the loader cannot carry.
func checkPaths(s *settings.Settings, in *install.Install, report *diag.List) {
	fix := "Rename the directory, or link to it under a plain name and set " + s.FormatEnvSetting(variables.ROCmPath, "LINK") + "."
	for _, path := range slices.Concat(in.Prefixes, []string{in.LLVM.BinDir, in.Bitcode.Dir}) {
		if control.MatchString(path) || !utf8.ValidString(path) {
			report.Add(diag.PathUnusable, fmt.Sprintf("%q has a control character or is not UTF-8, which Bazel cannot carry.", path), fix)
			return
		}
	}
	for _, rpath := range in.Rpaths {
		if syntax := loaderSyntax.FindString(rpath); syntax != "" && (in.ArchiveRoot == "" || !host.Within(rpath, in.ArchiveRoot)) {
			report.Add(diag.PathUnusable, fmt.Sprintf("%s cannot be an rpath, because the loader acts on the %q in it.", rpath, syntax), fix)
		}
	}
}
