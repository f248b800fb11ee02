package split

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// location is how a call of inline assembly names its place in the sources. Any edit ahead of that place changes its number.
const location = "!srcloc !"

// WithoutLocations returns a module's text with fixed numbers for those places, which reach only messages.
// Calls that had different ones still do, since the back end merges only equal instructions.
func WithoutLocations(module []byte) []byte {
	if !bytes.Contains(module, []byte(location)) {
		return module
	}
	onlyLocation := locationNodes(module)
	changed := make([]byte, 0, len(module))
	for line := range bytes.Lines(module) {
		if node, isNode := nodeAt(line); isNode && onlyLocation[node] {
			// clang drops some warnings unless the number is an offset in its input.
			line = fmt.Appendf(nil, "!%d = !{i64 %d, !\"location\"}\n", node, node+2)
		}
		changed = append(changed, line...)
	}
	return changed
}

// locationNodes is true for the nodes that serve as nothing else. A location may have the number of an alignment, say.
func locationNodes(module []byte) map[int]bool {
	onlyLocation := map[int]bool{}
	for at, c := range module {
		if c != '!' || at == 0 || module[at-1] == '\n' {
			continue
		}
		if node, isNode := nodeAt(module[at:]); isNode {
			only, seen := onlyLocation[node]
			onlyLocation[node] = (only || !seen) && bytes.HasSuffix(module[:at+1], []byte(location))
		}
	}
	return onlyLocation
}

// nodeAt returns the number of the metadata node that text starts with.
func nodeAt(text []byte) (node int, found bool) {
	digits, found := bytes.CutPrefix(text, []byte("!"))
	node, err := strconv.Atoi(string(digits[:len(digits)-len(bytes.TrimLeft(digits, "0123456789"))]))
	return node, found && err == nil
}

var (
	// assemblyString matches the template in a call, and each line of the module's own assembly.
	assemblyString = regexp.MustCompile(`(?:^\s+|\basm [a-z ]*)"([^"]*)"`)
	escapedByte    = regexp.MustCompile(`\\(?:\\|[0-9A-F]{2})`)
)

// AssemblyOfModule returns all of a module's inline assembly.
func AssemblyOfModule(module []byte) string {
	var all strings.Builder
	for line := range bytes.Lines(module) {
		if !bytes.Contains(line, []byte(" asm ")) && !bytes.HasPrefix(bytes.TrimSpace(line), []byte(`"`)) {
			continue
		}
		for _, match := range assemblyString.FindAllSubmatch(line, -1) {
			all.WriteString(unescape(string(match[1])) + "\n")
		}
	}
	return all.String()
}

// unescape returns the bytes of a string in LLVM's text.
func unescape(text string) string {
	return escapedByte.ReplaceAllStringFunc(text, func(escape string) string {
		if value, err := strconv.ParseUint(escape[1:], 16, 8); err == nil {
			return string([]byte{byte(value)})
		}
		return `\`
	})
}

var (
	definition = regexp.MustCompile(`^define [^@]*@"?([^"(]+)"?\(.* !dbg (!\d+)`)
	subprogram = regexp.MustCompile(`^(!\d+) = distinct !DISubprogram\(.*\bfile: (!\d+), line: (\d+)`)
	sourceFile = regexp.MustCompile(`^(!\d+) = !DIFile\(filename: "([^"]*)"`)
)

// FunctionPlaces returns where each function of a module with line tables is defined.
func FunctionPlaces(module []byte) map[string]Place {
	nodes, subprograms, names := map[string]string{}, map[string]Place{}, map[string]string{}
	for line := range strings.Lines(string(module)) {
		if match := definition.FindStringSubmatch(line); match != nil {
			nodes[match[1]] = match[2]
		} else if match := subprogram.FindStringSubmatch(line); match != nil {
			subprograms[match[1]] = newPlace(match[2], match[3])
		} else if match := sourceFile.FindStringSubmatch(line); match != nil {
			names[match[1]] = unescape(match[2])
		}
	}
	places := map[string]Place{}
	for function, node := range nodes {
		places[function] = newPlace(names[subprograms[node].File], strconv.Itoa(subprograms[node].Line))
	}
	return places
}
