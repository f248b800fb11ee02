package builder

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

func init() { actions["HipDiagnostics"] = func() action { return new(diagnostics) } }

// missedTransformation is the optimiser's warning that it has not followed a loop's pragma.
const missedTransformation = "-Wpass-failed=transform-warning"

// diagnostics ends a split compile, and has the arguments of its front end. It passes the back end's code on. Where the
// back end had messages, it has clang give them again with the source at hand.
type diagnostics struct {
	hostCompile
	// Target is empty for the host.
	Target string `flag:"offload-arch"`
}

func (a *diagnostics) run(e *env) error {
	var made backEndResult
	if err := files.ReadJSON(e.Output+backEndSuffix, &made); err != nil {
		return err
	}
	prune := a.UnusedList != ""
	if a.compileFlags = a.plainly(); prune {
		a.UnusedList = e.Output + unusedSuffix
	}
	c, u := a.call(e), unit{Source: a.Source, Output: e.Output, ID: a.ID}
	if made.Code == nil {
		// A pragma may spare the source an error that the back end has met.
		if a.Target == "" {
			return a.hostCompile.run(e)
		}
		return (&deviceCompile{a.compileFlags, a.sourceFlags, a.Target}).run(e)
	}
	if made.Printed {
		if err := a.warnAgain(e, c, u, made.Warnings); err != nil {
			return err
		}
	}
	fmt.Fprint(e.Messages, made.LinkMessages)
	if err := os.WriteFile(e.Output, made.Code, 0o666); err != nil {
		return err
	}
	if a.Target == "" {
		if err := a.complete(e, c, u); err != nil {
			return err
		}
	}
	// What the front end made stands for the sources.
	return a.listAllUnused(e, a.Source)
}

// warnAgain compiles the source for these warnings alone, and only as far as they need.
func (a *diagnostics) warnAgain(e *env, c call, u unit, warnings []string) error {
	u.Output = filepath.Join(e.Dir, "again.o")
	s, err := e.planSide(c, a.Target, u)
	if err != nil {
		return err
	}
	job := slices.DeleteFunc(s.Compiles[0], func(arg string) bool { return strings.HasPrefix(arg, "-Werror") || arg == "-pedantic-errors" })
	if slices.Equal(warnings, []string{missedTransformation}) {
		job = job.Replace("-emit-obj", "-emit-llvm-only")
	}
	job = job.With("-Wno-everything")
	for _, option := range warnings {
		name, _, _ := strings.Cut(option, "=")
		job = job.With(name)
	}
	return e.Run(job, "")
}
