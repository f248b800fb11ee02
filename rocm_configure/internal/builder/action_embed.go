package builder

import (
	"fmt"
	"path/filepath"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/fatbin"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/hostlib"
)

func init() { actions["HipEmbed"] = func() action { return new(embed) } }

// embed makes the object that gives the result of a device link to the host objects of its units.
type embed struct {
	bundleFlags
	Objects []string `flag:"object"`
}

func (a *embed) run(e *env) error {
	units, err := fatbin.ReadUnits(a.Objects)
	if err != nil {
		return err
	}
	var others []string
	if len(units.Listed) > 0 {
		if len(units.Registering) > 0 {
			return fmt.Errorf("%s could not launch its kernels: %s is from clang's new offload driver, and %s from the old one. "+
				"Choose one for all HIP code, as with --@rules_rocm//rocm:copts=--offload-new-driver", e.Label, units.Listed[0], units.Registering[0])
		}
		registration, err := a.registration(e)
		if err != nil {
			return err
		}
		others = append(others, registration)
	}
	stub := filepath.Join(e.Dir, "stub.o")
	if err := hostlib.Add(e.Runner, e.machineOptions(), units.Stub(), stub, others...); err != nil {
		return err
	}
	return a.fill(e, stub, a.Code, e.Output)
}

// registration returns the object with which the new driver registers the listed kernels. It is the
// same for all device code, so it comes from the link of none.
func (a *embed) registration(e *env) (string, error) {
	s, err := e.planLink(e.sections, a.Targets[0], "--offload-new-driver")
	if err != nil {
		return "", err
	}
	bitcode, err := s.orEmpty(e.Runner, nil)
	if err != nil {
		return "", err
	}
	return s.wrap(e.Runner, bitcode)
}
