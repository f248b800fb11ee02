package stored

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install/format"
)

// directory is the parsed files of a stored directory.
type directory struct {
	host     *host.Host
	dir      string
	manifest format.Manifest
	// constants are those of its .bzl files, and targets those of the package //rocm.
	constants map[string]build.Expr
	targets   map[string]*build.Rule
}

func open(h *host.Host, dir string) (*directory, error) {
	content, _ := h.Read(filepath.Join(dir, format.ManifestName))
	manifest, err := format.ParseManifest(content)
	if err != nil {
		return nil, err
	}
	f := &directory{h, dir, manifest, map[string]build.Expr{}, map[string]*build.Rule{}}
	for _, name := range []string{format.ConfigFile, format.XLAFile, format.BuildFile} {
		content, found := h.Read(filepath.Join(dir, name))
		if !found {
			return nil, fmt.Errorf("its %s is missing or cannot be read", name)
		}
		file, err := build.Parse(name, []byte(strings.TrimPrefix(content, "\ufeff")))
		if err != nil {
			return nil, fmt.Errorf("one of its files is damaged (%w)", err)
		}
		for _, statement := range file.Stmt {
			if assignment, is := statement.(*build.AssignExpr); is {
				f.constants[build.FormatString(assignment.LHS)] = assignment.RHS
			}
		}
		for _, target := range file.Rules("") {
			f.targets[target.ExplicitName()] = target
		}
	}
	if _, configured := manifest.Versions["rocm"]; configured != (f.text("ROCM_PATH") != "") || configured && f.attribute("_environment", "prefixes") == nil {
		return nil, fmt.Errorf("its %s does not agree with its other files", format.ManifestName)
	}
	return f, nil
}

func (f *directory) missing() []string {
	return slices.DeleteFunc(slices.Clone(f.manifest.Files), func(name string) bool { return f.host.Exists(filepath.Join(f.dir, name)) })
}

// path returns the place of a file of the package //rocm.
func (f *directory) path(name string) string { return filepath.Join(f.dir, format.Package, name) }

// link returns what a link of the package leads to, or "".
func (f *directory) link(name string) string {
	if !slices.Contains(f.manifest.Files, format.Package+name) {
		return ""
	}
	return f.host.Link(f.path(name))
}

// origin is link for a name that may also lie behind a link.
func (f *directory) origin(name string) string {
	for at := name; at != "."; at = filepath.Dir(at) {
		if target := f.link(at); target != "" {
			return target + name[len(at):]
		}
	}
	return ""
}

// links returns what each link right inside a directory of the package leads to.
func (f *directory) links(dir string) map[string]string {
	links := map[string]string{}
	for _, file := range f.manifest.Files {
		if name, inside := strings.CutPrefix(file, format.Package+dir+"/"); inside && !strings.Contains(name, "/") {
			links[name] = f.link(dir + "/" + name)
		}
	}
	return links
}

// attribute returns the strings in an attribute of a target, the patterns of a glob included.
func (f *directory) attribute(target, name string) (texts []string) {
	if rule := f.targets[target]; rule != nil && rule.Attr(name) != nil {
		build.Walk(rule.Attr(name), func(x build.Expr, _ []build.Expr) {
			switch x := x.(type) {
			case *build.StringExpr:
				texts = append(texts, x.Value)
			case *build.Ident:
				if text := f.text(x.Name); text != "" {
					texts = append(texts, text)
				}
			}
		})
	}
	return texts
}

// stringAttribute is attribute for one that is a single string.
func (f *directory) stringAttribute(target, name string) string {
	return strings.Join(f.attribute(target, name), "")
}

// literal returns an attribute that is a number, True or False, as it is written.
func (f *directory) literal(target, name string) string {
	if rule := f.targets[target]; rule != nil {
		return rule.AttrLiteral(name)
	}
	return ""
}

// text returns a constant that is a string. With a pinned archive, a path is the package's plus a string.
func (f *directory) text(constant string) string {
	switch x := f.constants[constant].(type) {
	case *build.StringExpr:
		return x.Value
	case *build.BinaryExpr:
		if rest, is := x.Y.(*build.StringExpr); is {
			return f.path(rest.Value)
		}
	}
	return ""
}

// dict returns a constant that maps strings to strings.
func (f *directory) dict(constant string) map[string]string {
	entries := map[string]string{}
	if dict, is := f.constants[constant].(*build.DictExpr); is {
		for _, entry := range dict.List {
			if pair := build.Strings(&build.ListExpr{List: []build.Expr{entry.Key, entry.Value}}); pair != nil {
				entries[pair[0]] = pair[1]
			}
		}
	}
	return entries
}
