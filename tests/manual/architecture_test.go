package manual

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
)

func TestDerivedFilesAreCurrent(t *testing.T) {
	cmd := exec.Command("go", "run", "./rocm_configure/internal/derive", "-check")
	cmd.Dir = harness.Checkout
	harness.Succeeds(t, cmd)
}

// mayImport maps each directory of rocm_configure/internal to the others that it may use.
// repogen lacks those that read the machine, since it works from an Install alone.
var mayImport = map[string][]string{
	"diag":     {},
	"files":    {},
	"catalog":  {"diag"},
	"host":     {"diag", "catalog"},
	"objfile":  {"catalog", "host"},
	"install":  {"diag", "catalog"},
	"lock":     {"diag", "catalog"},
	"probe":    {"diag", "catalog", "host", "objfile", "install", "lock"},
	"repogen":  {"diag", "catalog", "install"},
	"builder":  {"files", "catalog", "host", "objfile"},
	"programs": {"files", "catalog", "host", "builder"},
	"gputest":  {"files", "catalog", "host", "objfile"},
	"cli":      {"files", "diag", "catalog", "host", "objfile", "install", "lock", "probe", "repogen", "builder", "programs", "gputest"},
	"derive":   {"catalog", "install", "repogen", "builder"},
}

func TestImportsGoOneWay(t *testing.T) {
	root, seen := filepath.Join(harness.Checkout, "rocm_configure", "internal"), map[string]bool{}
	check.NoError(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		name := strings.TrimPrefix(path, root+"/")
		from, _, _ := strings.Cut(name, "/")
		seen[from] = true
		for _, spec := range file.Imports {
			_, imported, ours := strings.Cut(strings.Trim(spec.Path.Value, `"`), "/rocm_configure/internal/")
			to, _, _ := strings.Cut(imported, "/")
			if ours && to != from && !slices.Contains(mayImport[from], to) {
				t.Errorf("%s imports %s, but %s may use only %q", name, imported, from, mayImport[from])
			}
			if strings.Contains(spec.Path.Value, "/rules_rocm/tools/") {
				t.Errorf("%s imports %s, which a release does not hold", name, spec.Path.Value)
			}
		}
		return nil
	}))
	check.Equal(t, "the directories", harness.SortedKeys(seen), harness.SortedKeys(mayImport))
}

var packageRow = regexp.MustCompile("(?m)^\\| `([a-z/]+)` \\|")

func TestArchitectureNamesEveryDirectory(t *testing.T) {
	_, section, _ := strings.Cut(harness.Page(t, "docs/architecture.md"), "\n## The program\n")
	section, _, _ = strings.Cut(section, "\n## ")
	check.Equal(t, "the directories in docs/architecture.md", slices.Sorted(slices.Values(harness.Matches(packageRow, section))), harness.SortedKeys(mayImport))
}
