package probe

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/elffile"
)

// sonameGuesses is how many N are tried for libX.so.N, where there is no libX.so.
const sonameGuesses = 16

// library is an ELF file, or a static archive with nothing but its path.
type library struct {
	path string
	elffile.Dynamic
	searchDirs []string
}

type libraryKey struct{ prefix, name string }

// findLibrary returns a component's library below prefix, or nil.
func (p *prober) findLibrary(prefix string, row catalog.Component) *library {
	key := libraryKey{prefix, row.Library}
	lib, known := p.located[key]
	if !known && row.Library != "" {
		lib = p.searchLibrary(p.dirs([]string{prefix}, places(catalog.Places.Libraries, row)...), row)
		p.located[key] = lib
	}
	return lib
}

func (p *prober) searchLibrary(folders []string, row catalog.Component) *library {
	linkName := "lib" + row.Library + ".so"
	for _, folder := range folders {
		if lib := p.guessLibrary(folder, linkName); lib != nil {
			return lib
		}
		for n := row.FirstSoname + sonameGuesses - 1; n >= row.FirstSoname; n-- {
			if lib := p.guessLibrary(folder, linkName+"."+strconv.Itoa(n)); lib != nil {
				return lib
			}
		}
		if archive := filepath.Join(folder, "lib"+row.Library+".a"); row.Static && p.host.IsFile(archive) {
			return &library{path: archive}
		}
	}
	return nil
}

// guessLibrary returns the library under its SONAME, since that is the file that the loader opens.
func (p *prober) guessLibrary(folder, name string) *library {
	if !p.host.Guess(folder, name) {
		return nil
	}
	lib := p.readLibrary(filepath.Join(folder, name))
	if lib == nil || lib.Soname == name {
		return lib
	}
	loaded := p.readLibrary(filepath.Join(folder, lib.Soname))
	if loaded == nil {
		p.host.Reject(lib.path, fmt.Errorf("the loader wants it as %s, and there is no such file beside it", lib.Soname))
	}
	return loaded
}

// readLibrary returns nil where path is no ELF file for this machine.
func (p *prober) readLibrary(path string) *library {
	lib, known := p.libraries[path]
	if known {
		return lib
	}
	if f := p.host.Open(path); f != nil {
		defer f.Close()
		if dynamic, err := readDynamic(f); err != nil {
			p.host.Reject(path, err)
		} else {
			if dynamic.Soname == "" {
				dynamic.Soname = filepath.Base(path)
			}
			lib = &library{path, dynamic, dynamic.SearchDirs(filepath.Dir(path), p.host.Rooted)}
		}
	}
	p.libraries[path] = lib
	return lib
}

func readDynamic(f *os.File) (elffile.Dynamic, error) {
	info, err := f.Stat()
	if err != nil {
		return elffile.Dynamic{}, err
	}
	parsed, err := elffile.Parse(f, info.Size())
	if err != nil {
		return elffile.Dynamic{}, err
	}
	if err := elffile.CheckHostMachine(parsed); err != nil {
		return elffile.Dynamic{}, err
	}
	return elffile.ReadDynamic(parsed)
}

// isLoaderDir reports whether the loader searches folder with no rpath and no configuration.
func (p *prober) isLoaderDir(folder string) bool {
	return slices.ContainsFunc(catalog.LoaderDirs, func(dir string) bool { return p.host.Rooted(dir) == folder })
}

// systemDirs returns the folders where the loader looks last. A pinned archive has none: the
// machine that runs a program need not be this one.
func (p *prober) systemDirs() []string {
	if p.loaderDirs == nil && p.ArchiveRoot == "" {
		configured := p.readLoaderConfig("/etc/ld.so.conf", 0)
		p.loaderDirs = p.dirs([]string{p.host.Rooted("/")}, slices.Concat(catalog.LoaderDirs, configured)...)
	}
	return p.loaderDirs
}

func (p *prober) readLoaderConfig(path string, depth int) []string {
	const maxDepth = 2
	var folders []string
	text, _ := p.host.Read(p.host.Rooted(path))
	for line := range strings.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		switch words := strings.Fields(line); {
		case len(words) == 1 && filepath.IsAbs(words[0]):
			folders = append(folders, words[0])
		case len(words) == 2 && words[0] == "include" && depth < maxDepth:
			pattern := words[1]
			if !filepath.IsAbs(pattern) {
				pattern = filepath.Join(filepath.Dir(path), pattern)
			}
			for _, match := range p.glob(p.host.Rooted("/"), pattern) {
				folders = append(folders, p.readLoaderConfig("/"+match, depth+1)...)
			}
		}
	}
	return folders
}

// glob returns what matches pattern below root, relative to root.
func (p *prober) glob(root, pattern string) []string {
	matches := []string{""}
	for element := range strings.SplitSeq(strings.TrimPrefix(pattern, "/"), "/") {
		var next []string
		for _, match := range matches {
			names := []string{element}
			if strings.Contains(element, "*") {
				names = p.host.List(filepath.Join(root, match))
			}
			for _, name := range names {
				if ok, _ := filepath.Match(element, name); ok && p.host.Exists(filepath.Join(root, match, name)) {
					next = append(next, filepath.Join(match, name))
				}
			}
		}
		matches = next
	}
	return matches
}
