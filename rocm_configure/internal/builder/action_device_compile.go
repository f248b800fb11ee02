package builder

import (
	"fmt"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

func init() { actions["HipDeviceCompile"] = func() action { return new(deviceCompile) } }

// deviceCompile makes a code object for one GPU, or with rdc bitcode.
type deviceCompile struct {
	compileFlags
	sourceFlags
	Target string `flag:"offload-arch"`
}

func (a *deviceCompile) run(e *env) error {
	return a.eachUnit(e, e.Output, func(u unit) error { return a.compileUnit(e, a.call(e), u) }, nil)
}

func (a *deviceCompile) compileUnit(e *env, c call, u unit) error {
	jobs, err := e.planDevice(c, a.Target, u, "-c")
	if err != nil {
		return err
	}
	fmt.Fprint(e.Messages, jobs.plan.Warnings)
	if err := a.compile(e, a.Source, jobs.compiles); err != nil {
		return fmt.Errorf("%s does not compile for %s: %w", u.Source, a.Target, err)
	}
	if c.rdc {
		return files.Copy(jobs.compiled(), u.Output)
	}
	return jobs.link(e.Runner, []string{jobs.compiled()}, u.Output)
}
