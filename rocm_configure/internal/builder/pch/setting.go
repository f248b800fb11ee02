package pch

import (
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

// setting is all of a compiler's job that can give a header its meaning.
type setting struct {
	// Macros are the -D and -U options, each as one argument.
	Macros []string
	Search []directory
	// Includes are read ahead of the source. The first is clang's own.
	Includes []string
	// Options are all others, less those that name the source and the results.
	Options []string
}

// directory is a place in which headers are sought, and the option that names it.
type directory struct{ Option, Path string }

var (
	searchOptions = []string{"-iquote", "-I", "-isystem", "-internal-isystem", "-internal-externc-isystem", "-idirafter"}
	// ofTheSource take a value. None of them changes how a header is read.
	ofTheSource = []string{"-main-file-name", "-o", "-dumpdir", "-dependency-file", "-MT", "-dwarf-debug-flags", "-record-command-line"}
	ofTheResult = []string{"-cuid=", "-emit-", "-sys-header-deps", "-disable-llvm-passes"}

	unfitOptions = []struct {
		prefixes []string
		reason   Unfit
	}{
		{[]string{"-debug-info-kind="}, "its debug information, as from -g or -gline-tables-only, would differ"},
		{[]string{"-coverage-notes-file", "-coverage-data-file", "-fprofile-arcs", "-ftest-coverage", "-fcoverage-mapping"}, "coverage would name its files by other paths"},
		{[]string{"-fsanitize-ignorelist=", "-fsanitize-coverage-", "-fprofile-list=", "-fxray-"}, "an instrument's list of files would see them by other paths"},
		{[]string{"-fopenmp"}, "clang would forget the state of OpenMP"},
		{[]string{"-fgpu-defer-diag", "-foffload-implicit-host-device-templates", "-hipstdpar", "--hipstdpar"}, "an option has clang put off more errors than can be checked"},
		{[]string{"-include-pch", "-imacros", "-fmodule", "-fpch-"}, "an option names other precompiled headers, modules or macros"},
		{[]string{"-load", "-add-plugin", "-fembed-bitcode", "-H", "-ftime-trace", "-opt-record-file", "-serialize-diagnostic-file"}, "an option asks for output that would then differ"},
	}
)

// split sorts a job's options. rest is the job without its source, its results and its Includes.
func split(job clang.Job) (s setting, rest clang.Job) {
	rest, args := clang.Job{job[0]}, job[1:len(job)-3]
	for len(args) > 0 {
		option, size := args[0], 1
		switch {
		case len(args) == 1:
		case option == "-D", option == "-U", option == "-include", option == "-mllvm", option == "-ivfsoverlay", slices.Contains(searchOptions, option), slices.Contains(ofTheSource, option):
			size = 2
		}
		taken := args[:size]
		args = args[size:]
		joined := strings.Join(taken, "")
		switch {
		case option == "-include":
			s.Includes = append(s.Includes, taken[size-1])
			continue
		case slices.Contains(ofTheSource, option), clang.Option(taken).Is(ofTheResult...):
			continue
		case clang.Option(taken).Is("-D", "-U"):
			s.Macros = append(s.Macros, joined)
		case strings.HasPrefix(option, "-I"):
			s.addDirectory("-I", joined[2:])
		case slices.Contains(searchOptions, option):
			s.addDirectory(option, taken[size-1])
		case option == "-ivfsoverlay":
			// A header's record has the files that it really read.
		case option == "-v", strings.HasPrefix(option, "-W") && !strings.Contains(option, "system-headers"):
			// Only clang's and ROCm's headers are shared between targets, and those raise no warnings.
		default:
			s.Options = append(s.Options, taken...)
		}
		rest = append(rest, taken...)
	}
	// Only the options for one macro have an order.
	slices.SortStableFunc(s.Macros, func(a, b string) int { return strings.Compare(macroName(a), macroName(b)) })
	return s, rest
}

// check returns Unfit for the options with which clang keeps more than a precompiled header can.
func (s setting) check() error {
	if len(s.Includes) == 0 || !strings.HasPrefix(s.Includes[0], "__clang_hip") {
		return Unfit("clang includes no header of its own, as with -nogpuinc")
	}
	for _, unfit := range unfitOptions {
		if slices.ContainsFunc(s.Options, func(option string) bool { return clang.Option{option}.Is(unfit.prefixes...) }) {
			return unfit.reason
		}
	}
	return nil
}

// addDirectory passes over a repeated directory, as clang does.
func (s *setting) addDirectory(option, path string) {
	if !slices.Contains(s.Search, directory{option, path}) {
		s.Search = append(s.Search, directory{option, path})
	}
}

// beyond returns what all has more than part. It fails unless all has each of part, in that order.
func beyond[T comparable](all, part []T) (more []T, ok bool) {
	for _, item := range all {
		if len(part) > 0 && part[0] == item {
			part = part[1:]
		} else {
			more = append(more, item)
		}
	}
	return more, len(part) == 0
}

func macroName(option string) string {
	name, _, _ := strings.Cut(option[2:], "=")
	name, _, _ = strings.Cut(name, "(")
	return strings.TrimSpace(name)
}
