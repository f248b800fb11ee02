package harness

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	symbolLine = regexp.MustCompile(`^[0-9a-f]+ <(\w+?)(?:\.\w+\.\w+|__static__\w+|__intern__\w+)?>:$`)
	// pcRelative is the distance to a variable or function, which depends on how the file is laid out.
	pcRelative = regexp.MustCompile(`(s_getpc_b64 .*\n(?:.*\n){0,2}?s_add_u32 \w+, \w+, )\S+(\ns_addc_u32 \w+, \w+, )\S+`)
)

// Instructions returns the instructions of each function in a binary's device code, sorted, each
// under its target and its name less any suffix that is unique to the compile.
func (p *Project) Instructions(t *testing.T, llvm, binary string) []string {
	t.Helper()
	var all []string
	for _, bundle := range Bundles(t, binary) {
		for target, object := range bundle {
			p.Write(t, "object.hsaco", string(object))
			var listing strings.Builder
			for line := range strings.Lines(p.Run(t, filepath.Join(llvm, "llvm-objdump"), "-d", "object.hsaco")) {
				instruction, _, isCode := strings.Cut(line, "//")
				if match := symbolLine.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
					fmt.Fprintf(&listing, "\x00%s %s\n", target, match[1])
				} else if instruction = strings.TrimSpace(instruction); isCode && instruction != "s_nop 0" && instruction != "s_code_end" {
					fmt.Fprintln(&listing, instruction)
				}
			}
			all = append(all, strings.Split(pcRelative.ReplaceAllString(listing.String(), "${1}N${2}N"), "\x00")[1:]...)
		}
	}
	slices.Sort(all)
	return all
}
