package probe

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/version"
)

// candidate is a folder that may hold ROCm, and why it is tried.
type candidate struct{ folder, source string }

// discover takes the first candidate that holds HIP, and names the other installs.
func (p *prober) discover() {
	var tried, others, hipFiles []string
	for _, c := range p.candidates() {
		if !p.Found() && !slices.Contains(tried, c.folder) {
			tried = append(tried, c.folder)
		}
		if !p.host.IsDir(c.folder) {
			continue
		}
		prefixes := p.expand(c.folder)
		file := p.hipFile(prefixes)
		if file == "" || slices.Contains(hipFiles, p.host.Real(file)) {
			continue
		}
		hipFiles = append(hipFiles, p.host.Real(file))
		if p.Found() {
			others = append(others, c.folder)
		} else {
			p.chosen = []string{c.folder}
			p.adopt(prefixes, c.source)
		}
	}
	choose := p.settings.How(variables.ROCmPath, "DIR")
	switch notFound := "No ROCm was found. Tried: " + strings.Join(tried, ", ") + "."; {
	case others != nil:
		p.Diagnostics.Add(diag.OtherInstalls,
			fmt.Sprintf("%s was taken, as the first in the search order (%s). ROCm is also in %s.", p.Prefixes[0], p.PrefixSource, strings.Join(others, ", ")),
			"To take another, set "+choose+".")
	case p.Found():
	case p.settings.Required:
		p.Diagnostics.Add(diag.ROCmNotFound, notFound,
			"Install ROCm, or name its root with "+choose+". To build without it, set "+p.settings.How(variables.Need, "0")+".")
	default:
		p.Diagnostics.Add(diag.ROCmOff, notFound+" ROCm is off.", "Install ROCm, or name its root with "+choose+".")
	}
	// A broken install that comes earlier in the order may be the one that was meant.
	p.reportUnreadable(tried)
}

func (p *prober) candidates() []candidate {
	var all []candidate
	for _, variable := range variables.Environments {
		if folder := p.host.Getenv(variable); filepath.IsAbs(folder) && host.Within(folder, p.host.Rooted("/")) {
			all = append(all, candidate{filepath.Clean(folder), variable})
		}
	}
	for _, folder := range p.host.SearchPath(variables.Path) {
		for _, program := range p.files([]string{folder}, catalog.TelltalePrograms...) {
			if root := p.rootOf(program); root != "" {
				all = append(all, candidate{root, program + " on PATH"})
				break
			}
		}
	}
	all = append(all, candidate{p.host.Rooted("/opt/rocm"), "the default place"})
	for _, folder := range p.versionedRoots() {
		all = append(all, candidate{folder, "the newest version in /opt"})
	}
	return append(all, candidate{p.host.Rooted("/usr/local"), "a system prefix"}, candidate{p.host.Rooted("/usr"), "a system prefix"})
}

// rootOf returns the install that a program belongs to. /usr/bin/hipcc may be a link into /opt.
func (p *prober) rootOf(program string) string {
	bin := filepath.Dir(p.host.Real(program))
	for _, place := range slices.Concat([]string{"bin"}, catalog.Places.LLVM) {
		root, matches := strings.CutSuffix(bin, "/"+place)
		if !matches || root == "" || !p.holdsHIP(p.expand(root)) {
			continue
		}
		// Under the name on PATH, a repointed /opt/rocm is followed.
		if named := filepath.Dir(filepath.Dir(program)); p.host.Real(named) == root {
			return named
		}
		return root
	}
	return ""
}

// versionedRoots returns /opt/rocm-* and /opt/rocm/core-*, newest first.
func (p *prober) versionedRoots() []string {
	versions := map[string]version.Version{}
	var roots []string
	for _, pattern := range []string{"/opt/rocm-", "/opt/rocm/core-"} {
		parent, stem := filepath.Split(pattern)
		for _, name := range p.host.List(p.host.Rooted(parent)) {
			suffix, matches := strings.CutPrefix(name, stem)
			if v, parts := version.Parse(suffix); matches && parts > 0 {
				root := filepath.Join(p.host.Rooted(parent), name)
				roots, versions[root] = append(roots, root), v
			}
		}
	}
	slices.SortStableFunc(roots, func(a, b string) int { return versions[b].Compare(versions[a]) })
	return roots
}
