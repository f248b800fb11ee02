package hipify

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Renames are what a translator has made of the names in some files. With them, an editor can read the originals.
type Renames struct{ Words, Headers map[string]string }

var (
	lineDirective = regexp.MustCompile(`^#line (\d+)\n`)
	anyInclude    = regexp.MustCompile(`^\s*#\s*include\s*[<"]([^<>"]+)[>"]`)
	word          = regexp.MustCompile(`\b[A-Za-z_]\w*`)
)

// Add compares a file with the result of Finish.
func (r Renames) Add(original, finished string) {
	lines, number := splitLines(original), 0
	for line := range strings.Lines(finished) {
		if match := lineDirective.FindStringSubmatch(line); match != nil {
			number, _ = strconv.Atoi(match[1])
		} else if number > 0 && number <= len(lines) {
			r.addLine(lines[number-1], line)
			number++
		}
	}
}

func (r Renames) addLine(original, translation string) {
	if old := anyInclude.FindStringSubmatch(original); old != nil {
		if header := anyInclude.FindStringSubmatch(translation); header != nil && header[1] != old[1] && filepath.IsLocal(old[1]) {
			r.Headers[old[1]] = header[1]
		}
		return
	}
	old, words := word.FindAllString(original, -1), word.FindAllString(translation, -1)
	for i := 0; i < len(old) && len(old) == len(words); i++ {
		if old[i] != words[i] {
			r.Words[old[i]] = words[i]
		}
	}
}

// Macros returns a header that gives each word its new meaning.
func (r Renames) Macros() string {
	var text strings.Builder
	text.WriteString("#pragma GCC system_header\n#ifdef __HIP__\n#include <hip/hip_runtime.h>\n#endif\n")
	for _, old := range slices.Sorted(maps.Keys(r.Words)) {
		condition := "!defined(" + old + ")"
		if strings.HasPrefix(old, "__CUDA") {
			// Code asks whether these are defined.
			condition += " && defined(" + r.Words[old] + ")"
		}
		fmt.Fprintf(&text, "#if %s\n#define %s %s\n#endif\n", condition, old, r.Words[old])
	}
	return text.String()
}
