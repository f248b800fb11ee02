package split

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"iter"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Preprocessed is what clang's preprocessor prints. No macro hides anything there.
type Preprocessed []byte

// Place is a line of a source or a header.
type Place struct {
	File string
	Line int
}

func newPlace(file, line string) Place {
	number, _ := strconv.Atoi(line)
	return Place{filepath.Clean(file), number}
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// line is one that is neither blank nor a line marker.
type line struct {
	Place
	text     []byte
	inSystem bool
}

func (p Preprocessed) lines() iter.Seq[line] {
	return func(yield func(line) bool) {
		var at line
		for at.text = range bytes.Lines(p) {
			if marker, isMarker := bytes.CutPrefix(at.text, []byte("# ")); isMarker {
				number, rest, _ := strings.Cut(string(marker), " ")
				quoted, _ := strconv.QuotedPrefix(rest)
				file, _ := strconv.Unquote(quoted)
				at.Place, at.inSystem = newPlace(file, number), strings.Contains(rest[len(quoted):], "3")
				continue
			}
			if len(bytes.TrimSpace(at.text)) > 0 && !yield(at) {
				return
			}
			at.Line++
		}
	}
}

var (
	diagnosticPragma = regexp.MustCompile(`^\s*#pragma (?:clang|GCC) diagnostic (push|pop)?`)
	// backEndGroup matches the groups that clang's DiagnosticGroups.td has for LLVM's diagnostics.
	backEndGroup = regexp.MustCompile(`"-(?:R|W(?:everything|pass-failed|frame-larger-than|inline-asm|source-mgr|backend-plugin|attribute-warning|misexpect|profile-))`)
)

// pragma reports whether a line saves or restores the state of the warnings, and whether it changes that of one of the back end.
func (l line) pragma() (isStack, isOfBackEnd bool) {
	if !bytes.Contains(l.text, []byte(" diagnostic ")) {
		return false, false
	}
	match := diagnosticPragma.FindSubmatch(l.text)
	return match != nil && len(match[1]) > 0, match != nil && backEndGroup.Match(l.text)
}

// HasBackEndPragma reports whether a pragma changes what becomes of a warning of the back end.
func (p Preprocessed) HasBackEndPragma() bool {
	for l := range p.lines() {
		if _, isOfBackEnd := l.pragma(); isOfBackEnd {
			return true
		}
	}
	return false
}

// WarningState returns a digest of all that decides, beside the module and the options, which warnings of the back end count:
// the text that follows a pragma for one, and the inline assembly outside system headers.
func (p Preprocessed) WarningState() []byte {
	digest, afterPragma := sha256.New(), false
	for l := range p.lines() {
		_, isOfBackEnd := l.pragma()
		if afterPragma = afterPragma || isOfBackEnd; afterPragma || !l.inSystem && bytes.Contains(l.text, []byte("asm")) {
			digest.Write(l.text)
		}
	}
	return digest.Sum(nil)
}

const stringLiteral = `R"\w*\((?s:.*?)\)\w*"|"(?:[^"\\\n]|\\.)*"`

var (
	// assemblyStatement has the literals of a template, and the character after them.
	assemblyStatement = regexp.MustCompile(`^asm(?:__)?(?:\s[\w\s]*)?\(\s*((?:(?:` + stringLiteral + `)\s*(?:\n# .*\s*)*)*)((?s:.))`)
	literalOrMarker   = regexp.MustCompile(`\n# .*|` + stringLiteral)
)

// Assembly returns the templates of all inline assembly. One that is not a plain string becomes a backslash, as if it were a macro's.
func (p Preprocessed) Assembly() string {
	var all strings.Builder
	for rest := []byte(p); ; rest = rest[len("asm"):] {
		at := bytes.Index(rest, []byte("asm"))
		if at < 0 {
			return all.String()
		}
		rest = rest[at:]
		match := assemblyStatement.FindSubmatch(rest)
		if match == nil {
			continue
		}
		for _, literal := range literalOrMarker.FindAllString(string(match[1]), -1) {
			if text, err := strconv.Unquote(literal); err == nil {
				all.WriteString(text)
			} else if literal[0] != '\n' {
				all.WriteString(literal)
			}
		}
		// The name of a function may end in asm.
		if isKeyword := !endsInName(bytes.TrimSuffix(p[:len(p)-len(rest)], []byte("__"))); isKeyword && !bytes.ContainsAny(match[2], ":)") {
			all.WriteString(`\`)
		}
		all.WriteString("\n")
	}
}

var nameEnd = regexp.MustCompile(`\w$`)

func endsInName(text []byte) bool { return nameEnd.Match(text[max(0, len(text)-1):]) }
