#include <cstdio>

#include "rocm/rocm_config.h"
#include "sum.h"

int main() { std::printf("The sum is %d, built %s ROCm.\n", sum_to(100), RULES_ROCM_VERSION ? "with" : "without"); }
