// Package bzl runs the checkout's Starlark without Bazel, for quick tests. Plain functions really run.
// All that Bazel or another module would supply is a Term, which only records how it is used.
package bzl

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"
)

// Loader loads each file of a checkout once.
type Loader struct {
	checkout string
	loaded   map[string]starlark.StringDict
	// Calls has each call of a Term so far, such as those that declare targets.
	Calls []*Term
}

// NewLoader returns a Loader for the checkout in this directory.
func NewLoader(checkout string) *Loader {
	return &Loader{checkout: checkout, loaded: map[string]starlark.StringDict{}}
}

// Load returns all globals of a .bzl or BUILD file, which is named by its path in the checkout.
func (l *Loader) Load(name string) (starlark.StringDict, error) {
	if globals, known := l.loaded[name]; known {
		return globals, nil
	}
	content, err := os.ReadFile(filepath.Join(l.checkout, name))
	if err != nil {
		return nil, err
	}
	predeclared := starlark.StringDict{"struct": starlark.NewBuiltin("struct", starlarkstruct.Make)}
	file, program, err := starlark.SourceProgramOptions(&syntax.FileOptions{}, name, content, func(global string) bool {
		if !predeclared.Has(global) && !starlark.Universe.Has(global) {
			predeclared[global] = &Term{name: global, loader: l}
		}
		return predeclared.Has(global)
	})
	if err != nil {
		return nil, err
	}
	thread := &starlark.Thread{Load: func(_ *starlark.Thread, label string) (starlark.StringDict, error) { return l.follow(file, label) }}
	globals, err := program.Init(thread, predeclared)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	l.loaded[name] = globals
	return globals, nil
}

// follow serves one of the load statements of a file.
func (l *Loader) follow(from *syntax.File, label string) (starlark.StringDict, error) {
	if rest, ours := strings.CutPrefix(strings.TrimPrefix(label, "@rules_rocm"), "//"); ours {
		return l.Load(strings.Replace(rest, ":", "/", 1))
	}
	if name, beside := strings.CutPrefix(label, ":"); beside {
		pkg := path.Dir(from.Path)
		for _, err := os.Stat(filepath.Join(l.checkout, pkg, "BUILD.bazel")); err != nil; _, err = os.Stat(filepath.Join(l.checkout, pkg, "BUILD.bazel")) {
			pkg = path.Dir(pkg)
		}
		return l.Load(path.Join(pkg, name))
	}
	terms := starlark.StringDict{}
	for _, statement := range from.Stmts {
		if load, is := statement.(*syntax.LoadStmt); is && load.ModuleName() == label {
			for _, symbol := range load.From {
				terms[symbol.Name] = &Term{name: symbol.Name, loader: l}
			}
		}
	}
	return terms, nil
}

// Call calls a function of a file, a private one too.
func (l *Loader) Call(name, function string, args ...starlark.Value) (starlark.Value, error) {
	globals, err := l.Load(name)
	if err != nil {
		return nil, err
	}
	if !globals.Has(function) {
		return nil, fmt.Errorf("%s has no %s", name, function)
	}
	return starlark.Call(new(starlark.Thread), globals[function], args, nil)
}

// RuleOf returns the rule that a symbol is, or that it declares as a macro with only a name. It is nil for all else.
func (l *Loader) RuleOf(symbol starlark.Value) *Term {
	if term, is := symbol.(*Term); is && term.IsCallOf("rule") {
		return term
	}
	before := len(l.Calls)
	if _, err := starlark.Call(new(starlark.Thread), symbol, nil, []starlark.Tuple{{starlark.String("name"), starlark.String("x")}}); err != nil {
		return nil
	}
	for _, call := range l.Calls[before:] {
		if call.Callee.IsCallOf("rule") && call.Text("name") == "x" {
			return call.Callee
		}
	}
	return nil
}
