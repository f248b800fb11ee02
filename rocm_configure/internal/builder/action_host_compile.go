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

func init() { actions["HipHostCompile"] = func() action { return new(hostCompile) } }

// hostCompile makes the host's object. Without rdc, that has a placeholder for its bundle.
type hostCompile struct {
	compileFlags
	sourceFlags
	openMPFlags
	// Notes is gcov's file, where Bazel collects the source's coverage.
	Notes string `flag:"notes"`
}

func (a *hostCompile) run(e *env) error {
	c := a.call(e)
	c.coverage = a.Notes != ""
	return a.eachUnit(e, e.Output, func(u unit) error { return a.compileHIP(e, c, u) }, func(u unit) error { return a.compileC(e, u) })
}

func (a *hostCompile) compileHIP(e *env, c call, u unit) error {
	options, mixesOpenMP := e.hostOptions(c), e.mixesOpenMP(c.sections.options(forHost, nil))
	plan, foreign, err := e.planHost(c, options, u)
	if err != nil {
		return err
	}
	fmt.Fprint(e.Messages, plan.Warnings)
	e.reportForeign(foreign)
	if a.Notes != "" {
		// Bazel wants the file whether or not clang writes it.
		if err := os.WriteFile(a.Notes, nil, 0o666); err != nil {
			return err
		}
	}

	// Its place is beside the object, since debug information may name it.
	extra := u.Output + ".h"
	defer func() { _ = os.Remove(extra) }()
	option, content := "-fcuda-include-gpubinary", fatbin.Placeholder
	if c.rdc {
		option, content = "-include", fatbin.Marker(u.ID)
	}
	if err := os.WriteFile(extra, []byte(content), 0o666); err != nil {
		return err
	}
	if err := a.compile(e, a.Source, plan.Jobs, option, extra); err != nil {
		if mixesOpenMP && a.OpenMP == notInstalled {
			err = fmt.Errorf("%w\nIf it lacks omp.h: %s", err, noOpenMPLibrary)
		}
		return fmt.Errorf("%s does not compile for the host: %w", u.Source, err)
	}
	if c.rdc {
		if err := fatbin.KeepKernelLists(u.Output); err != nil {
			return err
		}
	}
	var guards []string
	if mixesOpenMP {
		if guards, err = a.openMPGuard(e, u); err != nil {
			return err
		}
	}
	return hostlib.Complete(e.Runner, options, u.Output, guards...)
}

// compileC has the toolchain compile a C or assembly file of a directory.
func (a *hostCompile) compileC(e *env, u unit) error {
	options := clang.Parse(e.sections.of(forC)).Without(slices.Concat(clang.LinkTime, clang.Gcov)...)
	dependencies := filepath.Join(e.Dir, "reads.d")
	// A file that is only assembled leaves it empty.
	if err := os.WriteFile(dependencies, nil, 0o666); err != nil {
		return err
	}
	job := slices.Concat(clang.Job{e.compat.Compiler}, e.sections.of(fromTarget), options.Args(), []string{"-MD", "-MF", dependencies, "-MT", "reads", "-c", u.Source, "-o", u.Output})
	if err := e.toolchain().Run(job, ""); err != nil {
		return err
	}
	read, err := clang.ReadDependencies(dependencies)
	if err != nil {
		return err
	}
	return a.checkReads(e, u.Source, nil, read, []string{a.Source, a.Header})
}
