#ifndef SAXPY_H_
#define SAXPY_H_

#include <hip/hip_runtime_api.h>

// Sets y to a * x + y. Both arrays lie in the GPU's memory.
hipError_t saxpy(int count, float a, const float* x, float* y);

#endif  // SAXPY_H_
