package gpu

import (
	"regexp"
	"strings"
)

var inFileName = regexp.MustCompile(`gfx(\d{1,2}(-\d{1,2})?-generic|(1[0-9a-f]{2}|[6-9][0-9a-f])[0-9a-fX](-strict)?)`)

// InFileName returns the GPU, family or generic target that a library's data file is named for, or "".
// MIOpen appends a count of units, as in gfx90a68.
func InFileName(name string) string { return inFileName.FindString(strings.ReplaceAll(name, "_", "-")) }

// Base returns the GPU that a processor is a stepping of, as gfx1250 for gfx1250-strict. The two share their packages.
func Base(processor string) string { return strings.TrimSuffix(processor, "-strict") }

// StandsFor reports whether what InFileName returned takes in this processor, as gfx94X does gfx942.
func StandsFor(named, processor string) bool {
	base := Base(processor)
	return named == processor || named == base[:len(base)-1]+"X" || named != "" && covers(named, processor)
}
