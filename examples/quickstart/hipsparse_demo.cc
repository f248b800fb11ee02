#include <hip/hip_runtime_api.h>
#include <hipsparse/hipsparse.h>

#include <cstdio>

#include "rocm/rocm_config.h"
#include "saxpy.h"

static bool ok(hipError_t error) {
  if (error != hipSuccess) std::fprintf(stderr, "HIP failed with error %d\n", error);
  return error == hipSuccess;
}

static bool run_kernel() {
  float values[2] = {1, 2};
  void* memory;
  if (!ok(hipMalloc(&memory, sizeof values))) return false;
  float* on_gpu = static_cast<float*>(memory);
  bool done = ok(hipMemcpy(on_gpu, values, sizeof values, hipMemcpyHostToDevice)) &&
              ok(saxpy(1, 3, on_gpu, on_gpu + 1)) &&
              ok(hipMemcpy(values, on_gpu, sizeof values, hipMemcpyDeviceToHost));
  bool right = done && values[1] == 5;
  if (done) std::printf("The kernel says 3 * 1 + 2 = %g, which is %s.\n", values[1], right ? "right" : "WRONG");
  return ok(hipFree(memory)) && right;
}

int main() {
  std::printf("Built with ROCm %d and hipSPARSE %d.\n", RULES_ROCM_VERSION, RULES_ROCM_HIPSPARSE_VERSION);

  // A descriptor lies in the host's memory, so this works without a GPU.
  hipsparseMatDescr_t matrix;
  if (hipsparseCreateMatDescr(&matrix) != HIPSPARSE_STATUS_SUCCESS) return 1;
  std::printf("hipSPARSE counts from %d.\n", hipsparseGetMatIndexBase(matrix));
  hipsparseDestroyMatDescr(matrix);

  int gpus = 0;
  if (hipGetDeviceCount(&gpus) != hipSuccess || gpus == 0) {
    std::puts("There is no AMD GPU here, so the kernel is not launched.");
    return 0;
  }
  return run_kernel() ? 0 : 1;
}
