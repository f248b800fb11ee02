#include "offsets_mi300.h"

__global__ void offsets_mi300(uint64_t base, uint64_t* values) {
  uint64_t offset;
  // One instruction shifts and adds. Earlier GPUs lack it.
  asm("v_lshl_add_u64 %0, %1, 3, %2" : "=v"(offset) : "v"(values[threadIdx.x]), "v"(base));
  values[threadIdx.x] = offset;
}
