// Package probe finds a ROCm install. It is the only code that decides what the host holds.
package probe

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/install"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/settings"
)

type prober struct {
	host     *host.Host
	settings *settings.Settings
	install.Install

	// chosen are the folders that were given or discovered. One may stand for other prefixes than itself.
	chosen []string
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
	p.XLAEntry = p.settings.Module.XLAEntry
	for _, name := range variables.Names(variables.ForXLA) {
		if value := p.host.Getenv(name); value != "" {
			p.XLAVariables[name] = value
		}
	}
	if p.settings.Off {
		p.Diagnostics.Add(diag.ROCmOff, "ROCm is switched off.", "Set "+p.settings.How(variables.Need, "1")+" to switch it on.")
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
		p.ExtraFlags = p.host.Getenv(variables.ExtraFlags)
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

func (p *prober) reportUnreadable(folders []string) {
	problems := p.host.Problems()
	for _, path := range slices.Sorted(maps.Keys(problems)) {
		if slices.ContainsFunc(folders, func(folder string) bool { return folder != "" && host.Within(path, folder) }) {
			p.Diagnostics.Add(diag.FileUnreadable, fmt.Sprintf("%s was passed over: %v.", path, problems[path]),
				"Install its package again, or give this user access to it.")
		}
	}
}
