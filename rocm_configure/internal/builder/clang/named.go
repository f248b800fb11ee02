package clang

import (
	"regexp"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// FilesIn returns the files that arguments name, alone or as a value.
func FilesIn(args []string) (named []string) {
	for _, arg := range args {
		for part := range strings.FieldsFuncSeq(arg, func(c rune) bool { return strings.ContainsRune("=,@", c) }) {
			if files.IsRegular(part) {
				named = append(named, FromWorkingDir(part))
			}
		}
	}
	return named
}

// mayRead matches the directives that read a file, and all with which a macro or an operand could spell one.
var mayRead = regexp.MustCompile(`(?i)\.(?:incbin|include|altmacro)|\\|\.(?:[ia]\w*)?[$%{]`)

// AssemblyReads reports whether assembly may make the assembler read a file, which no dependency file lists.
func AssemblyReads(assembly string) bool { return mayRead.MatchString(assembly) }

// IncludeDirs returns the directories of a job's -I.
func (j Job) IncludeDirs() []string {
	dirs := j.Values("-I")
	for _, arg := range j {
		if dir, isJoined := strings.CutPrefix(arg, "-I"); isJoined && dir != "" {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
