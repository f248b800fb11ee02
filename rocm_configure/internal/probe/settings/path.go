package settings

import (
	"path/filepath"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
)

// UserPath makes a path as a user typed it absolute, from dir. No shell expands the ~ of --flag=~/dir.
func UserPath(getenv func(string) string, text, dir string) string {
	if strings.HasPrefix(text+"/", "~/") && getenv(variables.Home) != "" {
		text = getenv(variables.Home) + text[1:]
	}
	switch {
	case text == "":
		return ""
	case filepath.IsAbs(text):
		return filepath.Clean(text)
	}
	return filepath.Join(dir, text)
}
