package probe

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/diag"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/host"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/facts/variables"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/finding/settings"
)

const maxPrefixes = 1000

var hipRow, _ = catalog.Find(catalog.HIP)

func (p *prober) choosePrefixes() {
	switch s := p.settings; {
	case s.Archive != nil:
		p.useArchive(*s.Archive)
	case s.Prefixes != nil:
		p.useGiven(s.Prefixes)
	case p.host.Getenv(variables.HIPPath) != "":
		p.useGiven([]settings.Value{{Text: s.Path(p.host.Getenv(variables.HIPPath)), Source: variables.HIPPath, Variable: true}})
	default:
		p.discover()
	}
}

// useArchive reads the note that the repository rule leaves beside what it unpacked.
func (p *prober) useArchive(pin settings.Archive) {
	if p.Diagnostics.Failed() {
		return
	}
	if !p.settings.InBazel() {
		p.Diagnostics.Add(diag.SettingInvalid, pin.Source+" names an archive, which only Bazel fetches.",
			"Run this as `bazel run @rules_rocm//rocm:configure`, or unpack the archive and pass --rocm-path.")
		return
	}
	repository := p.settings.Module.ArchiveRepository
	var unpacked settings.Archive
	note, _ := p.host.Read(filepath.Join(repository, "archive.json"))
	if json.Unmarshal([]byte(note), &unpacked) != nil || !reflect.DeepEqual(unpacked, pin) {
		p.Diagnostics.Add(diag.ArchiveNotFetched, "Bazel has not unpacked the archive of "+pin.Source+".",
			"Run `bazel build @local_config_rocm//rocm:rocm_config` with the same options first.")
		return
	}
	p.ArchiveRoot = filepath.Join(repository, "root")
	if prefixes := p.expand(p.ArchiveRoot); p.holdsHIP(prefixes) {
		p.adopt(prefixes, pin.Source)
		return
	}
	p.Diagnostics.Add(diag.SettingInvalid,
		fmt.Sprintf("The archive of %s holds no HIP. Its top has: %s.", pin.Source, strings.Join(p.host.List(p.ArchiveRoot), " ")),
		"Pin an archive with include/hip and lib/libamdhip64.so. If they lie in a folder, name it in strip_prefix, or link to them with "+
			p.settings.How("ROCM_DISTRO_LINKS", "TARGET:LINK")+".")
}

func (p *prober) useGiven(given []settings.Value) {
	if len(given) > maxPrefixes {
		p.Diagnostics.Add(diag.SettingInvalid, fmt.Sprintf("%d prefixes are given, and the limit is %d.", len(given), maxPrefixes), "List only ROCm's packages.")
		return
	}
	var prefixes, folders, sources []string
	valid := true
	for _, v := range given {
		if !p.host.IsDir(v.Text) || !p.host.CanEnter(v.Text) {
			p.rejectSetting(v, variables.ROCmPath, p.notAFolder(v.Text), "the root of a ROCm install")
			valid = false
			continue
		}
		prefixes, folders = append(prefixes, p.expand(v.Text)...), append(folders, v.Text)
		if !slices.Contains(sources, v.Source) {
			sources = append(sources, v.Source)
		}
	}
	switch {
	case !valid:
	case p.holdsHIP(prefixes):
		p.chosen = folders
		p.adopt(prefixes, strings.Join(sources, " and "))
	default:
		p.rejectSetting(given[0], variables.ROCmPath, "holds no HIP. Tried below it: "+strings.Join(hipPlaces(), ", "), "the root of a ROCm install")
		p.reportUnreadable(prefixes)
	}
}

func (p *prober) notAFolder(path string) string {
	for at := path; at != filepath.Dir(at); at = filepath.Dir(at) {
		if problem := p.host.Problems()[at]; problem != nil && at == path {
			return "cannot be read: " + problem.Error()
		} else if problem != nil {
			return fmt.Sprintf("cannot be reached through %s: %v", at, problem)
		}
	}
	if p.host.Exists(path) {
		return "is not a folder"
	}
	return "does not exist"
}

func (p *prober) rejectSetting(v settings.Value, variable, fault, wanted string) {
	p.Diagnostics.Add(diag.SettingInvalid, fmt.Sprintf("%s names %s, which %s.", v.Source, v.Text, fault),
		p.settings.HowToChange(v, variable, "DIR")+", where DIR is "+wanted+", or leave it empty.")
}

func hipPlaces() []string {
	var tried []string
	for _, place := range places(catalog.Places.Headers, hipRow) {
		tried = append(tried, filepath.Join(place, filepath.Base(hipRow.Header)))
	}
	for _, place := range places(catalog.Places.Libraries, hipRow) {
		tried = append(tried, filepath.Join(place, "lib"+hipRow.Library+".so[.N]"))
	}
	return tried
}

// owns reports whether path lies in one of the install's prefixes.
func (p *prober) owns(path string) bool {
	resolved := p.host.Real(path)
	isLocal := host.Within(resolved, p.host.Rooted("/usr/local"))
	return slices.ContainsFunc(p.Prefixes, func(prefix string) bool {
		// /usr/local is no part of an install in /usr.
		return host.Within(resolved, p.host.Real(prefix)) && (!isLocal || prefix != p.host.Rooted("/usr"))
	})
}

func (p *prober) holdsHIP(prefixes []string) bool { return p.hipFile(prefixes) != "" }

// hipFile returns HIP's version header, or else its library. The file tells installs apart.
func (p *prober) hipFile(prefixes []string) string {
	for _, prefix := range prefixes {
		if folder := p.findHeaders(prefix, hipRow); folder != "" {
			return filepath.Join(folder, filepath.Base(hipRow.Header))
		}
	}
	for _, prefix := range prefixes {
		if lib := p.findLibrary(prefix, hipRow); lib != nil {
			return lib.path
		}
	}
	return ""
}

// expand returns the prefixes that a folder stands for.
func (p *prober) expand(folder string) []string {
	self, parent := []string{folder}, filepath.Dir(folder)
	switch name := filepath.Base(folder); {
	case strings.HasPrefix(name, wheelPrefix):
		return append(p.wheels(parent), folder)
	case name == "hip" && p.host.IsDir(filepath.Join(parent, ".info")) && p.holdsHIP([]string{parent}):
		// ROCm 5 wanted HIP_PATH=/opt/rocm/hip.
		return []string{parent}
	case p.holdsHIP(self):
		// Beside core-X.Y, /opt/rocm holds links to its folders, but not to .info and .kpack.
		root := filepath.Dir(p.host.Real(filepath.Join(folder, "lib")))
		if root != p.host.Real(folder) && p.host.IsDir(filepath.Join(root, ".info")) {
			return []string{root}
		}
		return self
	}
	sites := p.dirs(self, catalog.Places.SitePackages...)
	if p.host.IsDir(filepath.Join(folder, wheelPrefix+"core")) {
		sites = self
	}
	for _, site := range sites {
		if wheels := p.wheels(site); wheels != nil {
			return wheels
		}
	}
	return self
}

const wheelPrefix = "_rocm_sdk_"

// wheels returns the rocm-sdk folders of a site-packages. The development tree, which is whole, is first.
func (p *prober) wheels(site string) []string {
	var found []string
	names := p.host.List(site)
	for _, part := range []string{"devel", "core", "libraries"} {
		for _, name := range names {
			if strings.HasPrefix(name, wheelPrefix+part) {
				found = append(found, p.dirs([]string{site}, name)...)
			}
		}
	}
	return found
}

// adopt takes prefixes as the install, and with them the prefixes that they name themselves.
func (p *prober) adopt(prefixes []string, source string) {
	p.PrefixSource = source
	seen := map[string]bool{}
	add := func(prefix string) {
		if resolved := p.host.Real(prefix); !seen[resolved] && len(p.Prefixes) < maxPrefixes {
			seen[resolved] = true
			p.Prefixes = append(p.Prefixes, prefix)
		}
	}
	for _, prefix := range prefixes {
		add(prefix)
	}
	for i := 0; i < len(p.Prefixes) && p.ArchiveRoot == ""; i++ {
		for _, named := range append(p.spackDependencies(p.Prefixes[i]), p.runPathPrefixes(p.Prefixes[i])...) {
			// A prefix with a HIP of its own is another install: many libraries name /opt/rocm/lib.
			if !seen[p.host.Real(named)] && !p.holdsHIP([]string{named}) {
				add(named)
			}
		}
	}
}

// runPathPrefixes returns the prefixes with a part of ROCm that the libraries of prefix have run paths into.
func (p *prober) runPathPrefixes(prefix string) []string {
	var named, tried []string
	for _, row := range catalog.Components {
		lib := p.findLibrary(prefix, row)
		if lib == nil {
			continue
		}
		for _, dir := range lib.searchDirs {
			other := filepath.Dir(dir)
			if other == prefix || slices.Contains(tried, dir) || p.isLoaderDir(dir) || !p.host.IsDir(dir) {
				continue
			}
			tried = append(tried, dir)
			if slices.ContainsFunc(catalog.Components, func(c catalog.Component) bool { return p.findLibrary(other, c) != nil }) {
				named = append(named, other)
			}
		}
	}
	return named
}
