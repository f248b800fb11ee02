#pragma once

#include <cuda_runtime_api.h>

// Squares each value on the GPU.
cudaError_t square(float* values, int count);
