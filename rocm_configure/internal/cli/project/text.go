package project

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// byteOrderMark is what some editors put first in a file. It is set aside during an edit, and kept.
const byteOrderMark = "\ufeff"

func cutMark(content string) (mark, text string) {
	text = strings.TrimPrefix(content, byteOrderMark)
	return content[:len(content)-len(text)], text
}

// span is a range of bytes in a file.
type span struct{ start, end int }

func splice(text string, old span, replacement string) string {
	return text[:old.start] + replacement + text[old.end:]
}

// newlineOf returns the line ending of text's first line.
func newlineOf(text string) string {
	if line, _, ends := strings.Cut(text, "\n"); ends && strings.HasSuffix(line, "\r") {
		return "\r\n"
	}
	return "\n"
}

// plainWord needs no quoting in either file.
var plainWord = regexp.MustCompile(`^[\w:+-]+$`)

func checkTargets(targets []string) error {
	if len(targets) == 0 {
		return errors.New("there are no GPU targets to pin; name them with --amdgpu-targets")
	}
	for _, target := range targets {
		if !plainWord.MatchString(target) {
			return fmt.Errorf("%q is not a GPU target; write one such as gfx90a", target)
		}
	}
	return nil
}
