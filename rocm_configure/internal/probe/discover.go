package probe

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/version"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/probe/settings"
)

// candidate is a directory that may hold ROCm, and why it is tried. It is empty for a hipcc of no known install.
type candidate struct{ directory, source string }

// discover takes the first candidate that holds HIP, and names the other installs.
func discover(f *finder, s *settings.Settings, report *diag.List) site {
	var at site
	var tried, others, hipFiles []string
	choose := s.FormatEnvSetting(variables.ROCmPath, "DIR")
	for _, c := range f.candidates() {
		if c.directory == "" {
			if !at.found() {
				report.Add(diag.HipccUnknown, c.source+" belongs to no ROCm that can be read, so the search went on without it.",
					"Name the root of its install, or of the one that you want, with "+choose+".")
			}
			continue
		}
		if !at.found() && !slices.Contains(tried, c.directory) {
			tried = append(tried, c.directory)
		}
		if !f.host.IsDir(c.directory) {
			continue
		}
		prefixes := f.expand(c.directory)
		file := f.hipFile(prefixes)
		if file == "" || slices.Contains(hipFiles, f.host.Real(file)) {
			continue
		}
		hipFiles = append(hipFiles, f.host.Real(file))
		if at.found() {
			others = append(others, c.directory)
		} else {
			at = site{prefixes: f.withNamed(prefixes, true), source: c.source, chosen: []string{c.directory}}
		}
	}
	switch notFound := "No ROCm was found. Tried: " + strings.Join(tried, ", ") + "."; {
	case others != nil:
		report.Add(diag.OtherInstalls,
			fmt.Sprintf("%s was taken, as the first in the search order (%s). ROCm is also in %s.", at.prefixes[0], at.source, strings.Join(others, ", ")),
			"To take another, set "+choose+".")
	case at.found():
	case s.Required:
		report.Add(diag.ROCmNotFound, notFound,
			"Install ROCm, or name its root with "+choose+". To build without it, set "+s.FormatEnvSetting(variables.Need, "0")+".")
	default:
		report.Add(diag.ROCmOff, notFound+" ROCm is off.", "Install ROCm, or name its root with "+choose+".")
	}
	// A broken install that comes earlier in the order may be the one that was meant.
	reportUnreadable(f.host, tried, report)
	return at
}

func (f *finder) candidates() []candidate {
	var all []candidate
	for _, variable := range variables.Environments {
		if directory := f.host.Getenv(variable); filepath.IsAbs(directory) && host.Within(directory, f.host.Rooted("/")) {
			all = append(all, candidate{filepath.Clean(directory), variable})
		}
	}
	for _, directory := range f.host.SearchPath(variables.Path) {
		for _, program := range f.files([]string{directory}, catalog.TelltalePrograms...) {
			root := f.rootOf(program)
			if root != "" || filepath.Base(program) == "hipcc" {
				all = append(all, candidate{root, program + " on PATH"})
			}
			if root != "" {
				break
			}
		}
	}
	all = append(all, candidate{f.host.Rooted("/opt/rocm"), "the default place"})
	for _, directory := range f.versionedRoots() {
		all = append(all, candidate{directory, "the newest version in /opt"})
	}
	return append(all, candidate{f.host.Rooted("/usr/local"), "a system prefix"}, candidate{f.host.Rooted("/usr"), "a system prefix"})
}

// rootOf returns the install that a program belongs to. /usr/bin/hipcc may be a link into /opt.
func (f *finder) rootOf(program string) string {
	bin := filepath.Dir(f.host.Real(program))
	if python := f.interpreterOf(program); python != "" {
		return f.siteOf(filepath.Dir(bin), python)
	}
	for _, place := range slices.Concat([]string{"bin"}, catalog.Places.LLVM) {
		root, matches := strings.CutSuffix(bin, "/"+place)
		if !matches || root == "" || !f.holdsHIP(f.expand(root)) {
			continue
		}
		// Under the name on PATH, a repointed /opt/rocm is followed.
		if named := filepath.Dir(filepath.Dir(program)); f.host.Real(named) == root {
			return named
		}
		return root
	}
	return ""
}

// versionedRoots returns /opt/rocm-* and /opt/rocm/core-*, newest first.
func (f *finder) versionedRoots() []string {
	versions := map[string]version.Version{}
	var roots []string
	for _, pattern := range []string{"/opt/rocm-", "/opt/rocm/core-"} {
		parent, stem := filepath.Split(pattern)
		for _, name := range f.host.List(f.host.Rooted(parent)) {
			suffix, matches := strings.CutPrefix(name, stem)
			if v, parts := version.Parse(suffix); matches && parts > 0 {
				root := filepath.Join(f.host.Rooted(parent), name)
				roots, versions[root] = append(roots, root), v
			}
		}
	}
	slices.SortStableFunc(roots, func(a, b string) int { return versions[b].Compare(versions[a]) })
	return roots
}
