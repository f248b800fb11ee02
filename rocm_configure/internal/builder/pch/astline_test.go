package pch

import (
	"slices"
	"strings"
	"testing"
)

func TestACallLeadsToTheConstructorsOfItsSpecialisation(t *testing.T) {
	var constructors []*declaration
	for name, arguments := range map[string][]string{"int": {"", "A<int, char>"}, "long": {"", "A<long>"}, "pack": {"", packArgument}} {
		constructors = append(constructors, &declaration{name: name, memberOf: &class{arguments: arguments}})
	}
	constructors = append(constructors, &declaration{name: "elsewhere"})
	for called, want := range map[string]string{
		"n::X<0, A<int, char>>":   "elsewhere int pack",
		"Y<char>::X<1, A<long> >": "elsewhere long pack",
		"X<0, another_spelling>":  "elsewhere int long pack",
		"Y<0, A<long>>::X":        "elsewhere int long pack",
	} {
		var names []string
		for _, d := range ofSpecialisation(constructors, argumentsOf(called)) {
			names = append(names, d.name)
		}
		if slices.Sort(names); strings.Join(names, " ") != want {
			t.Errorf("%s: got %q", called, names)
		}
	}
}
