package compilers

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/action"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/clang"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/driver"
	"github.com/rules-rocm/rules_rocm/rocm_configure/internal/builder/split"
)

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

// checkSplit compiles the sample for a GPU, or for the host if target is empty, in one job and in two. So a clang
// that has new defaults is split too, and one that would make other code is not. What keeps the sample from
// compiling is for the real compiles to report. e is a copy, so that both checks can run at once.
func checkSplit(e driver.Env, target string) driver.SplitCheck {
	e.Dir, e.Messages, e.Verbose = filepath.Join(e.Dir, "split"+target), nil, false
	e.Sections = action.Sections{{Origin: action.FromROCm, Args: e.Sections.Of(action.FromROCm)}, {Origin: action.FromUser, Args: []string{"-O3", "-nogpuinc"}}}
	if os.Mkdir(e.Dir, 0o777) != nil {
		return driver.SplitCheck{}
	}
	source, writeErr := e.Write("sample.hip", splitSample)
	s, err := e.PlanSide(driver.Call{Sections: e.Sections}, target, driver.Unit{Source: source, Output: filepath.Join(e.Dir, "host.o"), ID: "sample"})
	if errors.Join(writeErr, err) != nil {
		return driver.SplitCheck{}
	}
	resultOf := func(jobs ...clang.Job) ([]byte, error) {
		if err := e.RunAll(jobs); err != nil {
			return nil, err
		}
		// The new driver's compile leaves bitcode, whose bytes say little.
		if s.Wrapper == nil {
			return os.ReadFile(s.Compiled())
		}
		linked := filepath.Join(e.Dir, "linked")
		err := s.Finish(e.Runner, false, linked)
		code, readErr := os.ReadFile(linked)
		return code, errors.Join(err, readErr)
	}
	module := filepath.Join(e.Dir, "sample.ll")
	backEnd, unknown := split.BackEnd(s.Compiles[0], module)
	whole, wholeErr := resultOf(s.Compiles...)
	divided, err := resultOf(split.FrontEnd(s.Compiles[0], module), backEnd)
	return driver.SplitCheck{Same: wholeErr == nil && err == nil && bytes.Equal(whole, divided), Defaults: unknown}
}
