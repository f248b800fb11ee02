package builder

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/pch"
)

func init() { actions["HipPrecompile"] = func() action { return new(precompile) } }

// unfitName is the file in which precompile says why there is no header.
const unfitName = "unfit"

// precompile fills a directory for the host or one GPU: with the target's header if it has one, and otherwise with the common ones.
type precompile struct {
	compileFlags
	// Target is empty for the host.
	Target string `flag:"offload-arch"`
}

func (a *precompile) run(e *env) error {
	if err := os.MkdirAll(e.Output, 0o777); err != nil {
		return err
	}
	// A call that the driver refuses has no jobs, and is for the real compiles to report.
	s, _ := e.planSide(a.call(e), a.Target, unit{Source: os.DevNull, Output: filepath.Join(e.Dir, "pch.o"), ID: "pch"})
	header, err := a.makeHeader(e, s.Compiles)
	if unfit := pch.Unfit(""); errors.As(err, &unfit) {
		err = os.WriteFile(filepath.Join(e.Output, unfitName), []byte(unfit), 0o666)
	}
	if err != nil {
		return err
	}
	return a.listUnused(e, header.Files())
}

func (a *precompile) makeHeader(e *env, jobs []clang.Job) (*pch.Header, error) {
	switch {
	case len(jobs) == 0:
		return nil, pch.Unfit("clang refuses the options")
	case len(jobs) > 1:
		return nil, pch.Unfit("clang compiles in several steps, as with -save-temps")
	case a.Header != "":
		return pch.MakeOwn(e.Runner, jobs[0], e.Output, a.precompiled())
	}
	return pch.MakeCommon(e.Runner, jobs[0], e.Output, a.precompiled())
}
