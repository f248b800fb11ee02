package kpack

import (
	"path/filepath"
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
		// Before the placeholder, a library named a manifest of the packs beside it.
		if stem, isManifest := strings.CutSuffix(pattern, ".kpm"); isManifest {
			add(pattern)
			pattern = stem + "_" + placeholder + ".kpack"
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

// Targets returns what the pack has the library's code for. Libraries share packs, so its table of
// contents is asked. Where that cannot be read, as in a later format, the pack's name stands.
func (p Pack) Targets(h *host.Host, ref *Ref) []gpu.Target {
	if f := h.Open(p.Path); f != nil {
		defer f.Close()
		if c, err := contentsOf(f, ref.KernelName); err == nil {
			return c.targets()
		}
	}
	return p.target
}

func (c contents) targets() (targets []gpu.Target) {
	seen := map[gpu.Target]bool{}
	for _, entry := range c.entries {
		if !seen[entry.Target] {
			seen[entry.Target], targets = true, append(targets, entry.Target)
		}
	}
	return targets
}
