// A tiled matrix product with a fused activation, instantiated as a library would for its types and tile sizes.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

namespace {

struct Gelu {
  template <typename T>
  __device__ T operator()(T x) const { return T(0.5) * x * (1 + erf(x * T(0.70710678))); }
};

struct Relu {
  template <typename T>
  __device__ T operator()(T x) const { return x > 0 ? x : 0; }
};

template <typename T, typename Sum, int Tile, typename Activation>
__global__ __launch_bounds__(256) void gemm(int m, int n, int k, const T* a, const T* b, const T* bias, T* c) {
  constexpr int kDepth = 8, kEach = Tile / 16;
  __shared__ Sum rows[kDepth][Tile], columns[kDepth][Tile];
  Sum sums[kEach][kEach] = {};
  const int top = blockIdx.y * Tile, left = blockIdx.x * Tile;
  for (int start = 0; start < k; start += kDepth) {
    for (int i = threadIdx.y * 16 + threadIdx.x; i < kDepth * Tile; i += 256) {
      const int depth = start + i / Tile, place = i % Tile;
      rows[i / Tile][place] = top + place < m && depth < k ? Sum(a[(top + place) * k + depth]) : 0;
      columns[i / Tile][place] = left + place < n && depth < k ? Sum(b[depth * n + left + place]) : 0;
    }
    __syncthreads();
#pragma unroll
    for (int depth = 0; depth < kDepth; depth++) {
#pragma unroll
      for (int i = 0; i < kEach * kEach; i++) {
        sums[i / kEach][i % kEach] += rows[depth][threadIdx.y * kEach + i / kEach] * columns[depth][threadIdx.x * kEach + i % kEach];
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < kEach * kEach; i++) {
    const int row = top + threadIdx.y * kEach + i / kEach, column = left + threadIdx.x * kEach + i % kEach;
    if (row < m && column < n) c[row * n + column] = T(Activation()(sums[i / kEach][i % kEach] + Sum(bias[column])));
  }
}

template <typename T, typename Sum, int Tile>
void launch(bool gelu, int m, int n, int k, void** data) {
  const dim3 grid((n + Tile - 1) / Tile, (m + Tile - 1) / Tile), block(16, 16);
  T** p = reinterpret_cast<T**>(data);
  if (gelu) {
    gemm<T, Sum, Tile, Gelu><<<grid, block>>>(m, n, k, p[0], p[1], p[2], p[3]);
  } else {
    gemm<T, Sum, Tile, Relu><<<grid, block>>>(m, n, k, p[0], p[1], p[2], p[3]);
  }
}

template <typename T, typename Sum>
void launch(bool gelu, int m, int n, int k, void** data) {
  if (m < 256) return launch<T, Sum, 32>(gelu, m, n, k, data);
  launch<T, Sum, 64>(gelu, m, n, k, data);
}

}  // namespace

void gemm(int bytes, bool gelu, int m, int n, int k, void** data) {
  if (bytes == 2) launch<__half, float>(gelu, m, n, k, data);
  if (bytes == 4) launch<float, float>(gelu, m, n, k, data);
  if (bytes == 8) launch<double, double>(gelu, m, n, k, data);
}
