#include <cstdio>

#include "rocm/rocm_config.h"
#include "sum.h"

int main() {
  Sum sum = sum_to(100);
  std::printf("The sum is %d, built %s ROCm and found on the %s.\n", sum.value, RULES_ROCM_VERSION ? "with" : "without",
              sum.on_gpu ? "GPU" : "CPU");
  return sum.value == 5050 ? 0 : 1;
}
