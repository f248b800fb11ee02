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

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/bitstream"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/clang"
)

// clang emits the definitions of a precompiled header by name, if they lie in a block. Its implicit
// header has two. These go around that header, and give the first a name that keeps it first.
const (
	beforeImplicit = `extern "C" __attribute__((device)) void __cxa_a_pure_virtual(void) __asm__("__cxa_pure_virtual");
#define __cxa_pure_virtual __cxa_a_pure_virtual
`
	afterImplicit = "#undef __cxa_pure_virtual\n"
)

// canServe reports whether a job's result can be the same with a precompiled header. Debug
// information is not: it lacks the header's using-declarations.
func (s setting) canServe() bool {
	debug := slices.ContainsFunc(s.Options, func(option string) bool { return strings.HasPrefix(option, "-debug-info-kind=") })
	return !debug && len(s.Includes) > 0 && strings.HasPrefix(s.Includes[0], "__clang_hip")
}

// MakeCommon precompiles clang's implicit header into dir, and hip_runtime.h on top of that, unless
// shared ones fit the job. What does not compile is left out: the sources then report why.
// It returns the largest header, or nil.
func MakeCommon(r clang.Runner, job clang.Job, dir string, shared []string) (*Header, error) {
	s, rest := split(job)
	if base := Choose(job, shared); base != nil || !s.canServe() {
		return base, nil
	}
	before, after := filepath.Join(dir, "before.h"), filepath.Join(dir, "after.h")
	if err := errors.Join(os.WriteFile(before, []byte(beforeImplicit), 0o666), os.WriteFile(after, []byte(afterImplicit), 0o666)); err != nil {
		return nil, err
	}
	// In a project's own header, this could change which declarations a template sees.
	rest = append(rest, "-fpch-instantiate-templates")
	implicit := s.Includes[0]
	var base *Header
	for i, level := range []struct{ includes, read []string }{
		{[]string{implicit}, []string{before, implicit, after}},
		{[]string{implicit, runtimeHeader}, []string{implicit, runtimeHeader}},
	} {
		s.Includes = level.includes
		h := &Header{Path: filepath.Join(dir, fmt.Sprint(i, ".pch")), setting: s}
		if _, made := h.compile(r, including(rest, level.read), base); !made {
			break
		}
		if err := h.spareReading(); err != nil {
			return nil, err
		}
		if base != nil {
			h.Definitions = definitions(r, including(rest, level.read), h)
		}
		if err := errors.Join(h.scan(base), h.save()); err != nil {
			return nil, err
		}
		base = h
	}
	return base, nil
}

// MakeOwn precompiles all that the job includes ahead of its source into dir. It starts from one of
// the shared headers, or makes those anew for the job's options. It returns what was read, or nil.
func MakeOwn(r clang.Runner, job clang.Job, dir string, shared []string) (*Header, error) {
	s, rest := split(job)
	if !s.canServe() {
		return nil, nil
	}
	base := Choose(job, shared)
	if base == nil {
		if _, err := MakeCommon(r, job, dir, nil); err != nil {
			return nil, err
		}
		base = Choose(job, []string{dir})
	}
	rest = including(rest, s.Includes)
	h := &Header{Path: filepath.Join(dir, "own.pch"), setting: s}
	warnings, made := h.compile(r, rest, base)
	if !made {
		return nil, nil
	}
	// Most headers add no definition, and are then spared a second reading.
	code := definitions(r, rest, h)
	if code == "" || (base == nil || code != base.Definitions) && code != definitions(r, rest, base) {
		fmt.Fprintf(r.Messages, "%s is included and not precompiled, since clang would then reorder its variables or functions. "+
			"Make them inline functions, or define them in a source.\n", s.Includes[1])
		return h, os.Remove(h.Path)
	}
	fmt.Fprint(r.Messages, warnings)
	if base != nil && code == base.Definitions {
		return h, errors.Join(h.spareReading(), h.save())
	}
	return h, h.save()
}

// spareReading is for a header that defines no kernel and no external function. In HIP, a precompiled header lists
// all its functions, and each compile loads them to look for such a one: a third of a small file's time.
func (h *Header) spareReading() error {
	content, err := os.ReadFile(h.Path)
	if err != nil {
		return err
	}
	if bitstream.Hide(content, "DECLS_TO_CHECK_FOR_DEFERRED_DIAGS") != nil {
		// The header of another clang is right as it is.
		return nil
	}
	return os.WriteFile(h.Path, content, 0o666)
}

// including completes a job that split has taken apart. Its source is empty.
func including(rest clang.Job, includes []string) clang.Job {
	job := slices.Clone(rest)
	for _, name := range includes {
		job = append(job, "-include", name)
	}
	return append(job, "-x", "hip", os.DevNull)
}

// definitions returns the code that the included headers make by themselves, or "". Its order
// is that in which a program's variables are initialised.
func definitions(r clang.Runner, job clang.Job, start *Header) string {
	file := filepath.Join(r.Dir, "definitions.ll")
	if _, err := r.Output(start.Into(job).With("-emit-llvm", "-disable-llvm-passes", "-o", file), ""); err != nil {
		return ""
	}
	code, _ := os.ReadFile(file)
	return string(code)
}

func (h *Header) compile(r clang.Runner, job clang.Job, base *Header) (printed string, made bool) {
	reads := filepath.Join(r.Dir, "precompiled.d")
	job = job.With("-emit-pch", "-fno-pch-timestamp", "-o", h.Path)
	printed, err := r.Output(base.Into(job).ListingReads(reads), "")
	paths, readErr := clang.ReadDependencies(reads)
	if err != nil || readErr != nil {
		return printed, false
	}
	if base != nil {
		h.Read = slices.Clone(base.Read)
	}
	for _, path := range paths {
		path = strings.TrimPrefix(path, clang.WorkingDir+"/")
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

func (h *Header) save() error {
	content, err := json.Marshal(h)
	return errors.Join(err, os.WriteFile(h.Path+".json", content, 0o666))
}
