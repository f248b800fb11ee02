package clang

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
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

var (
	// mayRead matches the directives that read a file, and all with which a macro or an operand could spell one.
	mayRead      = regexp.MustCompile(`(?i)\.(?:incbin|include|altmacro)|\\|\.(?:[ia]\w*)?[$%{]`)
	wordOrString = regexp.MustCompile(`"([^"\n]*)"|([^\s",;]+)`)
)

// AssemblyReads reports whether assembly may make the assembler read a file, which no dependency file lists.
// named are the files that any of its words could then mean, from the working directory or one of the job's -I.
func AssemblyReads(job Job, assembly string) (reads bool, named []string) {
	if !mayRead.MatchString(assembly) {
		return false, nil
	}
	dirs := append([]string{""}, job.IncludeDirs()...)
	for texts := []string{assembly}; len(texts) > 0; texts = texts[1:] {
		includes := strings.Contains(strings.ToLower(texts[0]), ".include")
		for _, match := range wordOrString.FindAllStringSubmatch(texts[0], -1) {
			in := func(dir string) string { return filepath.Join(dir, match[1]+match[2]) }
			if i := slices.IndexFunc(dirs, func(dir string) bool { return files.IsRegular(in(dir)) }); i >= 0 && !slices.Contains(named, in(dirs[i])) {
				if named = append(named, in(dirs[i])); includes {
					content, _ := os.ReadFile(in(dirs[i]))
					texts = append(texts, string(content))
				}
			}
		}
	}
	return true, named
}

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
