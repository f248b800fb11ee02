package compile

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/fatbin"
)

// EmptyCode makes code without kernels, for a GPU that amdgpu_only leaves out. HIP 5 ends a program
// that has a bundle with no code for its GPU. Every HIP ends one whose managed variables are not in that code.
type EmptyCode struct {
	SourceFlags
	Target string `flag:"offload-arch"`
	RDC    bool   `flag:"rdc"`
	// Object is the source's object for the host, if it has one.
	Object string `flag:"object"`
}

// Run makes that code for each unit.
func (a *EmptyCode) Run(e *driver.Env) error {
	// The target's own options may force a header that refuses this GPU.
	c := driver.Call{RDC: a.RDC, Sections: driver.OnlyFormat(e.Sections)}
	return a.EachUnit(e, e.Output, func(u driver.Unit) error {
		source, err := a.managedVariables(strings.TrimPrefix(u.Output, e.Output))
		if err != nil {
			return err
		}
		// Bitcode names its source, so that lies beside the output and not in a temporary directory.
		u.Source = u.Output + ".hip"
		defer func() { _ = os.Remove(u.Source) }()
		if err := os.WriteFile(u.Source, []byte(source), 0o666); err != nil {
			return err
		}
		s, err := e.PlanDevice(c, a.Target, u, "-c")
		if err == nil {
			err = e.RunAll(s.Compiles)
		}
		if err != nil {
			return fmt.Errorf("empty code does not compile for %s: %w", a.Target, err)
		}
		return s.Finish(e.Runner, a.RDC, u.Output)
	}, nil)
}

// managedVariables returns source that defines those of the host's object, which has this name if Object is a directory.
func (a *EmptyCode) managedVariables(name string) (source string, err error) {
	if a.Object == "" {
		return "", nil
	}
	variables, err := fatbin.ManagedVariables(filepath.Join(a.Object, name))
	for i, variable := range variables {
		// Weak, since several units may have one inline variable.
		source += fmt.Sprintf("__attribute__((device, used, weak)) void* managed_%d __asm__(%q);\n", i, variable)
	}
	return source, err
}
