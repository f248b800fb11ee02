package lockfile_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/lock/lockfile"
)

var entry = `{"name": "a", "version": "1", "urls": ["https://a.invalid/a.deb"], "size": 1, "sha256": "` + strings.Repeat("Ab", 32) + `"}`

func TestParse(t *testing.T) {
	whole := "{\"format\": 1,\n\"packages\": [" + entry + "]}"
	with := func(old, replacement string) string { return strings.Replace(whole, old, replacement, 1) }
	for _, content := range []string{whole, "\ufeff" + with("\n", "\r\n"), with("\n", `"of_a_later_release": [1],`)} {
		if lock, err := lockfile.Parse([]byte(content)); err != nil || lock.Packages[0].SHA256 != strings.Repeat("ab", 32) {
			t.Errorf("%q: got %v and %v", content, lock, err)
		}
	}
	for content, want := range map[string]string{
		"": "line 1 is no JSON", "[]": "no JSON object", "{}": `no "format"`, `{"format": 1}`: `no "packages"`,
		`{"format": 2, "packages": {}}`: "it has format 2, and this release knows up to 1. Upgrade",
		with("\n", "\n<<<<<<< HEAD\n"):  "line 2 is no JSON",
		with(`"size": 1`, `"size": ""`): "size\" cannot be a JSON string",
		with(`"a"`, `"../a"`):           "no name of a package",
		with("Ab", ""):                  "a has no valid SHA-256. Restore",
		with("https://", ""):            "a has no valid URL",
		with(entry, entry+","+entry):    "lists a twice",
	} {
		if _, err := lockfile.Parse([]byte(content)); err == nil || !strings.Contains(err.Error()+". "+lockfile.Remedy(err), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestGPUs(t *testing.T) {
	lock := lockfile.Lock{Request: lockfile.Request{Targets: []string{"gfx10-3-generic", "gfx1100", "gfx942", "gfx950"}}, Packages: []lockfile.Package{{Name: "a"}}}
	if got := lock.GPUs(); got != nil {
		t.Errorf("packages for all GPUs gave %q", got)
	}
	lock.Packages[0].Target = "gfx942"
	for name, want := range map[string]bool{"gfx942": true, "gfx1032": true, "gfx9-4-generic": true, "amdgcnspirv": true, "gfx90a": false, "gfx11-generic": false} {
		if slices.Contains(lock.GPUs(), name) != want {
			t.Errorf("%s: want %v, in %q", name, want, lock.GPUs())
		}
	}
}
