package builder

import "github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/hostlib"

func init() { actions["HipJoin"] = func() action { return new(join) } }

// join links the objects of generated directories into one.
type join struct {
	Objects []string `flag:"object"`
}

func (a *join) run(e *env) error {
	return hostlib.Add(e.Runner, e.machineOptions(), "", e.Output, a.Objects...)
}
