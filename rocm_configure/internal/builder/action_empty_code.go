package builder

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/fatbin"
)

func init() { actions["HipEmptyCode"] = func() action { return new(emptyCode) } }

// formatOptions are the options on which all code of a bundle or a device link must agree.
var formatOptions = []string{"-mcode-object-version", "-mprintf-kind", "-fshort-wchar", "--offload-new-driver", "--no-offload-new-driver"}

// onlyFormat returns the options for device code that is no part of the target's own.
func onlyFormat(all sections) sections {
	return sections{
		{fromROCm, all.of(fromROCm)},
		{forDevice, append(all.options(forDevice, nil).Only(formatOptions...).Args(), "-nogpuinc")},
	}
}

// emptyCode makes code without kernels, for a GPU that amdgpu_only leaves out. HIP 5 ends a program
// that has a bundle with no code for its GPU. Every HIP ends one whose managed variables are not in that code.
type emptyCode struct {
	sourceFlags
	Target string `flag:"offload-arch"`
	RDC    bool   `flag:"rdc"`
	// Object is the source's output of host_compile, if it has one.
	Object string `flag:"object"`
}

func (a *emptyCode) run(e *env) error {
	// The target's own options may force a header that refuses this GPU.
	c := call{rdc: a.RDC, sections: onlyFormat(e.sections)}
	return a.eachUnit(e, e.Output, func(u unit) error {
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
		return (&deviceCompile{compileFlags: compileFlags{RDC: a.RDC}, Target: a.Target}).compileUnit(e, c, u)
	}, nil)
}

// managedVariables returns source that defines those of the host's object, which has this name if Object is a directory.
func (a *emptyCode) managedVariables(name string) (source string, err error) {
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
