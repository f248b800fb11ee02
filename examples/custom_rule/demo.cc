#include <hip/hip_runtime_api.h>

#include <cstdio>

// Runs the kernel of a code object, and tells whether that worked.
static bool run(const char* path, int* answer) {
  hipModule_t module;
  hipFunction_t kernel;
  void* on_gpu = nullptr;
  void* arguments[] = {&on_gpu};
  return hipModuleLoad(&module, path) == hipSuccess &&
         hipModuleGetFunction(&kernel, module, "answer") == hipSuccess &&
         hipMalloc(&on_gpu, sizeof *answer) == hipSuccess &&
         hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr) == hipSuccess &&
         hipMemcpy(answer, on_gpu, sizeof *answer, hipMemcpyDeviceToHost) == hipSuccess;
}

int main(int argc, char** argv) {
  for (int i = 1; i < argc; i++) {
    int answer = 0;
    if (run(argv[i], &answer)) {
      std::printf("%s says %d\n", argv[i], answer);
      return 0;
    }
  }
  std::puts("No code object runs on this machine.");
  return 1;
}
