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

// hostCompile makes the host's object. Without rdc, that has a placeholder for its bundle. In a split compile it is the front end.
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
	if err := a.eachUnit(e, e.Output, func(u unit) error { return a.compileHIP(e, c, u) }, func(u unit) error { return a.compileC(e, u) }); err != nil {
		return err
	}
	return a.listUnread(e, a.sourceFlags)
}

func (a *hostCompile) compileHIP(e *env, c call, u unit) error {
	if a.Notes != "" {
		// Bazel wants the file whether or not clang writes it.
		if err := os.WriteFile(a.Notes, nil, 0o666); err != nil {
			return err
		}
	}
	if err := a.makeObject(e, c, u); err != nil || a.SplitCheck != "" {
		return err
	}
	return a.complete(e, c, u)
}

func (a *hostCompile) makeObject(e *env, c call, u unit) error {
	planned := u
	if a.SplitCheck != "" {
		// The object itself is another action's.
		planned.Output += frontEndSuffix
	}
	s, foreign, err := e.planHost(c, e.hostOptions(c), planned)
	if err != nil {
		return err
	}
	fmt.Fprint(e.Messages, s.warnings)
	e.reportForeign(foreign)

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
	if err := a.makeCode(e, a.Source, s, u.Output, option, extra); err != nil {
		if e.mixesOpenMP(c.sections.options(forHost, nil)) && a.OpenMP == notInstalled {
			err = fmt.Errorf("%w\nIf it lacks omp.h: %s", err, noOpenMPLibrary)
		}
		return fmt.Errorf("%s does not compile for the host: %w", u.Source, err)
	}
	return nil
}

// complete adds to clang's object what another compiler's link needs.
func (a *hostCompile) complete(e *env, c call, u unit) (err error) {
	if c.rdc {
		if err := fatbin.PrepareUnit(u.Output, u.ID); err != nil {
			return err
		}
	}
	var guards []string
	if e.mixesOpenMP(c.sections.options(forHost, nil)) {
		if guards, err = a.openMPGuard(e, u); err != nil {
			return err
		}
	}
	return hostlib.Complete(e.Runner, e.hostOptions(c), u.Output, guards...)
}

// compileC has the toolchain compile a C or assembly file of a directory.
func (a *hostCompile) compileC(e *env, u unit) error {
	options := clang.Parse(e.sections.of(forC)).Without(slices.Concat(clang.LinkTime, clang.Gcov)...)
	dependencies := filepath.Join(e.Dir, "reads.d")
	// A file that is only assembled leaves it empty.
	if err := os.WriteFile(dependencies, nil, 0o666); err != nil {
		return err
	}
	job := slices.Concat(clang.Job{e.compat.Compiler}, e.sections.of(fromTarget), options.Args(), []string{"-MD", "-MF", dependencies, "-MT", "reads", "-c", e.Overlay.Real(u.Source), "-o", u.Output})
	if err := e.toolchain().Run(job, ""); err != nil {
		return err
	}
	read, err := clang.ReadDependencies(dependencies)
	if err != nil {
		return err
	}
	e.read = append(append(e.read, read...), e.Overlay.Real(u.Source))
	return a.checkReads(e, u.Source, nil, read, []string{a.Source, a.Header})
}
