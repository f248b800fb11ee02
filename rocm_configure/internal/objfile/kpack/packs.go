package kpack

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/host"
)

// placeholder is replaced by the runtime with the GPU's target ID, and with that less its features.
const placeholder = "@GFXARCH@"

// Pack is a file that a Ref leads to.
type Pack struct {
	// Name is the search path, with the placeholder filled in.
	Name, Path string
	// target is what filled it, if there was one.
	target []gpu.Target
}

// Packs returns those that exist, for the library at this path.
func (ref *Ref) Packs(h *host.Host, library string) []Pack {
	var packs []Pack
	add := func(name string, target ...gpu.Target) {
		if path := resolve(h, library, name); h.IsFile(path) {
			packs = append(packs, Pack{name, path, target})
		}
	}
	for _, pattern := range ref.SearchPaths {
		if packs := packsOf(pattern); packs != pattern {
			add(pattern)
			pattern = packs
		}
		before, after, perGPU := strings.Cut(pattern, placeholder)
		if !perGPU {
			add(pattern)
			continue
		}
		parent, head := filepath.Split(before)
		tail, _, _ := strings.Cut(after, "/")
		for _, name := range h.List(resolve(h, library, parent)) {
			id := strings.TrimSuffix(strings.TrimPrefix(name, head), tail)
			if target, err := gpu.ParseTarget(id); err == nil && name == head+target.String()+tail {
				add(before+id+after, target)
			}
		}
	}
	return packs
}

// resolve starts from where the library really lies, as the runtime does. Where the library's own path leads
// to the same directory that is kept, so that a repointed /opt/rocm is followed.
func resolve(h *host.Host, library, name string) string {
	if filepath.IsAbs(name) {
		return h.Rooted(name)
	}
	named, resolved := filepath.Join(filepath.Dir(library), name), filepath.Join(filepath.Dir(h.Real(library)), name)
	if h.Real(named) == h.Real(resolved) {
		return named
	}
	return resolved
}

// LeadsTo reports whether a library names a pack, by their paths in one archive.
func (ref *Ref) LeadsTo(library, pack string) bool {
	return slices.ContainsFunc(ref.SearchPaths, func(pattern string) bool {
		if pattern = packsOf(pattern); !filepath.IsAbs(pattern) {
			pattern = filepath.Join("/", filepath.Dir(library), pattern)
		}
		matches, _ := filepath.Match(strings.ReplaceAll(pattern, placeholder, "gfx*"), filepath.Join("/", pack))
		return matches
	})
}

// packsOf undoes the older form of a search path, which names a manifest of the packs beside it.
func packsOf(pattern string) string {
	if stem, isManifest := strings.CutSuffix(pattern, ".kpm"); isManifest {
		return stem + "_" + placeholder + ".kpack"
	}
	return pattern
}

// Targets returns what the pack has the library's code for. Libraries share packs, so its table of
// contents is asked. Where that cannot be read, as in a later format, the pack's name stands, with the error.
func (p Pack) Targets(h *host.Host, ref *Ref) ([]gpu.Target, error) {
	f := h.Open(p.Path)
	if f == nil {
		return p.target, errors.New("it cannot be opened")
	}
	defer f.Close()
	c, err := contentsOf(f, ref.KernelName)
	if err != nil {
		return p.target, err
	}
	return c.libraries()[ref.KernelName], nil
}
