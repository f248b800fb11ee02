#ifndef CHECK_H_
#define CHECK_H_

#include <hip/hip_runtime.h>

#include <cstdio>

// Ends the program if a call has failed.
void check(hipError_t error);

// Whether launch(count, values) squares values that lie in the GPU's memory.
template <typename Launch>
bool squares(Launch launch) {
  int values[3] = {1, 2, 3};
  int* on_gpu;
  check(hipMalloc(&on_gpu, sizeof values));
  check(hipMemcpy(on_gpu, values, sizeof values, hipMemcpyHostToDevice));
  launch(3, on_gpu);
  check(hipGetLastError());
  check(hipMemcpy(values, on_gpu, sizeof values, hipMemcpyDeviceToHost));
  check(hipFree(on_gpu));
  std::printf("The squares are %d, %d and %d.\n", values[0], values[1], values[2]);
  return values[0] == 1 && values[1] == 4 && values[2] == 9;
}

#endif  // CHECK_H_
