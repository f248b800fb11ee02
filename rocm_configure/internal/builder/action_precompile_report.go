package builder

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

func init() { actions["HipPrecompileReport"] = func() action { return new(precompileReport) } }

// precompileReport says in one line why a target's header is not precompiled. Its output is empty.
type precompileReport struct {
	Header string `flag:"header"`
	// Dirs are the target's outputs of precompile, and Names say for each what it is for: the host, or a GPU.
	Dirs  []string `flag:"own-pch"`
	Names []string `flag:"name"`
}

func (a *precompileReport) run(e *env) error {
	var names, reasons []string
	for i, name := range a.Names {
		reason, err := os.ReadFile(filepath.Join(a.Dirs[i], unfitName))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return err
		}
		if names = append(names, name); !slices.Contains(reasons, string(reason)) {
			reasons = append(reasons, string(reason))
		}
	}
	if names != nil {
		fmt.Fprintf(e.Messages, "%s is included and not precompiled for %s: %s.\n", a.Header, strings.Join(names, ", "), strings.Join(reasons, "; "))
	}
	return os.WriteFile(e.Output, nil, 0o666)
}
