#ifndef ACTIVATION_H_
#define ACTIVATION_H_

#include <hip/hip_runtime.h>

__device__ float sigmoid(float x);

#endif  // ACTIVATION_H_
