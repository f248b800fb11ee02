package builder

import (
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/split"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

// steps are the host's or one GPU's share of a plain call.
type steps struct {
	// Label is the target, for messages.
	Label string
	// Compiles has several only with -save-temps.
	Compiles []clang.Job
	// With the old driver, Links lead from there to a code object. The last is lld.
	Links []clang.Job
	// The new driver packs the code, and has a wrapper around the host's linker link it.
	Packager, Wrapper clang.Job

	// warnings are the driver's own.
	warnings string
}

// deviceSteps picks the jobs of a call's one GPU.
func deviceSteps(label string, plan clang.Plan) steps {
	s, latest := steps{Label: label, warnings: plan.Warnings}, ""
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

// compiled is the file in which the compiles leave their result.
func (s steps) compiled() string { return s.Compiles[len(s.Compiles)-1].Value("-o") }

// finish runs what follows the compiles. The host's object and relocatable code need nothing more.
func (s steps) finish(r clang.Runner, rdc bool, output string) error {
	switch {
	case !rdc && !s.Compiles[0].ForHost():
		return s.link(r, []string{s.compiled()}, output)
	case s.compiled() == output:
		return nil
	}
	return files.Copy(s.compiled(), output)
}

// linkReadsMore reports whether an option gives the link a further file or a library.
func (s steps) linkReadsMore() bool {
	return slices.ContainsFunc(append(slices.Clone(s.Links), s.Packager, s.Wrapper), func(job clang.Job) bool {
		return len(job) > 0 && slices.ContainsFunc(job[1:], func(arg string) bool {
			isLibrary := strings.HasPrefix(arg, "-l") || strings.Contains(arg, "=-l") || strings.Contains(arg, "-library")
			return isLibrary || !strings.HasPrefix(arg, linkerPath) && len(split.FilesIn([]string{arg})) > 0
		})
	})
}

// replacing returns the steps with other text in place of old, in every argument.
func (s steps) replacing(old, text string) steps {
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
	return steps{Label: s.Label, Compiles: each(s.Compiles), Links: each(s.Links), Packager: one(s.Packager), Wrapper: one(s.Wrapper)}
}
