#include <hip/hip_runtime.h>

#include "sum.h"

__global__ void add(int* sum) { atomicAdd(sum, blockIdx.x + 1); }

bool sum_on_gpu(int n, int* sum) {
  int* on_gpu;
  if (hipMalloc(&on_gpu, sizeof *sum) != hipSuccess) return false;
  bool done = hipMemset(on_gpu, 0, sizeof *sum) == hipSuccess;
  add<<<n, 1>>>(on_gpu);
  done = done && hipGetLastError() == hipSuccess && hipMemcpy(sum, on_gpu, sizeof *sum, hipMemcpyDeviceToHost) == hipSuccess;
  return hipFree(on_gpu) == hipSuccess && done;
}
