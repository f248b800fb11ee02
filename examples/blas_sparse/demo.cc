#include <hipblas/hipblas.h>
#include <hipsparse/hipsparse.h>

#include <cstdio>

#include "rocm/rocm_config.h"

// hipBLAS 3 dropped its own enumeration of types for HIP's.
#if RULES_ROCM_HIPBLAS_VERSION >= 30000
constexpr auto kFloat = HIP_R_32F;
#else
constexpr auto kFloat = HIPBLAS_R_32F;
#endif

int main() {
  std::printf("hipBLAS: %s, and float is type %d\n", hipblasStatusToString(HIPBLAS_STATUS_SUCCESS), kFloat);

  hipsparseMatDescr_t matrix;
  if (hipsparseCreateMatDescr(&matrix) != HIPSPARSE_STATUS_SUCCESS) return 1;
  std::printf("hipSPARSE counts from %d.\n", hipsparseGetMatIndexBase(matrix));
  return hipsparseDestroyMatDescr(matrix);
}
