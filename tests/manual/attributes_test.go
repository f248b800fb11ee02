package manual

import (
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rules-rocm/rules_rocm/tests/harness"
	"github.com/rules-rocm/rules_rocm/tests/harness/check"
	"github.com/rules-rocm/rules_rocm/tools/bzl"
)

var update = flag.Bool("update", false, "write the manual's tables of attributes")

// asInCpp are the attributes whose doc says nothing that a user of the C++ rules does not know.
var asInCpp = strings.Fields(`additional_compiler_inputs additional_linker_inputs alwayslink conlyopts data defines dynamic_deps env_inherit hdrs
	implementation_deps include_prefix includes link_extra_lib linkopts linkshared local_defines malloc stamp strip_include_prefix textual_hdrs win_def_file`)

func cellOf(attribute *bzl.Term) string {
	return strings.TrimSuffix(strings.Join(strings.Fields(attribute.Text("doc")), " "), ".")
}

func rowsOf(attributes map[string]*bzl.Term) (rows []string) {
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		rows = append(rows, "| `"+name+"` | "+cellOf(attributes[name])+" |")
	}
	return rows
}

// sharedRows has one row for the attributes that the same rules have, with the same meaning.
func sharedRows(attributesOf func(rule string) map[string]*bzl.Term) (rows []string) {
	type attribute struct{ name, meaning string }
	rules, kinds := map[attribute][]string{}, []string{"library", "binary", "test", "code_object"}
	for _, kind := range kinds {
		for name, term := range attributesOf("hip_" + kind) {
			one := attribute{name, cellOf(term)}
			if slices.Contains(asInCpp, name) {
				one.meaning = "As in the C++ rules"
			}
			rules[one] = append(rules[one], kind)
		}
	}
	names := map[string][]string{}
	for one, having := range rules {
		if len(having) == len(kinds) {
			having = []string{"all"}
		}
		rest := " | " + strings.Join(having, ", ") + " | " + one.meaning + " |"
		names[rest] = append(names[rest], "`"+one.name+"`")
	}
	var plain []string
	for rest, having := range names {
		if row := "| " + strings.Join(slices.Sorted(slices.Values(having)), ", ") + rest; strings.Contains(rest, "As in the C++ rules") {
			plain = append(plain, row)
		} else {
			rows = append(rows, row)
		}
	}
	slices.Sort(rows)
	slices.Sort(plain)
	return append(rows, plain...)
}

func TestTablesOfAttributes(t *testing.T) {
	loader := bzl.NewLoader(harness.Checkout)
	rules, tags := exported(t, loader, "rocm/defs.bzl"), exported(t, loader, "rocm/extensions.bzl")["rocm"].(*bzl.Term).Terms("tag_classes")
	attributesOf := func(rule string) map[string]*bzl.Term { return loader.RuleOf(rules[rule]).Terms("attrs") }
	for _, table := range []struct {
		page, heading string
		rows          []string
	}{
		{"docs/reference.md", "| Attribute | Rules | Meaning |\n|---|---|---|\n", sharedRows(attributesOf)},
		{"docs/reference.md", "| Attribute of `configure` | Meaning |\n|---|---|\n", rowsOf(tags["configure"].Terms("attrs"))},
		{"docs/reference.md", "| Attribute of `component` | Meaning |\n|---|---|\n", rowsOf(tags["component"].Terms("attrs"))},
		{"docs/kernels.md", "| Attribute | Meaning |\n|---|---|\n", rowsOf(attributesOf("hip_resource_test"))},
	} {
		before, rest, found := strings.Cut(harness.Page(t, table.page), table.heading)
		check.Equal(t, table.page+" has the table "+table.heading, found, true)
		old, after, _ := strings.Cut(rest, "\n\n")
		if *update {
			harness.WriteFile(t, filepath.Join(harness.Checkout, table.page), before+table.heading+strings.Join(table.rows, "\n")+"\n\n"+after)
		} else {
			check.Equal(t, "the table in "+table.page+", which `go generate ./rocm_configure` writes", strings.Split(old, "\n"), table.rows)
		}
	}
}
