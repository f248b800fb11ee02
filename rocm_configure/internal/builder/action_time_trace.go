package builder

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

func init() { actions["HipTimeTrace"] = func() action { return new(timeTrace) } }

// timeTrace writes clang's -ftime-trace file. It is a view of a hostCompile or a deviceCompile.
type timeTrace struct {
	hostCompile
	// Target is empty for the host.
	Target string `flag:"offload-arch"`
}

func (a *timeTrace) run(e *env) error {
	v := view{extension: ".json"}
	if a.Target == "" && a.RDC {
		// Without rdc, the host's object has this in its name already.
		v.extension = ".host.json"
	}
	c := a.call(e)
	c.sections = append(withoutSavedFiles(c.sections), section{fromUser, []string{"-ftime-trace"}})
	return a.eachUnit(e, v.beside(e.Output), func(u unit) error {
		trace := u.Output
		if a.Shards > 0 {
			trace = strings.TrimSuffix(trace, ".o") + ".json"
		}
		u.Output = filepath.Join(e.Dir, "traced.o")
		s, err := e.planSide(c, a.Target, u)
		if err != nil {
			return err
		}
		// Up to clang 16, the option takes no file, and the trace lies beside the output.
		job, written := s.Compiles[0], view{extension: ".json"}.beside(s.compiled())
		if !slices.Contains(job, "-ftime-trace") {
			// The driver may have given the GPU's compile none of these options.
			given := e.sections.options(forDevice, nil).Only("-ftime-trace-").Args()
			job = job.With(append(given, "-ftime-trace="+written)...)
		}
		if _, err := a.plainly().compile(e, a.Source, []clang.Job{job}); err != nil {
			return fmt.Errorf("%s does not compile: %w", u.Source, err)
		}
		return files.Copy(written, trace)
	}, nil)
}
