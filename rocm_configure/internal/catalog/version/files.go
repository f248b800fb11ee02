package version

import (
	"regexp"
	"strconv"
	"strings"
)

// Macros names where a header keeps its version: three macros, or one packed number.
type Macros struct {
	Major, Minor, Patch string
	// Packed holds major*100000 + minor*100 + patch, as in rocRAND.
	Packed string
}

var (
	// An unclosed comment takes the rest. Otherwise each one would cost a search to the end.
	comment = regexp.MustCompile(`(?s)/\*.*?(?:\*/|$)|//[^\n]*`)
	define  = regexp.MustCompile(`^#\s*define\s+(\w+)[\s(]+(\d{1,9})[uUlL]*[\s)]*$`)
	keyed   = regexp.MustCompile(`^(\w+)\s*=\s*"?(\d{1,9})"?\s*(?:#.*)?$`)
)

// FromHeader reads a version from the #define lines of a C header.
func FromHeader(text string, macros Macros) Version {
	text = strings.NewReplacer("\\\r\n", "", "\\\n", "").Replace(text)
	return macros.read(numbers(comment.ReplaceAllString(text, " "), define))
}

// FromKeyValues reads a version from KEY=VALUE lines, as in share/hip/version.
func FromKeyValues(text string, keys Macros) Version {
	return keys.read(numbers(text, keyed))
}

// FromText reads a file whose first line, comments aside, is a version, as .info/version is.
func FromText(text string) Version {
	for _, line := range lines(text) {
		if line != "" && !strings.HasPrefix(line, "#") {
			if v, parts := Parse(line); parts >= 2 {
				return v
			}
			break
		}
	}
	return Version{}
}

func lines(text string) []string {
	split := strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n")
	for i, line := range split {
		split[i] = strings.TrimSpace(line)
	}
	return split
}

func numbers(text string, assignment *regexp.Regexp) map[string]int {
	values := map[string]int{}
	for _, line := range lines(text) {
		if match := assignment.FindStringSubmatch(line); match != nil {
			// One hipBLAS release misspells its minor version's macro.
			name := strings.Replace(match[1], "hipblaseVersion", "hipblasVersion", 1)
			values[name], _ = strconv.Atoi(match[2])
		}
	}
	return values
}

func (m Macros) read(values map[string]int) Version {
	if packed, ok := values[m.Packed]; ok {
		return Version{packed / 100000, packed / 100 % 1000, packed % 100}
	}
	major, hasMajor := values[m.Major]
	minor, hasMinor := values[m.Minor]
	if !hasMajor || !hasMinor {
		return Version{}
	}
	return Version{major, minor, values[m.Patch]}
}
