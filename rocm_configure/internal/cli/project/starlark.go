package project

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// source is a MODULE.bazel that is edited by position. Printing the tree would reformat the whole file.
type source struct {
	name, mark, text string
	statements       []build.Expr
	// module is all files of the module. They share repositories, but no variable.
	module []*source
}

func parseSource(name, content string, others ...File) (*source, error) {
	s := &source{name: name}
	s.module = []*source{s}
	for _, f := range others {
		other, err := parseSource(f.Path, string(f.Content))
		if err != nil {
			return nil, err
		}
		s.module = append(s.module, other)
	}
	for _, other := range s.module {
		other.module = s.module
	}
	s.mark, s.text = cutMark(content)
	if err := s.parse(); err != nil {
		return nil, fmt.Errorf("%w; the file is left as it was, so correct that line and run this again", err)
	}
	return s, nil
}

func (s *source) parse() error {
	// buildtools knows a continued line only with LF. This moves no other byte.
	file, err := build.ParseModule(s.name, []byte(strings.ReplaceAll(s.text, "\\\r\n", " \\\n")))
	if err != nil {
		return err
	}
	s.statements = slices.DeleteFunc(file.Stmt, func(statement build.Expr) bool {
		_, isComment := statement.(*build.CommentBlock)
		return isComment || statement == nil
	})
	return nil
}

// replace puts text, whose lines end in LF, in the place of old. It makes all nodes stale.
func (s *source) replace(old span, text string) error {
	s.text = splice(s.text, old, strings.ReplaceAll(text, "\n", newlineOf(s.text)))
	if err := s.parse(); err != nil {
		return fmt.Errorf("%s is left as it was, since the edit would break it (%w); add this by hand: %s", s.name, err, strings.TrimSpace(text))
	}
	return nil
}

// appendStatement adds a paragraph to the end of the file.
func (s *source) appendStatement(statement build.Expr) error {
	gap := ""
	for text := strings.ReplaceAll(s.text, "\r", ""); text != "" && !strings.HasSuffix(text+gap, "\n\n"); {
		gap += "\n"
	}
	return s.replace(span{len(s.text), len(s.text)}, gap+format(statement)+"\n")
}

// insertAfter adds a statement on the line after the one in which the expression previous ends.
func (s *source) insertAfter(previous, statement build.Expr) error {
	offset := s.lineEnd(spanOf(previous).end)
	for _, other := range s.statements {
		// Semicolons can put the start of a longer statement on that line.
		if at := spanOf(other); at.start < offset && at.end > offset {
			offset = s.lineEnd(at.end)
		}
	}
	text := format(statement) + "\n"
	if !strings.HasSuffix(s.text[:offset], "\n") {
		text = "\n" + text
	}
	return s.replace(span{offset, offset}, text)
}

// lineEnd returns where the line after the one at offset starts.
func (s *source) lineEnd(offset int) int {
	if i := strings.IndexByte(s.text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(s.text)
}

// indentAt returns the white space that the line at offset starts with.
func (s *source) indentAt(offset int) string {
	line := s.text[strings.LastIndexByte(s.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// calls returns the statements that call a function of this name.
func (s *source) calls(function string) []*build.CallExpr {
	var calls []*build.CallExpr
	for _, statement := range s.statements {
		if call, ok := callTo(statement, function); ok {
			calls = append(calls, call)
		}
	}
	return calls
}

// freeName returns the first of name, name_ext, name_ext_ext and so on that the file does not use.
func (s *source) freeName(name string) string {
	used := map[string]bool{}
	for _, statement := range s.statements {
		build.Walk(statement, func(e build.Expr, _ []build.Expr) { used[identName(e)] = true })
	}
	for used[name] {
		name += "_ext"
	}
	return name
}

func spanOf(e build.Expr) span {
	start, end := e.Span()
	return span{start.Byte, end.Byte}
}

func callTo(e build.Expr, function string) (*build.CallExpr, bool) {
	call, ok := e.(*build.CallExpr)
	return call, ok && identName(call.X) == function
}

func identName(e build.Expr) string {
	if ident, ok := e.(*build.Ident); ok {
		return ident.Name
	}
	return ""
}

func stringValue(e build.Expr) string {
	if text, ok := e.(*build.StringExpr); ok {
		return text.Value
	}
	return ""
}

// keyword returns the value of a keyword argument, or nil.
func keyword(call *build.CallExpr, name string) build.Expr { return build.NewRule(call).Attr(name) }

// argument returns the value of an argument that may be given by position or by name, or nil.
func argument(call *build.CallExpr, position int, name string) build.Expr {
	if value := keyword(call, name); value != nil || position >= len(call.List) {
		return value
	}
	return call.List[position]
}

func format(statement build.Expr) string {
	file := &build.File{Type: build.TypeModule, Stmt: []build.Expr{statement}}
	return strings.TrimSuffix(string(build.FormatWithoutRewriting(file)), "\n")
}

func newIdent(name string) build.Expr { return &build.Ident{Name: name} }

func newString(value string) build.Expr { return &build.StringExpr{Value: value} }

func newAssignment(name string, value build.Expr) build.Expr {
	return &build.AssignExpr{LHS: newIdent(name), Op: "=", RHS: value}
}

// newCall returns a call that is printed on one line.
func newCall(function string, arguments ...build.Expr) *build.CallExpr {
	return &build.CallExpr{X: newIdent(function), List: arguments, ForceCompact: true}
}
