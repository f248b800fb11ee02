package builder

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/pch"
)

// compileFlags are what all compiles of a target have.
type compileFlags struct {
	declaredFiles
	RDC bool `flag:"rdc"`
	// Header is the attribute pch.
	Header string `flag:"header"`
	// OwnPCH and SharedPCH are outputs of precompile: the target's, and that for all targets.
	OwnPCH    string `flag:"own-pch"`
	SharedPCH string `flag:"shared-pch"`
	// SplitCheck is the output of splitCheck, where other actions end the compile.
	SplitCheck string `flag:"split-check"`
}

// precompiled returns the directories that a compile may start from, the better one first.
func (f compileFlags) precompiled() []string {
	return slices.DeleteFunc([]string{f.OwnPCH, f.SharedPCH}, func(dir string) bool { return dir == "" })
}

func (f compileFlags) call(e *env) call {
	return call{sections: e.sections, mode: e.Mode, rdc: f.RDC, header: f.Header}
}

// listUnread ends an action that has compiled all of its units.
func (f compileFlags) listUnread(e *env, source sourceFlags) error {
	if source.Shards > 0 {
		// A share of a directory may have no unit, and so is known to have read nothing.
		e.read = append(e.read, os.DevNull)
	}
	return f.listUnused(e, e.read)
}

// compiled is what a compile has learned on its way.
type compiled struct {
	read []string
	// module is the text of its bitcode, if that was needed.
	module []byte
}

// compile runs the compiles for the host or one GPU, with more options for the compiler proper.
// source is the action's, which may be a directory.
func (f compileFlags) compile(e *env, source string, jobs []clang.Job, more ...string) (result compiled, err error) {
	dependencies := filepath.Join(e.Dir, "reads.d")
	first := jobs[0].With(more...).ListingReads(dependencies)
	var header *pch.Header
	if len(jobs) == 1 {
		header = pch.Choose(e.Overlay, jobs[0], f.precompiled())
	}
	unfit := pch.Unfit("a file of the system has changed since it was precompiled")
	if header != nil {
		if result.module, err = header.Compile(e.Runner, first, f.RDC && !first.ForHost()); errors.As(err, &unfit) {
			header = nil
		} else if err != nil {
			return result, err
		}
	}
	if header == nil {
		if err := runCompiles(e.Runner, append([]clang.Job{first}, jobs[1:]...), more); err != nil {
			return result, err
		}
	}
	if f.OwnPCH != "" && pch.HasOwn(f.OwnPCH) && !header.IsOwn() {
		fmt.Fprintf(e.Messages, "%s is included and not precompiled in %s: %s.\n", f.Header, first.Input(), unfit)
	}
	read, err := e.Reads(dependencies)
	if err != nil {
		return result, err
	}
	read = append(read, header.Files()...)
	for i, path := range read {
		read[i] = clang.FromWorkingDir(path)
	}
	// The files that more names are this action's own.
	result.read = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(read))), func(path string) bool { return slices.Contains(more, filepath.Clean(path)) })
	if err := f.checkReads(e, first.Input(), first, result.read, append(f.precompiled(), source, f.Header)); err != nil {
		return result, err
	}
	e.read = append(e.read, result.read...)
	return result, nil
}

func runCompiles(r clang.Runner, jobs []clang.Job, more []string) error {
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
