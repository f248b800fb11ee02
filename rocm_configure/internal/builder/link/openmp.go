package link

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/hostlib"
)

// ChooseOpenMP writes what a link takes for an archive: a linker script that adds LLVM's library if the objects
// need it. As an archive, it comes ahead of all linkopts, and so of -lgomp.
type ChooseOpenMP struct {
	// Library is LLVM's.
	Library string   `flag:"openmp"`
	Objects []string `flag:"object"`
}

// Run writes an empty archive where no object needs the library.
func (a *ChooseOpenMP) Run(e *driver.Env) error {
	content, mixes := "!<arch>\n", e.MixesOpenMP()
	for _, object := range a.Objects {
		calls, err := hostlib.OpenMPCalls(object)
		if err != nil {
			return err
		}
		if len(calls) > 0 && mixes {
			// gold seeks a script's inputs only by name, in the directories of -L.
			content = fmt.Sprintf("EXTERN(%s)\nINPUT(\"%s\" -ldl)\n", calls[0], filepath.Base(a.Library))
		}
	}
	return os.WriteFile(e.Output, []byte(content), 0o666)
}
