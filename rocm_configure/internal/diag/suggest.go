package diag

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns " Did you mean X?" for the known name nearest to word, or "" if none is near.
func Suggest(word string, known []string) string {
	const longestName = 64
	if len(word) > longestName {
		return ""
	}
	best, bestDistance := "", min(3, len(word)/2+1)
	for _, name := range known {
		distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name))
		if strings.EqualFold("gfx"+word, name) {
			distance = 0
		}
		if distance < bestDistance {
			best, bestDistance = name, distance
		}
	}
	if best == "" {
		return ""
	}
	return " Did you mean " + best + "?"
}
