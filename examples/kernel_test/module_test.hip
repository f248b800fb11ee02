#include "check.h"

int main(int, char** argv) {
  hipModule_t module;
  hipFunction_t square;
  check(hipModuleLoad(&module, argv[1]));
  check(hipModuleGetFunction(&square, module, "square"));
  bool right = squares([&](int count, int* values) {
    void* arguments[] = {&values};
    check(hipModuleLaunchKernel(square, 1, 1, 1, count, 1, 1, 0, nullptr, arguments, nullptr));
  });
  check(hipModuleUnload(module));
  return right ? 0 : 1;
}
