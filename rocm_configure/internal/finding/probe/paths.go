package probe

import (
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/variables"
)

var (
	// plainName is what a name read from the install must look like, before it becomes part of a label.
	plainName = regexp.MustCompile(`^[\w.][\w.+-]*$`)
	// loaderSyntax is what the loader would act on in an rpath. It has no way to escape it.
	loaderSyntax = regexp.MustCompile(`:|\$\{?(ORIGIN|LIB|PLATFORM)\b`)
	control      = regexp.MustCompile(`[[:cntrl:]]`)
)

func (p *prober) inArchive(path string) bool {
	return p.ArchiveRoot != "" && host.Within(path, p.ArchiveRoot)
}

// checkPaths refuses the folder names that Bazel or the loader cannot carry.
func (p *prober) checkPaths() {
	fix := "Rename the folder, or link to it under a plain name and set " + p.settings.How(variables.ROCmPath, "LINK") + "."
	for _, path := range slices.Concat(p.Prefixes, []string{p.LLVM.BinDir, p.Bitcode.Dir}) {
		if control.MatchString(path) || !utf8.ValidString(path) {
			p.Diagnostics.Add(diag.PathUnusable, fmt.Sprintf("%q has a control character or is not UTF-8, which Bazel cannot carry.", path), fix)
			return
		}
	}
	for _, rpath := range p.Rpaths {
		if syntax := loaderSyntax.FindString(rpath); syntax != "" && !p.inArchive(rpath) {
			p.Diagnostics.Add(diag.PathUnusable, fmt.Sprintf("%s cannot be an rpath, because the loader acts on the %q in it.", rpath, syntax), fix)
		}
	}
}
