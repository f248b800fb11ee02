package compdb

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/hipify"
)

// translatedDir is in the path of each translation. An editor reads the originals.
const translatedDir = "/_hipified/"

func (c Command) readsCUDA() bool {
	return len(c.Translations) > 0 || slices.ContainsFunc(c.Arguments, func(arg string) bool { return strings.Contains(arg, translatedDir) })
}

// writeRenames gives CUDA's names the meaning that they have in the build's translations, and returns the options for that.
func writeRenames(dir string, commands []Command) ([]string, error) {
	renames, seen := hipify.Renames{Words: map[string]string{}, Headers: map[string]string{}}, map[string]bool{}
	for _, c := range commands {
		for original, translation := range c.Translations {
			if seen[translation] {
				continue
			}
			seen[translation] = true
			before, beforeErr := os.ReadFile(original)
			after, afterErr := os.ReadFile(translation)
			if err := errors.Join(beforeErr, afterErr); err != nil {
				return nil, err
			}
			renames.Add(string(before), string(after))
		}
	}
	macros, headers := filepath.Join(dir, "names.h"), filepath.Join(dir, "include")
	contents := map[string]string{macros: renames.Macros()}
	for old, header := range renames.Headers {
		contents[filepath.Join(headers, old)] = "#include <" + header + ">\n"
	}
	for path, content := range contents {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
			return nil, err
		}
	}
	return []string{"-include", macros, "-isystem", headers}, nil
}
