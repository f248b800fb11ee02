package builder

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

const (
	// sectionMark starts a section of the arguments, and fileMark names a file with more of them.
	sectionMark = "--rules_rocm="
	fileMark    = "--rules_rocm_arguments="
)

// origin says where the arguments of a section come from.
type origin string

const (
	// ownFlags are those of the action. All other sections hold a compiler's options.
	ownFlags origin = "flags"
	// fromROCm make clang use the install, and fromTarget are the macros and include paths of the target and its deps.
	fromROCm      origin = "rocm"
	fromTarget    origin = "target"
	fromToolchain origin = "toolchain"
	fromUser      origin = "user"
	forHost       origin = "host"
	forDevice     origin = "device"
	// fromVariable is HIPCC_COMPILE_FLAGS_APPEND, as one argument.
	fromVariable origin = "variable"
	// forC is the toolchain's command line for the C and assembly files of a directory.
	forC origin = "c"
)

var origins = []origin{ownFlags, fromROCm, fromTarget, fromToolchain, fromUser, forHost, forDevice, fromVariable, forC}

type section struct {
	origin origin
	args   []string
}

type sections []section

// of returns all that the sections of these origins hold.
func (all sections) of(origins ...origin) (args []string) {
	for _, s := range all {
		if slices.Contains(origins, s.origin) {
			args = append(args, s.args...)
		}
	}
	return args
}

// options returns those for the host or the device as they were given. adapt, unless it is nil, changes each section's.
func (all sections) options(hostOrDevice origin, adapt func(origin, clang.Options) clang.Options) (given clang.Options) {
	for _, s := range all {
		if !slices.Contains([]origin{fromROCm, fromTarget, fromToolchain, fromUser, fromVariable, hostOrDevice}, s.origin) {
			continue
		}
		options := clang.Parse(s.args)
		if adapt != nil {
			options = adapt(s.origin, options)
		}
		given = append(given, options...)
	}
	return given
}

// arguments are an action's command line.
type arguments struct {
	sections sections
	// text has every argument, before and after @files were read.
	text string
}

func readArguments(commandLine []string) (a arguments, err error) {
	a.sections = sections{{origin: ownFlags}}
	for _, arg := range commandLine {
		args := []string{arg}
		if path, isFile := strings.CutPrefix(arg, fileMark); isFile {
			// Bazel quotes them for a shell. clang would read a backslash in them as an escape.
			content, err := os.ReadFile(path)
			if err != nil {
				return a, err
			}
			if args, err = shellquote.Split(string(content)); err != nil {
				return a, fmt.Errorf("%s: %w", path, err)
			}
		}
		for _, arg := range args {
			switch name, isMark := strings.CutPrefix(arg, sectionMark); {
			case !isMark:
				last := &a.sections[len(a.sections)-1]
				last.args = append(last.args, arg)
			case slices.Contains(origins, origin(name)):
				a.sections = append(a.sections, section{origin: origin(name)})
			default:
				return a, fmt.Errorf("there is no section %q", name)
			}
		}
	}
	for i, s := range a.sections {
		if s.origin == fromVariable {
			s.args = clang.SplitArgs(strings.Join(s.args, " "))
		}
		if a.sections[i].args, _, err = clang.ExpandFiles(s.args); err != nil {
			return a, err
		}
		a.text += " " + strings.Join(slices.Concat(s.args, a.sections[i].args), " ")
	}
	return a, nil
}
