#include "common.h"

template <typename T>
__global__ void scale_NUMBER(int64_t count, T factor, const T* x, T* y) {
  if (position() < count) y[position()] = factor * x[position()] + sum_of_wave(y[position()]) + NUMBER;
}

void launch_NUMBER(int64_t count, const float* x, float* y, hipStream_t stream) {
  scale_NUMBER<<<blocks_for(count), kBlock, 0, stream>>>(count, 2.0f, x, y);
}
