package link

import (
	"fmt"
	"io"
	"os"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/catalog/gpu"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/objfile/offload"
)

// SelectCode picks the code object for one GPU, from code objects and bundles of them.
type SelectCode struct {
	Target string   `flag:"offload-arch"`
	Files  []string `flag:"file"`
}

// Run fails unless exactly one fits best.
func (a *SelectCode) Run(e *driver.Env) error {
	built, err := gpu.ParseTarget(a.Target)
	if err != nil {
		return err
	}
	var all []prebuiltCode
	contents := map[int][]byte{}
	for _, path := range a.Files {
		count := len(all)
		err := offload.EachCode(path, func(target gpu.Target, code *io.SectionReader) (err error) {
			if target.LinksInto(built) {
				contents[len(all)], err = io.ReadAll(code)
			}
			all = append(all, prebuiltCode{path, target})
			return err
		})
		if err != nil {
			return err
		}
		if len(all) == count {
			return fmt.Errorf("%s has %s in its srcs, which has no code for an AMD GPU", e.Label, path)
		}
	}
	switch best := bestFor(built, all); {
	case len(best) == 0:
		return lacksCode(e, built, all)
	case len(best) > 1:
		return fmt.Errorf("%s has two code objects for %s, in %s and %s, and a module is one. Give each its own hip_code_object",
			e.Label, built, all[best[0]].name, all[best[1]].name)
	case !isCodeObject(contents[best[0]]):
		return fmt.Errorf("the code for %s in %s is not linked, so the runtime cannot load it. Link it with `ld.lld -shared`, or give %s its bitcode or assembly",
			built, all[best[0]].name, e.Label)
	default:
		return os.WriteFile(e.Output, contents[best[0]], 0o666)
	}
}
