#include <hip/hip_runtime.h>

extern "C" __global__ void answer(int* out) { *out = 42 + threadIdx.x; }
