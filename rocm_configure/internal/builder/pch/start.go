package pch

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

// deepestInclude bounds the search for the first header that a source leads to.
const deepestInclude = 8

// start matches a file up to its first #include, if only comments and an include guard come before.
// A backslash could join lines, so a line comment with one does not match.
var start = regexp.MustCompile(strings.ReplaceAll(
	`^\x{FEFF}?GAP(?:#[ \t]*pragma[ \t]+once\bGAP)?(?:#[ \t]*ifndef[ \t]+(\w+)GAP#[ \t]*define[ \t]+(\w+)(?:[ \t]+1)?GAP)?#[ \t]*include[ \t]*([<"])([^<>"\n]+)[>"]`,
	"GAP", `(?:\s|//[^\n\\]*\n|/\*(?:[^*\\]|\*+[^*/\\])*\*+/)*`))

// comesFirst reports whether a compile would read all of the header before anything else.
func (h *Header) comesFirst(overlay clang.Overlay, s setting, source string) bool {
	count := len(h.Includes)
	if len(s.Includes) >= count && slices.Equal(s.Includes[:count], h.Includes) {
		return true
	}
	if h.Includes[count-1] != runtimeHeader || len(s.Includes) < count-1 || !slices.Equal(s.Includes[:count-1], h.Includes[:count-1]) {
		return false
	}
	file := source
	if len(s.Includes) >= count {
		file = s.find(s.Includes[count-1], ".")
	}
	var guards []string
	for range deepestInclude {
		content, _ := os.ReadFile(overlay.Real(file))
		match := start.FindSubmatch(content)
		if match == nil {
			return false
		}
		if guard := string(match[1]); guard != "" {
			given := slices.ContainsFunc(s.Macros, func(option string) bool { return macroName(option) == guard })
			if guard != string(match[2]) || given || h.mayRead(guard) || slices.Contains(guards, guard) {
				return false
			}
			guards = append(guards, guard)
		}
		name, from := string(match[4]), ""
		if string(match[3]) == `"` {
			from = filepath.Dir(file)
		}
		if file = s.find(name, from); name == runtimeHeader {
			return file == s.find(name, "")
		}
	}
	return false
}

// find returns the file that an #include names, or "". from is the including file's directory, where the name is in quotes.
func (s setting) find(name, from string) string {
	var directories []string
	if from != "" {
		directories = append(directories, from)
	}
	for _, option := range searchOptions {
		for _, f := range s.Search {
			if f.Option == option && (from != "" || option != "-iquote") && !s.isSystemToo(f) {
				directories = append(directories, f.Path)
			}
		}
	}
	for _, directory := range directories {
		if path := filepath.Join(directory, name); isFile(path) && !filepath.IsAbs(name) {
			return path
		}
	}
	return ""
}

// isSystemToo reports whether clang ignores an -I, because the directory is also given as the system's.
func (s setting) isSystemToo(f directory) bool {
	return f.Option == "-I" && slices.ContainsFunc(s.Search, func(other directory) bool {
		return strings.Contains(other.Option, "isystem") && filepath.Clean(other.Path) == filepath.Clean(f.Path)
	})
}
