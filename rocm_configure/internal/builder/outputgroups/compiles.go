// Package outputgroups is the actions that show what the compiler made. They run the jobs of the real compiles and links again.
package outputgroups

import (
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/compile"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
)

// compiles are those of one source. Each action costs analysis, so one serves them all.
type compiles struct {
	compile.Flags
	// Targets has one for each of the action's outputs. The host's is empty.
	Targets []string `flag:"offload-arch"`
	// Bitcode is empty, or has the target's own bitcode for each GPU.
	Bitcode []string `flag:"link-bitcode"`
}

// each calls write for every unit and target. In a directory of outputs, the files get this extension.
func (a compiles) each(e *driver.Env, extension string, write func(c driver.Call, target string, u driver.Unit) error) error {
	for i, target := range a.Targets {
		c := a.Call(e)
		c.Sections = driver.WithoutSavedFiles(c.Sections)
		if i < len(a.Bitcode) {
			c.Bitcode = a.Bitcode[i]
		}
		err := a.EachUnit(e, e.Outputs[i], func(u driver.Unit) error {
			if a.Shards > 0 {
				u.Output = strings.TrimSuffix(u.Output, ".o") + extension
			}
			return write(c, target, u)
		}, nil)
		if err != nil {
			return err
		}
	}
	return nil
}
