#include "layer.h"

#include "activation.h"

__global__ void activate_kernel(float* value) { *value = sigmoid(*value); }

bool activate(float* value) {
  float* on_gpu;
  if (hipMalloc(&on_gpu, sizeof *value) != hipSuccess) return false;
  bool done = hipMemcpy(on_gpu, value, sizeof *value, hipMemcpyHostToDevice) == hipSuccess;
  activate_kernel<<<1, 1>>>(on_gpu);
  done = done && hipGetLastError() == hipSuccess && hipMemcpy(value, on_gpu, sizeof *value, hipMemcpyDeviceToHost) == hipSuccess;
  return hipFree(on_gpu) == hipSuccess && done;
}
