package link

import (
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/hostlib"
)

// JoinObjects links the objects of generated directories into one.
type JoinObjects struct {
	Objects []string `flag:"object"`
}

// Run writes the one object.
func (a *JoinObjects) Run(e *driver.Env) error {
	return hostlib.Add(e.Runner, e.MachineOptions(), "", e.Output, a.Objects...)
}
