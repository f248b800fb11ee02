package diag

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestIDsAreDistinctAnchors(t *testing.T) {
	kebabCase, seen := regexp.MustCompile(`^[a-z]+(-[a-z]+)*$`), map[string]bool{}
	for _, k := range Kinds {
		if !kebabCase.MatchString(k.ID) || seen[k.ID] {
			t.Errorf("%q is repeated or not in kebab case", k.ID)
		}
		seen[k.ID] = true
	}
}

func TestList(t *testing.T) {
	note, detected := Diagnostic{VersionDerived, "a", "fix"}, Diagnostic{TargetsDetected, "b", "fix"}
	warning, failure := Diagnostic{FileUnreadable, "c", "fix"}, Diagnostic{TargetInvalid, "d", "fix"}
	var l List
	for _, d := range []Diagnostic{note, detected, warning, note} {
		l.Add(d.Kind, d.Message, d.Fix)
	}
	if l.Failed() {
		t.Error("a list without errors has failed")
	}
	if l.Add(failure.Kind, failure.Message, failure.Fix); !l.Failed() {
		t.Error("a list with an error has not failed")
	}
	want := []List{{failure}, {detected, warning, failure}, {note, detected, warning, failure}}
	if diff := cmp.Diff(want, []List{l.Errors(), l.Urgent(), l}); diff != "" {
		t.Errorf("errors, urgent ones and all (-want +got):\n%s", diff)
	}
}

func TestJSON(t *testing.T) {
	got, err := json.Marshal(Diagnostic{VersionDerived, "m", "f"})
	if want := `{"id":"version-derived","severity":"note","message":"m","fix":"f"}`; string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSuggest(t *testing.T) {
	known := []string{"hipblas", "hipblaslt", "gfx90a", "MI300X"}
	for word, want := range map[string]string{
		"hipbals": "hipblas", "hipblas_lt": "hipblaslt", "90A": "gfx90a", "mi30x": "MI300X",
		"cublas1": "", "x": "", "": "", strings.Repeat("hipblas", 100): "",
	} {
		if want != "" {
			want = " Did you mean " + want + "?"
		}
		if got := Suggest(word, known); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}
