package pch

import (
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// clang emits the definitions of a precompiled header by name, if they lie in a block. Its implicit
// header has two. These go around that header, and give the first a name that keeps it first.
const (
	beforeImplicit = `extern "C" __attribute__((device)) void __cxa_a_pure_virtual(void) __asm__("__cxa_pure_virtual");
#define __cxa_pure_virtual __cxa_a_pure_virtual
`
	afterImplicit = "#undef __cxa_pure_virtual\n"
)

// quietly starts the files that this package adds.
const quietly = "#pragma GCC system_header\n"

// The files of the headers. Each holds all of the one before it.
const (
	implicitName = "implicit.pch"
	runtimeName  = "runtime.pch"
	ownName      = "own.pch"
	// recordSuffix follows them to give those of their records.
	recordSuffix = ".json"
)

// Unfit is the error for a header that must be included plainly. It holds the reason.
type Unfit string

func (u Unfit) Error() string { return string(u) }

// MakeCommon precompiles clang's implicit header into dir, and hip_runtime.h on top of that, unless
// shared ones fit the job. It returns the largest header, with an error only to tell what was read.
func MakeCommon(r clang.Runner, job clang.Job, dir string, shared []string) (*Header, error) {
	if base := Choose(r.Overlay, job, shared); base != nil {
		return base, nil
	}
	s, rest := split(job)
	if err := s.check(); err != nil {
		return nil, err
	}
	before, after := filepath.Join(dir, "before.h"), filepath.Join(dir, "after.h")
	if err := errors.Join(os.WriteFile(before, []byte(quietly+canaries+beforeImplicit), 0o666), os.WriteFile(after, []byte(afterImplicit), 0o666)); err != nil {
		return nil, err
	}
	implicit := s.Includes[0]
	s.Includes = []string{implicit}
	chain := []*Header{{Path: filepath.Join(dir, implicitName), setting: s, compiled: []string{before, implicit, after}}}
	if err := chain[0].compile(r, rest); err != nil {
		return nil, err
	}
	s.Includes = []string{implicit, runtimeHeader}
	runtime := &Header{Path: filepath.Join(dir, runtimeName), setting: s, compiled: s.Includes, base: chain[0]}
	// If it does not compile, the sources that include it say why.
	if runtime.compile(r, rest) == nil {
		chain = append(chain, runtime)
	}
	// What holds for the largest header holds for its start.
	largest := chain[len(chain)-1]
	names, err := largest.audit(r, rest, chain)
	for _, h := range chain {
		if err == nil {
			err = errors.Join(h.scanWords(names), h.scanNames())
		}
	}
	return largest, keep(chain, err)
}

// MakeOwn precompiles all that the job includes ahead of its source into dir. It starts from one of the shared
// headers, or makes those anew for the job's options. Even with an error, it returns what was read, if that is known.
func MakeOwn(r clang.Runner, job clang.Job, dir string, shared []string) (*Header, error) {
	if _, err := MakeCommon(r, job, dir, shared); err != nil {
		return nil, err
	}
	s, rest := split(job)
	h := &Header{Path: filepath.Join(dir, ownName), setting: s, compiled: s.Includes, base: Choose(r.Overlay, job, append([]string{dir}, shared...))}
	if h.base == nil {
		return nil, Unfit("clang's own header cannot be precompiled with its options")
	}
	if err := h.compile(r, rest); err != nil {
		return nil, err
	}
	_, err := h.audit(r, rest, []*Header{h})
	if err == nil {
		err = h.scanNames()
	}
	return h, keep([]*Header{h}, err)
}

// keep saves the records of headers, or removes the headers if there is an error.
func keep(headers []*Header, err error) error {
	errs := []error{err}
	for _, h := range headers {
		if err == nil {
			errs = append(errs, h.save())
		} else {
			errs = append(errs, os.Remove(h.Path), os.RemoveAll(h.Path+instantiatedSuffix))
		}
	}
	return errors.Join(errs...)
}

// reading completes a job that split has taken apart.
func reading(rest clang.Job, includes []string, source string) clang.Job {
	job := slices.Clone(rest)
	for _, name := range includes {
		job = append(job, "-include", name)
	}
	return append(job, "-x", "hip", source)
}

func (h *Header) precompiling(rest clang.Job, output string) clang.Job {
	return reading(plainlyPrinting(rest), h.compiled, os.DevNull).With("-emit-pch", "-fno-pch-timestamp", "-o", output)
}

func (h *Header) compile(r clang.Runner, rest clang.Job) error {
	r.Verbose = false
	reads := filepath.Join(r.Dir, "precompiled.d")
	entered := filepath.Join(r.Dir, filepath.Base(h.Path)+".entered")
	printed, err := r.Capture(h.base.into(h.precompiling(rest, h.Path)).ListingReads(reads).With("-header-include-file", entered), "")
	if err != nil {
		return Unfit("it does not compile on its own")
	}
	if printed != "" {
		return errors.Join(Unfit("it raises warnings, which each source must show"), os.Remove(h.Path))
	}
	paths, err := r.Reads(reads)
	if err != nil {
		return err
	}
	spellings, err := os.ReadFile(entered)
	if err != nil {
		return err
	}
	if h.base != nil {
		h.Read, h.Spellings = slices.Clone(h.base.Read), slices.Clone(h.base.Spellings)
	}
	h.Spellings = slices.Compact(slices.Sorted(slices.Values(append(h.Spellings, strings.Split(strings.TrimSpace(string(spellings)), "\n")...))))
	for _, path := range paths {
		path = clang.FromWorkingDir(path)
		if filepath.Ext(path) == ".pch" || slices.ContainsFunc(h.Read, func(f File) bool { return f.Path == path }) {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return Unfit(fmt.Sprintf("clang names a file in it, %q, that cannot be read", path))
		}
		h.Read = append(h.Read, File{path, len(content), crc32.ChecksumIEEE(content)})
	}
	return nil
}

func (h *Header) save() error { return files.WriteJSON(h.Path+recordSuffix, h) }
