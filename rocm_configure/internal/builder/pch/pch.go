// Package pch precompiles the headers that HIP sources start with, and compiles from them only where the result is
// that of the plain compile. Three checks see to that:
//
//   - audit has clang show that a header keeps all state that matters to every source.
//   - Choose holds a compile against the header's record, since clang accepts other macros and include paths in silence.
//   - Compile has clang show that the source uses nothing of which the header has lost a part.
package pch

import (
	"bytes"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// runtimeHeader is what most sources include first.
const runtimeHeader = "hip/hip_runtime.h"

// Header is a precompiled header, and its record.
type Header struct {
	Path string
	setting
	// Read are the files in it. Bazel does not know those of the system, so it may keep a header that they have outdated.
	Read []File
	// Spellings are their paths as clang came by them, such as ./a.h. The precompiled header has them absolute.
	Spellings []string
	// Words has the identifiers in those files, and Names the headers that they ask for, in dead code too.
	// Present are the files that the names lead to, in all directories of the search path.
	Words          string
	Names, Present []string
	// Watched are the declarations that a source must not use. clang tells of a use when it loads one from Instantiated,
	// a twin whose templates need nothing more. No code is made from that: it would be in another order.
	Watched      []watch
	Instantiated string
	// LostPushes are clang's words for each pop that fails only after the precompiled header.
	LostPushes []string
	// WatchedMacros are those of which a pragma's effect is lost.
	WatchedMacros []string

	// base is the header that it starts from, and compiled are the files that are included to make it.
	base     *Header
	compiled []string
}

// File is a file that was read.
type File struct {
	Path string
	Size int
	Sum  uint32
}

// into returns a job that starts from the header. A nil header leaves it as it is.
func (h *Header) into(job clang.Job) clang.Job {
	if h == nil {
		return job
	}
	return job.With(append(h.prefixMaps(job), "-include-pch", h.Path)...)
}

// IsOwn reports whether the header holds a target's pch. It may be nil.
func (h *Header) IsOwn() bool { return h != nil && filepath.Base(h.Path) == ownName }

// Files returns the paths of all that is in the header, which may be nil.
func (h *Header) Files() (paths []string) {
	if h != nil {
		for _, f := range h.Read {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// HasOwn reports whether MakeOwn has left a header in dir.
func HasOwn(dir string) bool { return isFile(filepath.Join(dir, ownName)) }

// Choose returns the largest header in these directories that the job may start from, or nil.
func Choose(overlay clang.Overlay, job clang.Job, dirs []string) *Header {
	s, _ := split(job)
	for _, dir := range dirs {
		for _, name := range []string{ownName, runtimeName, implicitName} {
			var h Header
			if files.ReadJSON(filepath.Join(dir, name+recordSuffix), &h) == nil && h.fits(overlay, s, job.Input()) {
				return &h
			}
		}
	}
	return nil
}

func (h *Header) fits(overlay clang.Overlay, s setting, source string) bool {
	macros, hasMacros := beyond(s.Macros, h.Macros)
	directories, hasDirectories := beyond(s.Search, h.Search)
	if !hasMacros || !hasDirectories || !slices.Equal(s.Options, h.Options) || h.Words == "" && len(macros)+len(directories) > 0 {
		return false
	}
	for _, option := range macros {
		if !h.isRepeat(option) && h.mayRead(macroName(option)) {
			return false
		}
	}
	return h.comesFirst(overlay, s, source) && slices.Equal(present(s.Search, h.Names), h.Present) && h.isCurrent()
}

// isRepeat reports whether the header was made with this option, and with no other for that macro.
func (h *Header) isRepeat(option string) bool {
	return slices.Contains(h.Macros, option) &&
		!slices.ContainsFunc(h.Macros, func(other string) bool { return other != option && macroName(other) == macroName(option) })
}

// mayRead reports whether a macro could matter to the header. It may paste a name of the system's or of HIP's together.
func (h *Header) mayRead(macro string) bool {
	return strings.HasPrefix(macro, "_") || strings.HasPrefix(macro, "HIP") || strings.Contains(h.Words, " "+macro+" ")
}

// isCurrent checks the system's files. The others were inputs of the action that made the header.
func (h *Header) isCurrent() bool {
	// One buffer, since this runs in every compile.
	var content bytes.Buffer
	return !slices.ContainsFunc(h.Read, func(f File) bool {
		if !filepath.IsAbs(f.Path) {
			return false
		}
		file, err := os.Open(f.Path)
		if err != nil {
			return true
		}
		defer file.Close()
		content.Reset()
		_, err = content.ReadFrom(file)
		return err != nil || crc32.ChecksumIEEE(content.Bytes()) != f.Sum
	})
}
