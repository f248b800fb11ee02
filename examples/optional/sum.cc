#include "sum.h"

#include "rocm/rocm_config.h"

Sum sum_to(int n) {
#if RULES_ROCM_HAS_HIP_RUNTIME
  int sum;
  if (sum_on_gpu(n, &sum)) return {sum, true};
#endif
  return {n * (n + 1) / 2, false};
}
