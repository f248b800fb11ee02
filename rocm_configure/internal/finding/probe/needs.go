package probe

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/variables"
)

// dependency is a SONAME, the file chosen for it, and the SONAMEs that this file needs or loads.
type dependency struct {
	*library
	system bool
	needs  []string
}

// needGraph resolves each SONAME once, as one process would.
type needGraph struct {
	*prober
	// installDirs come before a library's own run paths, as a program's rpaths do.
	installDirs []string
	// nodes holds nil for a SONAME that was not found.
	nodes map[string]*dependency
}

func (p *prober) newNeedGraph() *needGraph {
	g := &needGraph{prober: p, nodes: map[string]*dependency{}}
	shared := slices.DeleteFunc(slices.Clone(catalog.Places.Libraries), func(place string) bool { return strings.Contains(place, "{dir}") })
	g.installDirs = slices.DeleteFunc(p.dirs(p.Prefixes, append(shared, catalog.Places.Bundled...)...), p.isLoaderDir)
	return g
}

// add takes lib as the file for soname. Its needs are resolved by closure.
func (g *needGraph) add(soname string, lib *library, system bool) {
	g.nodes[soname] = &dependency{library: lib, system: system || g.isLoaderDir(filepath.Dir(lib.path))}
}

// closure returns all that soname needs, nearest first. It passes only through those that follow accepts.
func (g *needGraph) closure(soname string, follow func(string, *dependency) bool) []string {
	order := []string{soname}
	for i := 0; i < len(order); i++ {
		node := g.nodes[order[i]]
		if node == nil {
			continue
		}
		if node.needs == nil {
			g.resolveNeeds(node)
		}
		for _, need := range node.needs {
			if !slices.Contains(order, need) && follow(need, g.nodes[need]) {
				order = append(order, need)
			}
		}
	}
	return order[1:]
}

func (g *needGraph) resolveNeeds(node *dependency) {
	node.needs = []string{}
	for _, soname := range node.Needed {
		if catalog.IsCLibrary(soname) {
			continue
		}
		if _, known := g.nodes[soname]; !known {
			g.resolve(soname, node.library)
		}
		if need := g.nodes[soname]; !catalog.IsCompilerRuntime(soname) || need != nil && !need.system {
			node.needs = append(node.needs, soname)
		}
	}
	row, _ := rowOf(node.Soname)
	for _, name := range row.Loads {
		if lib := g.findLoaded(name); lib != nil {
			if g.nodes[lib.Soname] == nil {
				g.add(lib.Soname, lib, false)
			}
			node.needs = append(node.needs, lib.Soname)
		}
	}
}

func (g *needGraph) findLoaded(name string) *library {
	row, known := rowOf("lib" + name + ".so")
	if !known {
		row = catalog.Component{Library: name, Header: hipRow.Header}
	}
	for _, prefix := range g.Prefixes {
		if lib := g.findLibrary(prefix, row); lib != nil {
			return lib
		}
	}
	return nil
}

func (g *needGraph) resolve(soname string, by *library) {
	g.nodes[soname] = nil
	if !plainName.MatchString(soname) {
		return
	}
	own := slices.Concat(g.installDirs, by.searchDirs)
	if g.ArchiveRoot != "" {
		own = slices.DeleteFunc(own, func(dir string) bool { return !g.inArchive(dir) && g.inArchive(by.path) })
	}
	for i, folder := range slices.Concat(own, g.systemDirs()) {
		if !g.host.Guess(folder, soname) {
			continue
		}
		if lib := g.readLibrary(filepath.Join(folder, soname)); lib != nil {
			g.add(soname, lib, i >= len(own))
			return
		}
	}
}

// rowOf returns the component whose library has this SONAME.
func rowOf(soname string) (catalog.Component, bool) {
	stem, _, _ := strings.Cut(strings.TrimPrefix(soname, "lib"), ".so")
	i := slices.IndexFunc(catalog.Components, func(c catalog.Component) bool { return c.Library == stem && stem != "" })
	if i < 0 {
		return catalog.Component{}, false
	}
	return catalog.Components[i], true
}

// findNeeds fills in what each component needs, the libraries themselves, and the rpaths that reach them.
func (p *prober) findNeeds() {
	g := p.newNeedGraph()
	for _, c := range p.Components {
		if c.Soname != "" {
			g.add(c.Soname, p.libraries[c.Path], false)
		}
	}
	for i := range p.Components {
		c := &p.Components[i]
		if c.Soname != "" {
			g.recordNeeds(c)
		}
		p.checkIncludes(c)
	}
	p.chooseRpaths(g.installDirs)
}

func (g *needGraph) recordNeeds(c *install.Component) {
	g.recordLibrary(c.Soname)
	for _, soname := range g.closure(c.Soname, func(string, *dependency) bool { return true }) {
		row, isROCm := rowOf(soname)
		node := g.nodes[soname]
		switch {
		case node != nil:
			c.Needs = append(c.Needs, soname)
			g.recordLibrary(soname)
			if isROCm && g.Component(row.Name).Soname != soname && !g.owns(node.path) {
				g.Diagnostics.Add(diag.NeedFromSystem, fmt.Sprintf("This install lacks %s, so programs will load %s.", soname, node.path),
					"Install it with the rest, or add its prefix with "+g.settings.How(variables.MultiplePaths, "DIR:DIR")+".")
			}
		case isROCm || g.ArchiveRoot == "":
			cause := fmt.Sprintf("%s needs %s, which is not in %s, in its run paths or on the system.", c.Name, soname, g.where())
			fix := "Install the package with " + soname + ", or add its prefix with " + g.settings.How(variables.MultiplePaths, "DIR:DIR") + "."
			g.Diagnostics.Add(diag.NeedUnresolved, cause, fix)
			if c.Problem == "" {
				c.Problem = cause + "\n" + fix
			}
		}
	}
}

func (g *needGraph) recordLibrary(soname string) {
	if _, known := g.Libraries[soname]; !known {
		node := g.nodes[soname]
		g.Libraries[soname] = install.Library{Path: g.host.Reach(node.path), System: node.system, Data: g.findData(node.library)}
		if !node.system {
			g.loadedFrom[soname] = filepath.Dir(node.path)
		}
	}
}

// checkIncludes passes on the problem of HIP, without whose headers no other library's compile.
// The other included components differ between releases, so their absence proves nothing.
func (p *prober) checkIncludes(c *install.Component) {
	if hip := p.Component(catalog.HIP); c.Problem == "" && slices.Contains(c.Includes, catalog.HIP) && !hip.Usable() {
		c.Problem = c.Name + " builds on HIP. " + hip.Problem
	}
}

// chooseRpaths lists each folder that a library was taken from, in the order of the prefixes.
func (p *prober) chooseRpaths(installDirs []string) {
	used := slices.Sorted(maps.Values(p.loadedFrom))
	p.Rpaths = []string{}
	for _, folder := range slices.Concat(installDirs, used) {
		if _, isUsed := slices.BinarySearch(used, folder); isUsed && !slices.Contains(p.Rpaths, folder) {
			p.Rpaths = append(p.Rpaths, folder)
		}
	}
	for _, c := range p.Components {
		i := slices.IndexFunc(p.Rpaths, func(folder string) bool { return c.Soname != "" && p.host.Guess(folder, c.Soname) })
		if i < 0 {
			continue
		}
		if first := filepath.Join(p.Rpaths[i], c.Soname); p.host.Real(first) != p.host.Real(c.Path) {
			p.Diagnostics.Add(diag.LibraryShadowed, fmt.Sprintf("Programs will link with %s, but load %s.", c.Path, first),
				"Remove one of the two, or reorder the prefixes.")
		}
	}
}
