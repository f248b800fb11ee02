#include <cstdio>
#include <cstdlib>

#include "square.h"

static void check(hipError_t error) {
  if (error == hipSuccess) return;
  std::fprintf(stderr, "%s\n", hipGetErrorString(error));
  std::exit(1);
}

int main() {
  int values[3] = {1, 2, 3};
  int* on_gpu;
  check(hipMalloc(&on_gpu, sizeof values));
  check(hipMemcpy(on_gpu, values, sizeof values, hipMemcpyHostToDevice));
  square<<<1, 3>>>(on_gpu);
  check(hipGetLastError());
  check(hipMemcpy(values, on_gpu, sizeof values, hipMemcpyDeviceToHost));
  check(hipFree(on_gpu));
  return values[0] == 1 && values[1] == 4 && values[2] == 9 ? 0 : 1;
}
