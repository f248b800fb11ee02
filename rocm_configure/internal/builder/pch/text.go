package pch

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// text is what only the header's files tell.
type text struct {
	// pushed has the macro of each push_macro, in dead code too.
	pushed []string
	// annotated are the macros that a pragma has clang warn of. Preprocessor::AnnotationInfos is not saved.
	annotated []string
}

var (
	pushedMacro = regexp.MustCompile(`^push_macro\s*\(\s*\\?"(\w+)`)
	annotation  = regexp.MustCompile(`clang (?:deprecated|final|restrict_expansion) ?\( ?(\w+)`)
	// lostWords depend on the source, or on a table that is not saved.
	lostWords = []string{
		"__BASE_FILE__", "__INCLUDE_LEVEL__",
		"redefine_extname", "include_alias", "max_tokens_total", "fp eval_method",
	}
)

func (h *Header) readText() (text, error) {
	var t text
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
				t.pushed = append(t.pushed, match[1])
			} else if strings.HasPrefix(strings.TrimSpace(after), "(") {
				return t, Unfit(f.Path + " pushes a macro whose name it computes")
			}
		}
		isOwn := h.IsOwn() && i >= len(h.base.Read)
		for _, match := range annotation.FindAllStringSubmatch(code, -1) {
			// A project's other macros may lead to it.
			if t.annotated = append(t.annotated, match[1]); isOwn {
				return t, Unfit("clang would forget to warn of the macro " + match[1])
			}
		}
	}
	return t, nil
}
