package pch

import (
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/inbuild/clang"
)

// setting is all of a compiler's job that can give a header its meaning.
type setting struct {
	// Macros are the -D and -U options, each as one word.
	Macros []string
	Search []folder
	// Includes are read ahead of the source. The first is clang's own.
	Includes []string
	// Options are all others, less those that name the source and the results.
	Options []string
}

// folder is a place in which headers are sought, and the option that names it.
type folder struct{ Option, Path string }

var (
	searchOptions = []string{"-iquote", "-I", "-isystem", "-internal-isystem", "-internal-externc-isystem", "-idirafter"}
	// ofTheSource take a value. None of them changes how a header is read.
	ofTheSource = []string{
		"-main-file-name", "-o", "-dumpdir", "-dependency-file", "-MT", "-coverage-notes-file", "-coverage-data-file", "-dwarf-debug-flags", "-record-command-line",
	}
	ofTheResult = []string{"-cuid=", "-emit-", "-coverage-notes-file=", "-coverage-data-file=", "-sys-header-deps"}
)

// split sorts a job's options. rest is the job without its source, its results and its Includes.
func split(job clang.Job) (s setting, rest clang.Job) {
	rest, words := clang.Job{job[0]}, job[1:len(job)-3]
	for len(words) > 0 {
		option, size := words[0], 1
		switch {
		case len(words) == 1:
		case option == "-D", option == "-U", option == "-include", option == "-mllvm", slices.Contains(searchOptions, option), slices.Contains(ofTheSource, option):
			size = 2
		}
		taken := words[:size]
		words = words[size:]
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
			s.addFolder("-I", joined[2:])
		case slices.Contains(searchOptions, option):
			s.addFolder(option, taken[size-1])
		case option == "-v", strings.HasPrefix(option, "-W") && !strings.Contains(option, "system-headers"):
			// Only clang's and ROCm's headers are shared between targets, and those raise no warnings.
		default:
			s.Options = append(s.Options, taken...)
		}
		rest = append(rest, taken...)
	}
	return s, rest
}

// addFolder passes over a repeated folder, as clang does.
func (s *setting) addFolder(option, path string) {
	if !slices.Contains(s.Search, folder{option, path}) {
		s.Search = append(s.Search, folder{option, path})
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
