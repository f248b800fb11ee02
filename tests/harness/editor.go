package harness

import (
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

// The editor's tools.
const (
	Clangd    = "clangd-21"
	ClangTidy = "clang-tidy-21"
	// NoRefactoring keeps clangd from trying to move a header's functions, which fails where it has no source.
	NoRefactoring = "--check-locations=false"
)

// ClangdAccepts checks that a file has a command of its own, and no error.
func (p *Project) ClangdAccepts(t *testing.T, file string, flags ...string) {
	t.Helper()
	output := p.Run(t, append([]string{Clangd, "--compile-commands-dir=.", "--check=" + file}, flags...)...)
	check.Mentions(t, output, "Compile command from CDB is", "All checks completed, 0 errors")
}
