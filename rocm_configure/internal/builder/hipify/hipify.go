// Package hipify makes a translator's output stand in for a CUDA file. It translates nothing itself.
//
// clang reads a translation under its original's name, through an overlay. The C++ toolchain's compiler has no
// such thing, and finds it in another directory. So a file that this compiler may read also names its original.
package hipify

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

// File is a CUDA file.
type File struct {
	// Path starts from the execution root, and InRepository from its repository's.
	Path, InRepository string
	// OnlyForHIP is set on a source that no other compiler reads.
	OnlyForHIP bool
}

const byteOrderMark = "\ufeff"

var (
	quotedInclude  = regexp.MustCompile(`^(\s*#\s*include\s*)"([^"\\]+)"`)
	endOfBranch    = regexp.MustCompile(`^\s*#\s*(else|elif|endif)`)
	notInMacroName = regexp.MustCompile(`[^A-Za-z0-9]`)
)

// Finish returns a translation in which each line has the number, and each include the meaning, that it has in the original.
func (f File) Finish(original, translation string) string {
	var head, body strings.Builder
	if path.Ext(f.Path) == ".cu" && f.OnlyForHIP {
		// As nvcc includes cuda_runtime.h.
		head.WriteString("#include <hip/hip_runtime.h>\n")
	}
	if !f.OnlyForHIP {
		fmt.Fprintf(&head, "#ifndef __HIP__\n#line 1 %s\n#endif\n", clang.StringLiteral(f.Path))
	}
	lines := splitLines(translation)
	numbers, isFree := originalLines(splitLines(original), lines), startOutsideText(lines)
	// next is the number that the compiler gives the next line. A #line in a branch that is not taken has no effect.
	next, hasShifted := 0, false
	for i, line := range lines {
		if isFree[i] && numbers[i] > 0 && numbers[i] != next {
			fmt.Fprintf(&body, "#line %d\n", numbers[i])
			hasShifted, next = hasShifted || next > 0, numbers[i]
		}
		if isFree[i] && !f.OnlyForHIP {
			line = f.withRootedInclude(line, &head)
		}
		body.WriteString(line)
		if next > 0 {
			next++
		}
		if hasShifted && endOfBranch.MatchString(line) {
			next = 0
		}
	}
	return head.String() + body.String()
}

// withRootedInclude has an #include look beside the original first. The line keeps its place, and head gets the macro that it then names.
func (f File) withRootedInclude(line string, head *strings.Builder) string {
	match := quotedInclude.FindStringSubmatch(line)
	if match == nil {
		return line
	}
	name := match[2]
	beside := path.Join(path.Dir(f.InRepository), name)
	if beside == name || path.IsAbs(name) || strings.HasPrefix(beside, "../") || strings.ContainsAny(beside, "\"\\\n") {
		return line
	}
	// Different names give different macros, so that any header may define one again.
	macro := "RULES_ROCM_INCLUDE_" + notInMacroName.ReplaceAllStringFunc(beside+" "+name, func(c string) string { return fmt.Sprintf("_%x", c) })
	fmt.Fprintf(head, "#undef %[1]s\n#if __has_include(\"%[2]s\")\n#define %[1]s \"%[2]s\"\n#else\n#define %[1]s \"%[3]s\"\n#endif\n", macro, beside, name)
	return match[1] + macro + line[len(match[0]):]
}

// splitLines drops a byte order mark, ahead of which a translator may have put lines of its own.
func splitLines(text string) []string {
	lines := slices.Collect(strings.Lines(text))
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, byteOrderMark)
	}
	return lines
}

// The two forms of hipify-perl's messages.
var (
	indentedWarning = regexp.MustCompile(`(?m)^ +(.+:\d+: warning: )`)
	leftoverWarning = regexp.MustCompile(`(?m)^ *warning: (.+?):#(\d+) : [ \t]*`)
)

// Messages gives a translator's warnings the form of a compiler's, which editors and CI follow to the line.
func Messages(printed string) string {
	return leftoverWarning.ReplaceAllString(indentedWarning.ReplaceAllString(printed, "$1"), "$1:$2: warning: not translated: ")
}
