// Package pch precompiles the headers that HIP sources start with, and decides which of them a
// compile may use. clang accepts one that was made with other macros or include paths, in silence.
// So each has a record of all that it depends on, and is used only where the result is the same.
package pch

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/clang"
)

// runtimeHeader is what most sources include first.
const runtimeHeader = "hip/hip_runtime.h"

// Header is a precompiled header, and its record.
type Header struct {
	Path string
	setting
	// Read are the files in it. Bazel does not know those of the system, so it may keep a header that they have outdated.
	Read []File
	// Words has the identifiers in those files, and Names the headers that they ask for, in dead code too.
	// Present are the files that the names lead to, in the folders of the build.
	Words          string
	Names, Present []string
}

// File is a file that was read.
type File struct {
	Path string
	Sum  uint32
}

// MakeShared precompiles clang's implicit header into dir, and hip_runtime.h on top of that.
// What does not compile is left out. The sources then report why.
func MakeShared(r clang.Runner, job clang.Job, dir string) error {
	s, rest := split(job)
	if len(s.Includes) == 0 || !strings.HasPrefix(s.Includes[0], "__clang_hip") {
		return nil
	}
	// In a project's own header, this could change which declarations a template sees.
	rest = append(rest, "-fpch-instantiate-templates")
	var base *Header
	for i, includes := range [][]string{s.Includes[:1], {s.Includes[0], runtimeHeader}} {
		s.Includes = includes
		h := &Header{Path: filepath.Join(dir, fmt.Sprint(i, ".pch")), setting: s}
		if _, made := h.compile(r, rest, base); !made {
			return nil
		}
		if err := errors.Join(h.scan(), h.save()); err != nil {
			return err
		}
		base = h
	}
	return nil
}

// MakeOwn precompiles all that the job includes ahead of its source into dir, on top of a shared
// header if one fits. It returns nil if they do not compile.
func MakeOwn(r clang.Runner, job clang.Job, dir string, shared []string) (*Header, error) {
	s, rest := split(job)
	h := &Header{Path: filepath.Join(dir, "0.pch"), setting: s}
	warnings, made := h.compile(r, rest, Choose(job, shared))
	if !made {
		return nil, nil
	}
	fmt.Fprint(r.Messages, warnings)
	return h, h.save()
}

func (h *Header) compile(r clang.Runner, job clang.Job, base *Header) (printed string, made bool) {
	job = slices.Clone(job)
	for _, name := range h.Includes {
		job = append(job, "-include", name)
	}
	reads := filepath.Join(r.Dir, "precompiled.d")
	job = append(job, "-emit-pch", "-fno-pch-timestamp", "-o", h.Path, "-x", "hip", os.DevNull)
	printed, err := r.Output(base.Into(job).ListingReads(reads), "")
	paths, readErr := clang.ReadDependencies(reads)
	if err != nil || readErr != nil {
		return printed, false
	}
	if base != nil {
		h.Read = slices.Clone(base.Read)
	}
	for _, path := range paths {
		if filepath.Ext(path) == ".pch" || slices.ContainsFunc(h.Read, func(f File) bool { return f.Path == path }) {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return printed, false
		}
		h.Read = append(h.Read, File{path, crc32.ChecksumIEEE(content)})
	}
	return printed, true
}

// Into returns a job that starts from the header. A nil header leaves it as it is.
func (h *Header) Into(job clang.Job) clang.Job {
	if h == nil {
		return job
	}
	return job.With("-include-pch", h.Path)
}

func (h *Header) save() error {
	content, err := json.Marshal(h)
	return errors.Join(err, os.WriteFile(h.Path+".json", content, 0o666))
}

// Choose returns the largest header in these folders that the job may start from, or nil.
func Choose(job clang.Job, dirs []string) *Header {
	s, _ := split(job)
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range slices.Backward(entries) {
			if filepath.Ext(entry.Name()) != ".json" {
				continue
			}
			var h Header
			content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err == nil && json.Unmarshal(content, &h) == nil && h.fits(s, job.Input()) {
				return &h
			}
		}
	}
	return nil
}

func (h *Header) fits(s setting, source string) bool {
	macros, hasMacros := beyond(s.Macros, h.Macros)
	folders, hasFolders := beyond(s.Search, h.Search)
	if !hasMacros || !hasFolders || !slices.Equal(s.Options, h.Options) || h.Words == "" && len(macros)+len(folders) > 0 {
		return false
	}
	for _, option := range macros {
		if !h.isRepeat(option) && h.mayRead(macroName(option)) {
			return false
		}
	}
	return h.comesFirst(s, source) && slices.Equal(present(s.Search, folders, h.Names), h.Present) && h.isCurrent()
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

func (h *Header) isCurrent() bool {
	return !slices.ContainsFunc(h.Read, func(f File) bool {
		content, err := os.ReadFile(f.Path)
		return err != nil || crc32.ChecksumIEEE(content) != f.Sum
	})
}
