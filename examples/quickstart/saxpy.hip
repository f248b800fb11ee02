#include "saxpy.h"

#include <hip/hip_runtime.h>

__global__ void saxpy_kernel(int count, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) y[i] += a * x[i];
}

hipError_t saxpy(int count, float a, const float* x, float* y) {
  constexpr int kBlock = 256;
  saxpy_kernel<<<(count + kBlock - 1) / kBlock, kBlock>>>(count, a, x, y);
  return hipGetLastError();
}
