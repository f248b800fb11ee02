package catalog

import (
	"slices"
	"strings"
)

// Table is the components that a build knows: the built-in ones, and those that modules add.
type Table []Component

func (t Table) first(matches func(Component) bool) (Component, bool) {
	if i := slices.IndexFunc(t, matches); i >= 0 {
		return t[i], true
	}
	return Component{}, false
}

// Find returns the component with this name or alias.
func (t Table) Find(name string) (Component, bool) {
	return t.first(func(c Component) bool { return c.Name == name || slices.Contains(c.Aliases, name) })
}

// OfLibrary returns the first component whose library has this file name or SONAME.
func (t Table) OfLibrary(name string) (Component, bool) {
	return t.first(func(c Component) bool { return !c.Bundled && IsLibrary(name, c.Library) })
}

// IsLibrary reports whether a file name or SONAME is that of libX.so, where library is X.
func IsLibrary(name, library string) bool {
	rest, matches := strings.CutPrefix(name, "lib"+library+".so")
	return library != "" && matches && (rest == "" || rest[0] == '.')
}

// Names returns the name of every component.
func (t Table) Names() []string {
	names := make([]string, len(t))
	for i, c := range t {
		names[i] = c.Name
	}
	return names
}

// With returns the table with a user's row in place of the one of that name, or else at its end. What
// a user cannot say is kept, as long as it is about the same library or the same headers.
func (t Table) With(row Component) Table {
	t = slices.Clone(t)
	for i, known := range t {
		t[i].Aliases = slices.DeleteFunc(slices.Clone(known.Aliases), func(alias string) bool { return alias == row.Name })
	}
	i := slices.IndexFunc(t, func(c Component) bool { return c.Name == row.Name })
	if i < 0 {
		return append(t, row)
	}
	known := t[i]
	row.Aliases = known.Aliases
	if row.Library == known.Library {
		row.FirstSoname, row.Static, row.Loads, row.Rival, row.Spare = known.FirstSoname, known.Static, known.Loads, known.Rival, known.Spare
	}
	if row.HeaderDir() == known.HeaderDir() {
		row.Below, row.Extras, row.VersionHeaders, row.Macros = known.Below, known.Extras, known.VersionHeaders, known.Macros
	}
	t[i] = row
	return t
}
