package builder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/fatbin"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/hostlib"
)

// hostCall names no GPU, so that the host's object serves every list of targets.
func hostCall(u clang.Unit) []string {
	// Up to clang 19, the driver gives the ID only to a call that has a GPU. It warns of what the GPU ignores even without one.
	return []string{"--cuda-host-only", "-Wno-option-ignored", "-cuid=" + u.ID, "-Xclang", "-cuid=" + u.ID, "-c", "-x", "hip", u.Source, "-o", u.Output}
}

// planHost returns the host's jobs. The first reads the source.
func (r *request) planHost(options clang.Options, u clang.Unit) (clang.Plan, []string, error) {
	if err := r.checkTaken(forHost); err != nil {
		return clang.Plan{}, nil, err
	}
	plan, foreign, err := r.plan(options, u, hostCall(u)...)
	for i, job := range plan.Jobs {
		if !r.rdc {
			// Such an object registers its own bundle. The new driver of clang 21 would leave that to a link.
			plan.Jobs[i] = job.Replace("--offload-new-driver")
		}
	}
	return plan, foreign, err
}

// compileHost makes the host's object. Without rdc, it has a placeholder for its bundle.
func (r *request) compileHost(u clang.Unit) error {
	if r.isForC(u.Source) {
		return r.compileC(u)
	}
	options, mixesOpenMP := r.hostOptions(), r.mixesOpenMP(r.given(forHost, unchanged))
	plan, foreign, err := r.planHost(options, u)
	if err != nil {
		return err
	}
	fmt.Fprint(r.Messages, plan.Warnings)
	r.reportForeign(foreign)
	if r.notes != "" {
		// Bazel wants the file whether or not clang writes it.
		if err := os.WriteFile(r.notes, nil, 0o666); err != nil {
			return err
		}
	}

	// Its place is beside the object, since debug information may name it.
	extra := u.Output + ".h"
	defer func() { _ = os.Remove(extra) }()
	option, content := "-fcuda-include-gpubinary", fatbin.Placeholder
	if r.rdc {
		option, content = "-include", fatbin.Marker(u.ID)
	}
	if err := os.WriteFile(extra, []byte(content), 0o666); err != nil {
		return err
	}
	if err := r.compile(plan.Jobs, option, extra); err != nil {
		if mixesOpenMP && r.openMP == notInstalled {
			err = fmt.Errorf("%w\nIf it lacks omp.h: %s", err, noOpenMPLibrary)
		}
		return fmt.Errorf("%s does not compile for the host: %w", u.Source, err)
	}
	if r.rdc {
		if err := fatbin.KeepKernelLists(u.Output); err != nil {
			return err
		}
	}
	var guards []string
	if mixesOpenMP {
		if guards, err = r.openMPGuard(u); err != nil {
			return err
		}
	}
	return hostlib.Complete(r.Runner, options, u.Output, guards...)
}

// compileC has the toolchain compile a C or assembly file of a directory.
func (r *request) compileC(u clang.Unit) error {
	// Of the rules' options, those ahead of ROCm's own are the target's macros and include paths.
	preprocessor := r.sections[slices.IndexFunc(r.sections, func(s section) bool { return s.origin == fromRules })].words
	options := clang.Parse(r.words(forC)).Without(slices.Concat(clang.LinkTime, clang.Gcov)...)
	dependencies := filepath.Join(r.Dir, "reads.d")
	// A file that is only assembled leaves it empty.
	if err := os.WriteFile(dependencies, nil, 0o666); err != nil {
		return err
	}
	job := slices.Concat(clang.Job{r.facts.Compiler}, preprocessor, options.Words(), []string{"-MD", "-MF", dependencies, "-MT", "reads", "-c", u.Source, "-o", u.Output})
	if err := r.toolchain().Run(job, ""); err != nil {
		return err
	}
	read, err := clang.ReadDependencies(dependencies)
	if err != nil {
		return err
	}
	return r.checkReads(u.Source, nil, read)
}
