package pch

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// text is what only the header's files tell.
type text struct {
	// pops has a pop_macro for each macro that is pushed anywhere.
	pops string
	// ownWords are those of the files that Bazel knows, less those of the header that this one starts from.
	ownWords map[string]bool
}

var (
	pushedMacro = regexp.MustCompile(`^push_macro\s*\(\s*\\?"(\w+)`)
	// lostWords depend on the source, on the paths that a precompiled header changes, or on a table that is not saved.
	lostWords = []string{
		"__BASE_FILE__", "__INCLUDE_LEVEL__", "__builtin_FILE", "__builtin_source_location",
		"redefine_extname", "include_alias", "max_tokens_total", "clang deprecated", "clang final", "restrict_expansion", "fp eval_method",
	}
)

func (h *Header) readText() (text, error) {
	t := text{ownWords: map[string]bool{}}
	for i, f := range h.Read {
		content, err := os.ReadFile(f.Path)
		if err != nil {
			return t, err
		}
		code := strings.Join(strings.Fields(string(withoutComments(content))), " ")
		for _, word := range lostWords {
			if strings.Contains(code, word) {
				return t, Unfit(fmt.Sprintf("%s has %s, which clang would read in another way", f.Path, word))
			}
		}
		for _, after := range strings.Split(code, "push_macro")[1:] {
			if match := pushedMacro.FindStringSubmatch("push_macro" + after); match != nil {
				t.pops += fmt.Sprintf("#pragma pop_macro(%q)\n", match[1])
			} else if strings.HasPrefix(strings.TrimSpace(after), "(") {
				return t, Unfit(f.Path + " pushes a macro whose name it computes")
			}
		}
		if filepath.Base(h.Path) == ownName && i >= len(h.base.Read) && !filepath.IsAbs(f.Path) {
			for word := range strings.FieldsFuncSeq(code, func(c rune) bool { return !isWordCharacter(c) }) {
				t.ownWords[word] = true
			}
		}
	}
	return t, nil
}
