package builder

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/split"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/files"
)

func init() { actions["HipSplitCheck"] = func() action { return new(splitCheck) } }

// checkedDefaults is what splitCheck has found.
type checkedDefaults struct{ Host, Device checkedJob }

// checkedJob says whether a compile with no options of the user's splits. Options are those of it that package split does not know.
type checkedJob struct {
	Splits  bool
	Options []string
}

// splitSample has what a back end might treat otherwise on its own: arithmetic that may be fused or not, functions of
// the device libraries that it may replace with others, exceptions, and inline assembly.
const splitSample = `
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, struct ihipStream_t*);
extern "C" __attribute__((device)) float __ocml_native_sin_f32(float), __ocml_native_cos_f32(float);
__attribute__((host, device)) float sum(const float* x) {
  float fused = x[0] * x[1] + x[2];
  {
#pragma clang fp contract(off)
    return fused * x[3] + x[4] / x[5];
  }
}
__attribute__((global)) void kernel(float* x) {
  x[0] = sum(x) + __ocml_native_sin_f32(x[6]) * __ocml_native_cos_f32(x[6]);
  asm volatile("");
}
struct Guard { virtual ~Guard(); };
int host(int (*f)()) { static thread_local int once = f(); Guard guard; return once + f(); }
`

// splitCheck compiles a sample in one job and in two, once for a whole build. So a clang that
// has new defaults is split too, and one that would make other code is not.
type splitCheck struct{}

func (splitCheck) run(e *env) error {
	source, err := e.Write("sample.hip", splitSample)
	if err != nil {
		return err
	}
	c := call{sections: sections{{fromROCm, e.sections.of(fromROCm)}, {fromUser, []string{"-O3", "-nogpuinc"}}}}
	u := unit{Source: source, Output: filepath.Join(e.Dir, "host.o"), ID: "sample"}
	var checked checkedDefaults
	// What keeps the sample from compiling is for the real compiles to report.
	if s, err := e.planSide(c, "", u); err == nil {
		checked.Host = checkSplit(e.Runner, s)
	}
	if s, err := e.planSide(c, "gfx90a", u); err == nil {
		checked.Device = checkSplit(e.Runner, s)
	}
	return files.WriteJSON(e.Output, checked)
}

func checkSplit(r clang.Runner, s steps) checkedJob {
	r.Messages = io.Discard
	halves, unknown := split.Divide(s.Compiles[0], filepath.Join(r.Dir, "sample.bc"))
	resultOf := func(jobs ...clang.Job) ([]byte, error) {
		output := filepath.Join(r.Dir, "result")
		if err := errors.Join(runCompiles(r, jobs, nil), s.finish(r, false, output)); err != nil {
			return nil, err
		}
		return os.ReadFile(output)
	}
	whole, wholeErr := resultOf(s.Compiles...)
	divided, err := resultOf(halves.FrontEnd, halves.BackEnd)
	return checkedJob{wholeErr == nil && err == nil && bytes.Equal(whole, divided), unknown}
}
