// What the kernels of a small library share.
#pragma once

#include <hip/hip_runtime.h>
#include <hip/hip_fp16.h>

#include <cstdint>
#include <cstdio>
#include <vector>

constexpr int kBlock = 256;

inline dim3 blocks_for(int64_t count) { return dim3((count + kBlock - 1) / kBlock); }

__device__ inline int64_t position() { return int64_t(blockIdx.x) * blockDim.x + threadIdx.x; }

template <typename T>
__device__ T sum_of_wave(T x) {
  for (int distance = warpSize / 2; distance > 0; distance /= 2) x += __shfl_down(x, distance);
  return x;
}
