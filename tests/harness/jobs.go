package harness

import (
	"regexp"
	"slices"
	"strings"
)

// HIPCopts starts the flag that gives every HIP compile an option, such as NewDriver.
const (
	HIPCopts  = "--@rules_rocm//rocm:copts="
	NewDriver = "--offload-new-driver"
)

// BareSource needs no header, so that it compiles in no time.
const BareSource = `struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, struct ihipStream_t*);
__attribute__((global)) void divide(float* x) { *x /= 3; }
`

// ArgsOfJobs returns the words of each job in what clang prints under -v or -###.
func ArgsOfJobs(text string) [][]string {
	quotedArg := regexp.MustCompile(`"((?:[^"\\]|\\.)*)"`)
	var jobs [][]string
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, ` "`) {
			var words []string
			for _, match := range quotedArg.FindAllStringSubmatch(line, -1) {
				words = append(words, match[1])
			}
			jobs = append(jobs, words)
		}
	}
	return jobs
}

// JobsOf returns the words of the jobs that one action ran under -v.
func JobsOf(output, progressMessage string) []string {
	_, printed, _ := strings.Cut(output, "INFO: From "+progressMessage+":\n")
	printed, _, _ = strings.Cut(printed, "INFO: ")
	return slices.Concat(ArgsOfJobs(printed)...)
}

var startsFrom = regexp.MustCompile(`-include-pch \S*/(_?pch)\S*(/\w+\.pch)`)

// PrecompiledHeader returns what a compile under -v started from: a file of pch, which all targets
// share, or of _pch, which is the target's own.
func PrecompiledHeader(output, source, side string) string {
	words := JobsOf(output, "Compiling "+source+" for "+side)
	if len(words) == 0 {
		return "no compile"
	}
	if match := startsFrom.FindStringSubmatch(strings.Join(words, " ")); match != nil {
		return match[1] + match[2]
	}
	return "none"
}
