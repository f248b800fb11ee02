package builder

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/pch"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

func init() { actions["precompile"] = func() action { return new(precompile) } }

const (
	// templateName is the file in which a target's precompile leaves the driver's plan for its compiles.
	templateName = "job_template.json"
	// unfitName is the one in which it says why there is no header.
	unfitName = "unfit"
)

// precompile fills a directory for the host or one GPU: with the target's header if it has one, and otherwise with the common ones.
type precompile struct {
	compileFlags
	// Target is empty for the host.
	Target string `flag:"offload-arch"`
	// OfTarget says that these are the very options of some compiles, which can so be left a template.
	OfTarget bool `flag:"of-target"`
}

func (a *precompile) run(e *env) error {
	c, err := a.call(e)
	if err := errors.Join(err, os.MkdirAll(e.Output, 0o777)); err != nil {
		return err
	}
	ask := func(u clang.Unit) (plan clang.Plan, err error) {
		if a.Target == "" {
			plan, _, err = e.planHost(c, e.hostOptions(c), u)
			return plan, err
		}
		jobs, err := e.planDevice(c, a.Target, u, "-c")
		return jobs.plan, err
	}
	if a.OfTarget {
		c.template = e.Record(ask)
		if err := files.WriteJSON(filepath.Join(e.Output, templateName), c.template); err != nil {
			return err
		}
	}
	// A call that the driver refuses is for the compiles to report.
	plan, _ := ask(clang.Unit{Source: os.DevNull, Output: filepath.Join(e.Dir, "pch.o"), ID: "pch"})
	jobs := plan.Jobs
	if a.Target != "" {
		jobs = sortJobs(plan).compiles
	}
	header, err := a.makeHeader(e, jobs)
	if unfit := pch.Unfit(""); errors.As(err, &unfit) {
		err = os.WriteFile(filepath.Join(e.Output, unfitName), []byte(unfit), 0o666)
	}
	if err != nil {
		return err
	}
	return a.listUnused(e, header.Files())
}

func (a *precompile) makeHeader(e *env, jobs []clang.Job) (*pch.Header, error) {
	switch {
	case len(jobs) == 0:
		return nil, pch.Unfit("clang refuses the options")
	case len(jobs) > 1:
		return nil, pch.Unfit("clang compiles in several steps, as with -save-temps")
	case a.Header != "":
		return pch.MakeOwn(e.Runner, jobs[0], e.Output, a.precompiled())
	}
	return pch.MakeCommon(e.Runner, jobs[0], e.Output, a.precompiled())
}
