#include <hip/hip_runtime.h>

#include <cinttypes>
#include <cstdio>

#include "offsets.h"

int main() {
  uint64_t values[] = {1, 2}, *on_gpu;
  if (hipMalloc(&on_gpu, sizeof values) != hipSuccess) {
    std::puts("There is no GPU to find the offsets on.");
    return 0;
  }
  if (hipMemcpy(on_gpu, values, sizeof values, hipMemcpyHostToDevice) != hipSuccess) return 1;
  const char* variant = to_offsets(2, 100, on_gpu);
  if (hipGetLastError() != hipSuccess || hipMemcpy(values, on_gpu, sizeof values, hipMemcpyDeviceToHost) != hipSuccess) return 1;
  std::printf("The offsets are %" PRIu64 " and %" PRIu64 ", by %s.\n", values[0], values[1], variant);
  return values[0] == 108 && values[1] == 116 ? 0 : 1;
}
