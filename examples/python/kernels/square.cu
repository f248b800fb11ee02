#include "square.h"

__global__ void square_kernel(float* values, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] *= values[i];
}

cudaError_t square(float* values, int count) {
  if (count == 0) return cudaSuccess;
  float* on_gpu = nullptr;
  size_t size = count * sizeof(float);
  cudaError_t error = cudaMalloc(&on_gpu, size);
  if (error != cudaSuccess) return error;
  error = cudaMemcpy(on_gpu, values, size, cudaMemcpyHostToDevice);
  if (error == cudaSuccess) {
    square_kernel<<<(count + 63) / 64, 64>>>(on_gpu, count);
    error = cudaGetLastError();
  }
  if (error == cudaSuccess) error = cudaMemcpy(values, on_gpu, size, cudaMemcpyDeviceToHost);
  cudaError_t freed = cudaFree(on_gpu);
  return error == cudaSuccess ? freed : error;
}
