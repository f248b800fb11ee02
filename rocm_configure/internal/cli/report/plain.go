package report

import (
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
)

// PlainText returns diagnostics without colour, for Bazel to print.
func PlainText(diagnostics diag.List) string {
	var b strings.Builder
	NewTerminal(&b, func(string) (string, bool) { return "", false }).Diagnostics(diagnostics)
	return strings.TrimSuffix(b.String(), "\n")
}
