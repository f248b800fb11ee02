#ifndef OFFSETS_MI300_H_
#define OFFSETS_MI300_H_

#include <hip/hip_runtime.h>

#include <cstdint>

// It exists only on gfx942.
__global__ void offsets_mi300(uint64_t base, uint64_t* values);

#endif  // OFFSETS_MI300_H_
