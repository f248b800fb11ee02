#include <hip/hip_runtime_api.h>

#include <cstdio>

#include "lanes.h"

int main() {
  hipModule_t module;
  hipFunction_t kernel;
  void* on_gpu = nullptr;
  void* arguments[] = {&on_gpu};
  int lanes = 0;
  // The runtime picks the code for this machine's GPU from the bundle.
  bool ran = hipMalloc(&on_gpu, sizeof lanes) == hipSuccess &&
             hipModuleLoadData(&module, lanes_code) == hipSuccess &&
             hipModuleGetFunction(&kernel, module, "lanes") == hipSuccess &&
             hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr) == hipSuccess &&
             hipMemcpy(&lanes, on_gpu, sizeof lanes, hipMemcpyDeviceToHost) == hipSuccess;
  if (!ran) {
    std::printf("None of the %zu bytes of device code runs on this machine.\n", lanes_code_size);
    return 1;
  }
  std::printf("This GPU's kernel is tuned for %d lanes.\n", lanes);
}
