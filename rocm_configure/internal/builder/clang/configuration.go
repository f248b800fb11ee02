package clang

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	commentLine      = regexp.MustCompile(`(?m)^\s*#.*`)
	continuedLine    = regexp.MustCompile(`\\\r?\n`)
	configurationDir = regexp.MustCompile(`<CFGDIR>/?`)
)

// ConfigurationFiles returns these configuration files, and all that they pull in by @FILE or --config=FILE.
// A name that clang seeks in its configuration directories is taken to lie beside the file that has it.
func ConfigurationFiles(paths ...string) []string {
	all := slices.Clone(paths)
	for i := 0; i < len(all); i++ {
		content, _ := os.ReadFile(all[i])
		dir := filepath.Dir(all[i])
		for _, arg := range SplitArgs(continuedLine.ReplaceAllString(commentLine.ReplaceAllString(string(content), ""), "")) {
			name, isFile := strings.CutPrefix(arg, "@")
			if !isFile {
				name, isFile = strings.CutPrefix(arg, "--config=")
			}
			if name = configurationDir.ReplaceAllLiteralString(name, ""); !filepath.IsAbs(name) {
				name = filepath.Join(dir, name)
			}
			if _, err := os.Stat(name); isFile && err == nil && !slices.Contains(all, name) {
				all = append(all, name)
			}
		}
	}
	return all
}
