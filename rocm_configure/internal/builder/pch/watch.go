package pch

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

// watch is a declaration of a precompiled header that clang has forgotten something about.
type watch struct {
	Name string
	position
	Loss string
}

// mayBeAt holds a position of the dump against one in a message.
func (p position) mayBeAt(other position) bool {
	return p.Column == other.Column && (p.Line == 0 || p.Line == other.Line)
}

// canaries go ahead of all else in a precompiled header. Once clang has read a source and instantiated its templates, it
// loads all functions of the header, and endOfSource first. canary is one that must be found to defer an error.
const (
	endOfSource = "__rules_rocm_end_of_source"
	canary      = "__rules_rocm_canary"
	canaries    = `namespace __rules_rocm {
struct __tag {};
#ifdef __HIP_DEVICE_COMPILE__
__attribute__((host)) void __of_the_other_side();
#else
__attribute__((device)) void __of_the_other_side();
#endif
inline __attribute__((host, device)) void ` + endOfSource + `() { __of_the_other_side(); }
inline __attribute__((host, device)) void ` + canary + `(__tag) { ` + endOfSource + `(); }
}
`
	// callsCanary does so only in an instantiation, which is the last of what clang does with a source.
	callsCanary = `template <class __T> __attribute__((host, device)) void __rules_rocm_call(__T __t) { ` + canary + `(__t); }
__attribute__((host, device)) void __rules_rocm_caller() { __rules_rocm_call(__rules_rocm::__tag()); }
`
)

// bytesPerSecond is about how much of a header a slow machine's clang reads in that time.
const bytesPerSecond = 3 << 20

var loaded = regexp.MustCompile(`^(?:.*:(\d+):(\d+): )?error: '(.*)' was deserialized$`)

// firstWatched has clang read the job's source, and returns the first of these declarations that it loads for that, or nil.
// It is not ok where clang does not tell, or takes more than cpuSeconds.
func (h *Header) firstWatched(r clang.Runner, job clang.Job, watched []watch, cpuSeconds int) (found *watch, ok bool) {
	options := []string{"-fsyntax-only", "-ferror-limit", "0", "-w", "-fno-caret-diagnostics", "-error-on-deserialized-decl", endOfSource, "-include-pch", h.Instantiated}
	for _, w := range watched {
		options = append(options, "-error-on-deserialized-decl", w.Name)
	}
	s, rest := split(job)
	var name string
	err := r.Stream(reading(plainlyPrinting(rest), s.Includes, job.Input()).With(options...), cpuSeconds, func(line string) bool {
		var at position
		match := loaded.FindStringSubmatch(line)
		if match != nil {
			name = match[3]
			at.Line, _ = strconv.Atoi(match[1])
			at.Column, _ = strconv.Atoi(match[2])
		} else if !strings.Contains(line, "note: ") {
			return strings.HasPrefix(line, "In file included from ")
		}
		// Where a macro wrote the name, a note follows, and the position was the macro's.
		if i := slices.IndexFunc(watched, func(w watch) bool { return w.Name == name && (match == nil || w.mayBeAt(at)) }); i >= 0 {
			found = &watched[i]
		}
		ok = found != nil || name == endOfSource
		return !ok
	})
	return found, ok && err == nil
}

// objection says why this job must not start from the header, or "".
func (h *Header) objection(r clang.Runner, job clang.Job) string {
	if len(h.Watched) == 0 {
		return ""
	}
	// The source is read twice, which pays only while that is quicker than reading the header.
	size := 0
	for _, f := range h.Read {
		size += f.Size
	}
	found, ok := h.firstWatched(r, job, h.Watched, 1+size/bytesPerSecond)
	switch {
	case !ok:
		return "checking the source against it takes longer than reading it"
	case found != nil:
		return found.Loss
	}
	return ""
}

// plainlyPrinting takes out the options that change how clang prints, or that make it stop early.
func plainlyPrinting(job clang.Job) clang.Job {
	var plain clang.Job
	for i := 0; i < len(job); i++ {
		switch option := (clang.Option{job[i]}); {
		case job[i] == "-fdiagnostics-format", job[i] == "-fdiagnostics-show-category":
			i++
		case option.Is("-Werror="):
			plain = append(plain, "-W"+strings.TrimPrefix(job[i], "-Werror="))
		case job[i] != "-v" && !option.Is("-fcolor-diagnostics", "-fdiagnostics-", "-fno-diagnostics-use-", "-fmessage-length", "-fno-show-", "-Werror", "-Wfatal-errors"):
			plain = append(plain, job[i])
		}
	}
	return plain
}
