package builder

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/pch"
)

// compile runs the compiles of one side, with more options for the compiler proper. There are several only with -save-temps.
func (r *request) compile(jobs []clang.Job, more ...string) error {
	dependencies := filepath.Join(r.Dir, "reads.d")
	first := jobs[0].With(more...).ListingReads(dependencies)
	var header *pch.Header
	if len(jobs) == 1 {
		header = pch.Choose(jobs[0], r.precompiled)
	}
	unfit := pch.Unfit("a file of the system has changed since it was precompiled")
	if header != nil {
		if err := header.Compile(r.Runner, first, r.rdc); errors.As(err, &unfit) {
			header = nil
		} else if err != nil {
			return err
		}
	}
	if header == nil {
		if err := r.runCompiles(append([]clang.Job{first}, jobs[1:]...), more); err != nil {
			return err
		}
	}
	if len(r.precompiled) > 0 && pch.HasOwn(r.precompiled[0]) && !header.IsOwn() {
		fmt.Fprintf(r.Messages, "%s is included and not precompiled in %s: %s.\n", r.header, first.Input(), unfit)
	}
	read, err := clang.ReadDependencies(dependencies)
	if err != nil {
		return err
	}
	// The files that more names are this action's own.
	read = slices.DeleteFunc(append(read, header.Files()...), func(path string) bool { return slices.Contains(more, fromExecRoot(path)) })
	if err := r.checkReads(first.Input(), first, read); err != nil {
		return err
	}
	return r.listUnused(read)
}

func (r *request) runCompiles(jobs []clang.Job, more []string) error {
	for i, job := range jobs {
		if i > 0 && job[1] == "-cc1" {
			job = job.With(more...)
		}
		if err := r.Run(job, ""); err != nil {
			return err
		}
	}
	return nil
}
