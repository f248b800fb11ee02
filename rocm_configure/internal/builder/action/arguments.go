package action

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
)

const (
	// SectionMark starts a section of the arguments. It is an argument itself, so it survives a toolchain's command line.
	SectionMark = "--rules_rocm="
	// FileMark names a parameter file with more arguments.
	FileMark = "--rules_rocm_arguments="
)

// Origin says where the arguments of a section come from.
type Origin string

// All sections but the first kind hold a compiler's options.
const (
	ownFlags Origin = "flags"
	// FromROCm make clang use the install, and FromTarget are the macros and include paths of the target and its deps.
	FromROCm      Origin = "rocm"
	FromTarget    Origin = "target"
	FromToolchain Origin = "toolchain"
	FromUser      Origin = "user"
	ForHost       Origin = "host"
	ForDevice     Origin = "device"
	// FromVariable is HIPCC_COMPILE_FLAGS_APPEND, as one argument.
	FromVariable Origin = "variable"
	// ForC is the toolchain's command line for the C and assembly files of a directory.
	ForC Origin = "c"
)

var origins = []Origin{ownFlags, FromROCm, FromTarget, FromToolchain, FromUser, ForHost, ForDevice, FromVariable, ForC}

// Section is a run of arguments with one origin.
type Section struct {
	Origin Origin
	Args   []string
}

// Sections are in the order of the command line.
type Sections []Section

// Of returns all that the sections of these origins hold.
func (all Sections) Of(origins ...Origin) (args []string) {
	for _, s := range all {
		if slices.Contains(origins, s.Origin) {
			args = append(args, s.Args...)
		}
	}
	return args
}

// Options returns those for the host or the device as they were given. adapt, unless it is nil, changes each section's.
func (all Sections) Options(hostOrDevice Origin, adapt func(Origin, clang.Options) clang.Options) (given clang.Options) {
	for _, s := range all {
		if !slices.Contains([]Origin{FromROCm, FromTarget, FromToolchain, FromUser, FromVariable, hostOrDevice}, s.Origin) {
			continue
		}
		options := clang.Parse(s.Args)
		if adapt != nil {
			options = adapt(s.Origin, options)
		}
		given = append(given, options...)
	}
	return given
}

// Arguments are an action's command line.
type Arguments struct {
	Sections Sections
	// ArgumentFiles are those that the compiler's options named as @FILE.
	ArgumentFiles []string
}

func readArguments(commandLine []string) (a Arguments, err error) {
	a.Sections = Sections{{Origin: ownFlags}}
	for _, arg := range commandLine {
		args := []string{arg}
		if path, isFile := strings.CutPrefix(arg, FileMark); isFile {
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
			switch name, isMark := strings.CutPrefix(arg, SectionMark); {
			case !isMark:
				last := &a.Sections[len(a.Sections)-1]
				last.Args = append(last.Args, arg)
			case slices.Contains(origins, Origin(name)):
				a.Sections = append(a.Sections, Section{Origin: Origin(name)})
			default:
				return a, fmt.Errorf("there is no section %q", name)
			}
		}
	}
	for i, s := range a.Sections {
		if s.Origin == ownFlags {
			continue
		} else if s.Origin == FromVariable {
			s.Args = clang.SplitArgs(strings.Join(s.Args, " "))
		}
		expanded, files, err := clang.ExpandFiles(s.Args)
		if err != nil {
			return a, err
		}
		a.Sections[i].Args, a.ArgumentFiles = expanded, append(a.ArgumentFiles, files...)
	}
	return a, nil
}
