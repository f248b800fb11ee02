package builder

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/fatbin"
)

// ofTheFormat are the options on which all code of a bundle or a device link must agree.
var ofTheFormat = []string{"-mcode-object-version", "-mprintf-kind", "-fshort-wchar", "--offload-new-driver", "--no-offload-new-driver"}

// compileBlank makes code without kernels, for a GPU that amdgpu_only leaves out. HIP 5 ends a program
// that has a bundle with no code for its GPU. Every HIP ends one whose managed variables are not in that code.
func (r *request) compileBlank(u clang.Unit) error {
	if r.isForC(u.Source) {
		return nil
	}
	var source strings.Builder
	for _, object := range r.objects {
		names, err := fatbin.ManagedVariables(filepath.Join(object, strings.TrimPrefix(u.Output, r.output)))
		if err != nil {
			return err
		}
		for i, name := range names {
			// Weak, since several units may have one inline variable.
			fmt.Fprintf(&source, "__attribute__((device, used, weak)) void* managed_%d __asm__(%q);\n", i, name)
		}
	}
	// Bitcode names its source, so that lies beside the output and not in a temporary directory.
	u.Source = u.Output + ".hip"
	defer func() { _ = os.Remove(u.Source) }()
	if err := os.WriteFile(u.Source, []byte(source.String()), 0o666); err != nil {
		return err
	}
	// The target's own options may force a header that refuses this GPU.
	blank := *r
	blank.mode = ""
	blank.sections = []section{
		{fromRules, r.words(fromRules)},
		{forDevice, append(r.given(forDevice, unchanged).Only(ofTheFormat...).Words(), "-nogpuinc")},
	}
	return blank.compileDevice(u)
}
