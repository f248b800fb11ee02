package split

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"regexp"
)

// location is how a call of inline assembly names its place in the sources. Any edit ahead of that place changes it.
const location = "!srcloc !"

var (
	// metadataUse matches a mention of a numbered node, and numbersNode the definition of one that holds only numbers.
	metadataUse = regexp.MustCompile(`(?:!srcloc )?!\d+\b(?: = )?`)
	numbersNode = regexp.MustCompile(`(?m)^(!\d+) = !\{i\d+ -?\d+(?:, i\d+ -?\d+)*\}$`)
)

// HasLocations reports whether a module's text has any.
func HasLocations(text []byte) bool { return bytes.Contains(text, []byte(location)) }

// Digest returns the hash of a module, less the numbers in the locations of its inline assembly. Those reach only messages.
// Which calls share a location still counts, since the back end merges only equal instructions.
func Digest(module []byte) string {
	if HasLocations(module) {
		onlyLocation := locationNodes(module)
		module = numbersNode.ReplaceAllFunc(module, func(line []byte) []byte {
			if node, _, _ := bytes.Cut(line, []byte(" ")); onlyLocation[string(node)] {
				return node
			}
			return line
		})
	}
	return fmt.Sprintf("%x", sha256.Sum256(module))
}

// locationNodes is true for the nodes that serve as nothing else. A location may have the number of an alignment, say.
func locationNodes(text []byte) map[string]bool {
	onlyLocation := map[string]bool{}
	for _, use := range metadataUse.FindAll(text, -1) {
		if bytes.HasSuffix(use, []byte(" = ")) {
			continue
		}
		node, isLocation := bytes.CutPrefix(use, []byte("!srcloc "))
		if _, seen := onlyLocation[string(node)]; !seen || !isLocation {
			onlyLocation[string(node)] = isLocation
		}
	}
	return onlyLocation
}
