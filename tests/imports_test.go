package tests

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mayImport maps each folder of rocm_configure/internal to the others that it may use.
var mayImport = map[string][]string{
	"facts":   {},
	"finding": {"facts"},
	"output":  {"facts"},
	"inbuild": {"facts"},
	"entry":   {"facts", "finding", "output", "inbuild"},
}

// machineReaders are closed to output, which is made from an Install alone.
var machineReaders = []string{"facts/elffile", "facts/host", "facts/kfd", "facts/kpack", "facts/offload"}

func TestImportsGoOneWay(t *testing.T) {
	root, seen := filepath.Join(checkout, "rocm_configure", "internal"), map[string]bool{}
	check(t, filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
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
			switch {
			case ours && to != from && !slices.Contains(mayImport[from], to):
				t.Errorf("%s imports %s, but %s may use only %q", name, imported, from, mayImport[from])
			case from == "output" && slices.Contains(machineReaders, imported):
				t.Errorf("%s imports %s, which reads the machine. Put what it needs into install.Install", name, imported)
			case (imported == "facts/modelgpu" || strings.HasSuffix(spec.Path.Value, `/modelapt"`)) && !strings.HasSuffix(name, "_test.go"):
				t.Errorf("%s imports %s, which is only for tests", name, spec.Path.Value)
			}
		}
		return nil
	}))
	equal(t, "the folders", sortedKeys(seen), sortedKeys(mayImport))
}
