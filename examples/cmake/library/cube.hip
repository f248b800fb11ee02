#include "cube.h"

#include <hip/hip_runtime.h>

__global__ void cube_kernel(int* x) { *x = *x * *x * *x; }

bool cube(int* x) {
  int* on_gpu = nullptr;
  if (hipMalloc(&on_gpu, sizeof *x) != hipSuccess) return false;
  bool ok = hipMemcpy(on_gpu, x, sizeof *x, hipMemcpyHostToDevice) == hipSuccess;
  cube_kernel<<<1, 1>>>(on_gpu);
  ok = ok && hipGetLastError() == hipSuccess && hipMemcpy(x, on_gpu, sizeof *x, hipMemcpyDeviceToHost) == hipSuccess;
  return hipFree(on_gpu) == hipSuccess && ok;
}
