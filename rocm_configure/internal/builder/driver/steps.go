package driver

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// Steps are the host's or one GPU's share of a plain call.
type Steps struct {
	// Label is the target, for messages.
	Label string
	// Compiles has several only with -save-temps.
	Compiles []clang.Job
	// With the old driver, Links lead from there to a code object. The last is lld.
	Links []clang.Job
	// The new driver packs the code, and has a wrapper around the host's linker link it.
	Packager, Wrapper clang.Job

	// Warnings are the driver's own.
	Warnings string
}

// deviceSteps picks the jobs of a call's one GPU.
func deviceSteps(label string, plan clang.Plan) Steps {
	s, latest := Steps{Label: label, Warnings: plan.Warnings}, ""
	for _, job := range plan.Jobs {
		switch {
		case job.ForHost():
		case job.IsCompiler():
			s.Compiles, latest = append(s.Compiles, job), job.Value("-o")
		case job.Is("clang-offload-packager", "llvm-offload-binary"):
			s.Packager = job
		case job.Is("clang-linker-wrapper"):
			s.Wrapper = job
		case latest != "" && slices.Contains(job, latest):
			s.Links, latest = append(s.Links, job), job.Value("-o")
		}
	}
	return s
}

// Compiled is the file in which the compiles leave their result.
func (s Steps) Compiled() string { return s.Compiles[len(s.Compiles)-1].Value("-o") }

// Finish runs what follows the compiles. The host's object and relocatable code need nothing more.
func (s Steps) Finish(r clang.Runner, rdc bool, output string) error {
	switch {
	case !rdc && !s.Compiles[0].ForHost():
		return s.Link(r, []string{s.Compiled()}, output)
	case s.Compiled() == output:
		return nil
	}
	return files.Copy(s.Compiled(), output)
}

// linkArgs returns the arguments of the device's link, less those for the host's linker.
func (s Steps) linkArgs() (args []string) {
	for _, job := range append(slices.Clone(s.Links), s.Packager, s.Wrapper) {
		for i := 1; i < len(job) && !strings.HasPrefix(job[i], linkerPath); i++ {
			args = append(args, job[i])
		}
	}
	return args
}

// searchOption matches a linker's -L or -l, which the wrapper passes on as a value.
var searchOption = regexp.MustCompile(`(?:^|[=,])-([Ll]):?([^,]+)`)

// linkFiles returns those that options make the device's link read.
func (s Steps) linkFiles() []string {
	args, values := s.linkArgs(), map[string][]string{}
	for _, arg := range args {
		for _, match := range searchOption.FindAllStringSubmatch(arg, -1) {
			values[match[1]] = append(values[match[1]], match[2])
		}
	}
	for _, dir := range values["L"] {
		for _, name := range values["l"] {
			args = append(args, dir+"/"+name, dir+"/lib"+name+".a", dir+"/lib"+name+".so")
		}
	}
	return clang.FilesIn(args)
}

// LinkReadsMore reports whether an option gives the link a further file or a library.
func (s Steps) LinkReadsMore() bool {
	isLibrary := func(arg string) bool {
		return strings.HasPrefix(arg, "-l") || strings.Contains(arg, "=-l") || strings.Contains(arg, "-library")
	}
	return len(s.linkFiles()) > 0 || slices.ContainsFunc(s.linkArgs(), isLibrary)
}

// Replacing returns the steps with other text in place of old, in every argument.
func (s Steps) Replacing(old, text string) Steps {
	one := func(job clang.Job) (changed clang.Job) {
		for _, arg := range job {
			changed = append(changed, strings.ReplaceAll(arg, old, text))
		}
		return changed
	}
	each := func(jobs []clang.Job) (changed []clang.Job) {
		for _, job := range jobs {
			changed = append(changed, one(job))
		}
		return changed
	}
	return Steps{Label: s.Label, Compiles: each(s.Compiles), Links: each(s.Links), Packager: one(s.Packager), Wrapper: one(s.Wrapper)}
}
