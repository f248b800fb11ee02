package cli_test

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/tools/modelgpu"
)

func TestManualExplainsEveryDiagnostic(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/diagnostics.md")
	modelgpu.Must(t, err)
	var documented []diag.Kind
	for _, entry := range strings.Split(string(manual), "\n## ")[1:] {
		id, body, _ := strings.Cut(entry, "\n\n")
		severity, _, _ := strings.Cut(body, ". ")
		documented = append(documented, diag.Kind{ID: id, Severity: diag.Severity(strings.ToLower(severity))})
		if !strings.Contains(body, "\nFix: ") {
			t.Errorf("%s has no fix", id)
		}
	}
	if changes := cmp.Diff(diag.Kinds, documented); changes != "" {
		t.Errorf("docs/diagnostics.md (+) is not in step with diag.Kinds (-):\n%s", changes)
	}
}
