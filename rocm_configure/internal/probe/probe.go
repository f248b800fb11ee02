// Package probe finds a ROCm install. It is the only code that decides what the host holds.
package probe

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/settings"
)

type prober struct {
	host     *host.Host
	settings *settings.Settings
	install.Install

	// libraries caches each ELF file by path. A file that is of no use is nil.
	libraries  map[string]*library
	located    map[libraryKey]*library
	loaderDirs []string
	// loadedFrom maps a SONAME to its folder, where that needs an rpath.
	loadedFrom map[string]string
	// spackPrefixes maps the hash of a package to its prefix.
	spackPrefixes map[string]string
	// spackStores are those whose index has been read.
	spackStores      map[string]bool
	hipVersionSource string
}

// Run probes the host. A fault is a diagnostic in the result, so that all are told at once.
func Run(h *host.Host, s *settings.Settings) *install.Install {
	p := newProber(h, s)
	p.run()
	return &p.Install
}

func newProber(h *host.Host, s *settings.Settings) *prober {
	p := &prober{
		host: h, settings: s,
		libraries: map[string]*library{}, located: map[libraryKey]*library{},
		loadedFrom: map[string]string{}, spackPrefixes: map[string]string{}, spackStores: map[string]bool{},
	}
	p.Diagnostics = slices.Clone(s.Diagnostics)
	p.Files, p.XLAVariables, p.Libraries = map[string]string{}, map[string]string{}, map[string]install.Library{}
	return p
}

func (p *prober) run() {
	for _, name := range settings.XLAVariables {
		if value := p.host.Getenv(name); value != "" {
			p.XLAVariables[name] = value
		}
	}
	if p.settings.Off {
		p.Diagnostics.Add(diag.ROCmOff, "ROCm is switched off.", "Set "+p.settings.How("TF_NEED_ROCM", "1")+" to switch it on.")
		return
	}
	p.choosePrefixes()
	if p.Found() {
		p.findComponents()
		p.findNeeds()
		p.findVersion()
		p.findPrograms()
	}
	// Without an install, a wrong setting is still worth telling along with what is already wrong.
	if p.Found() || p.Diagnostics.Failed() {
		p.findCompiler()
		p.chooseTargets()
	}
	if p.Found() {
		p.ExtraFlags = p.host.Getenv(settings.ExtraFlagsVariable)
		p.checkPaths()
		p.checkReleases()
		p.checkKernels()
		CheckRequirements(p.settings, p.Versions(), p.Components, &p.Diagnostics)
		p.reportUnreadable(append([]string{p.LLVM.BinDir, p.Bitcode.Dir}, p.Prefixes...))
	}
}

func (p *prober) findPrograms() {
	for _, name := range catalog.Programs {
		p.keepFile("bin/" + name)
	}
}

// keepFile adds the first prefix's file of this name to the link tree.
func (p *prober) keepFile(name string) {
	if paths := p.files(p.Prefixes, name); len(paths) > 0 {
		p.Files[name] = p.host.Reach(paths[0])
	}
}

// files returns those of the places below prefixes that are files, by prefix and then by place.
func (p *prober) files(prefixes []string, places ...string) []string {
	var found []string
	for _, prefix := range prefixes {
		for _, place := range places {
			if path := filepath.Join(prefix, place); p.host.IsFile(path) {
				found = append(found, path)
			}
		}
	}
	return found
}

// dirs is files for folders. It tries numbers for "{N}", highest first, so that no large folder is listed.
func (p *prober) dirs(prefixes []string, places ...string) []string {
	const lowest, highest = 8, 40
	var found []string
	add := func(path string) {
		if p.host.IsDir(path) && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	for _, prefix := range prefixes {
		for _, place := range places {
			before, after, numbered := strings.Cut(place, "{N}")
			if !numbered {
				add(filepath.Join(prefix, place))
				continue
			}
			parent, stem := filepath.Split(before)
			parent = filepath.Join(prefix, parent)
			for n := highest; n >= lowest; n-- {
				if name := stem + strconv.Itoa(n); p.host.Guess(parent, name) {
					add(filepath.Join(parent, name+after))
				}
			}
		}
	}
	return found
}

func (p *prober) reportUnreadable(folders []string) {
	problems := p.host.Problems()
	for _, path := range slices.Sorted(maps.Keys(problems)) {
		if slices.ContainsFunc(folders, func(folder string) bool { return folder != "" && host.Within(path, folder) }) {
			p.Diagnostics.Add(diag.FileUnreadable, fmt.Sprintf("%s was passed over: %v.", path, problems[path]),
				"Install its package again, or give this user access to it.")
		}
	}
}

// CheckRequirements reports each requirement that versions does not meet. components gives reasons, if known.
func CheckRequirements(s *settings.Settings, versions install.Versions, components []install.Component, found *diag.List) {
	for _, r := range s.Requirements {
		asks := fmt.Sprintf("%s requires %s", r.Source, r)
		another := "choose another install with " + s.How("ROCM_PATH", "DIR") + "."
		v, usable := versions[r.Name]
		switch {
		case !usable:
			reason := "This ROCm has no usable " + r.Name + ".\nInstall it."
			if i := slices.IndexFunc(components, func(c install.Component) bool { return c.Name == r.Name }); i >= 0 {
				reason = components[i].Problem
			}
			cause, fix, _ := strings.Cut(reason, "\n")
			found.Add(diag.RequirementUnmet, asks+". "+cause, fix+" Or "+another)
		case !v.Known() && !r.Allows(v):
			found.Add(diag.RequirementUnmet, asks+", but no file tells its version.", "Require "+r.Name+" without a version, or "+another)
		case !r.Allows(v):
			found.Add(diag.RequirementUnmet, fmt.Sprintf("%s, but this install has %s %s.", asks, r.Name, v), "Install such a version, or "+another)
		}
	}
}
