// Package check has the assertions of the end-to-end tests.
package check

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rules-rocm/rules_rocm/tools/devenv"
)

// NoError ends the test on an error. Outside CI, a tool that cannot be installed skips it.
func NoError(t *testing.T, err error) {
	t.Helper()
	if devenv.MaySkip(err) {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// Equal reports a difference, under the name what.
func Equal[T string | int | bool | []string](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// Mentions reports each part that the text lacks.
func Mentions(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

// Omits reports each part that the text has.
func Omits(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			t.Errorf("%q is in:\n%.4000s", word, text)
		}
	}
}
