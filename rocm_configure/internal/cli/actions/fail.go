package actions

import (
	"errors"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/cli/report"
)

// fail stands in for an action that cannot run. A rule that fails here, and not in analysis, keeps cquery working.
type fail struct {
	Message string `flag:"message"`
}

func (a *fail) Run() error { return errors.New(a.Message) }

// rejectTargets says what is wrong with a list of GPU targets that Starlark could not look up.
type rejectTargets struct {
	// Setting is where List comes from.
	Setting   string `flag:"setting"`
	List      string `flag:"list"`
	Supported string `flag:"supported"`
	Detected  string `flag:"detected"`
}

func (a *rejectTargets) Run() error {
	_, diagnostics := gpu.Resolver{Supported: gpu.Split(a.Supported), Detected: gpu.Split(a.Detected)}.Resolve(a.List, a.Setting)
	if !diagnostics.Failed() {
		return errors.New(a.Setting + " cannot be read. List its targets with commas, such as gfx90a,gfx942")
	}
	return errors.New(report.PlainText(diagnostics))
}
