package manual

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"go.starlark.net/starlark"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/bzl"
)

var markup = regexp.MustCompile(`\]\([^)]*\)|[\[` + "`]")

// says reports whether a cell of the reference holds the first sentence of a doc string, links and backquotes aside.
func says(cell, doc string) bool {
	sentence, _, _ := strings.Cut(strings.Join(strings.Fields(doc), " ")+" ", ". ")
	return sentence != "" && strings.Contains(markup.ReplaceAllString(cell, ""), markup.ReplaceAllString(sentence, ""))
}

func docOf(symbol starlark.Value) string {
	switch symbol := symbol.(type) {
	case *starlark.Function:
		return symbol.Doc()
	case *bzl.Term:
		return symbol.Text("doc")
	}
	return ""
}

func exported(t *testing.T, loader *bzl.Loader, file string) starlark.StringDict {
	symbols := maps.Clone(harness.LoadStarlark(t, loader, file))
	maps.DeleteFunc(symbols, func(name string, _ starlark.Value) bool { return name[0] == '_' })
	return symbols
}

func TestEveryPublicNameHasADoc(t *testing.T) {
	loader := bzl.NewLoader(harness.Checkout)
	var visit func(name string, symbol starlark.Value)
	visit = func(name string, symbol starlark.Value) {
		doc := docOf(symbol)
		if doc == "" {
			t.Errorf("%s has no doc", name)
		}
		if function, is := symbol.(*starlark.Function); is {
			for i := range function.NumParams() {
				if parameter, _ := function.Param(i); !strings.Contains(doc, parameter+": ") {
					t.Errorf("the doc of %s says nothing of %s", name, parameter)
				}
			}
			if rule := loader.RuleOf(symbol); rule != nil {
				visit(name, rule)
			}
		} else if term, is := symbol.(*bzl.Term); is {
			for _, keyword := range []string{"attrs", "tag_classes"} {
				for part, term := range term.Terms(keyword) {
					visit(name+"."+part, term)
				}
			}
		}
	}
	for _, file := range []string{"rocm/defs.bzl", "rocm/extensions.bzl", "rocm/toolchain.bzl", "third_party/gpus/rocm_configure.bzl", "rocm/private/providers.bzl"} {
		for name, symbol := range exported(t, loader, file) {
			visit(name, symbol)
		}
	}
}

func TestReferenceSaysWhatTheDocsSay(t *testing.T) {
	loader, reference := bzl.NewLoader(harness.Checkout), harness.Page(t, "docs/reference.md")
	symbols := exported(t, loader, "rocm/defs.bzl")

	t.Run("rules", func(t *testing.T) {
		rows := harness.Table(t, reference, "| Name | Is |")
		check.Equal(t, "the names", harness.SortedKeys(rows), symbols.Keys())
		for name, cells := range rows {
			if doc := docOf(symbols[name]); !says(cells[0], doc) {
				t.Errorf("the row of %s lacks the first sentence of %q", name, doc)
			}
		}
	})
	t.Run("the toolchain", func(t *testing.T) {
		page, symbols := harness.Page(t, "docs/toolchain.md"), exported(t, loader, "rocm/toolchain.bzl")
		check.Equal(t, "the names", harness.SortedKeys(harness.Table(t, page, "| Name | Is |")), symbols.Keys())
		var fields []string
		for _, key := range symbols["RocmToolchainInfo"].(*bzl.Term).Kwargs["fields"].(*starlark.Dict).Keys() {
			fields = append(fields, string(key.(starlark.String)))
		}
		check.Equal(t, "the fields", harness.SortedKeys(harness.Table(t, page, "| Field | Holds |")), fields)
		variables := harness.Matches(regexp.MustCompile(`(?m)^ {12}"([A-Z_]+)": `), harness.Page(t, "rocm/private/current_toolchain.bzl"))
		check.Equal(t, "the make variables", harness.SortedKeys(harness.Table(t, page, "| Make variable | Holds |")), variables)
	})
}
