#include <hip/hip_runtime.h>

#include <cstring>

#include "offsets.h"
#ifdef WITH_MI300
#include "offsets_mi300.h"
#endif

__global__ void offsets_anywhere(uint64_t base, uint64_t* values) { values[threadIdx.x] = base + 8 * values[threadIdx.x]; }

#ifdef WITH_MI300
// The name may go on with features, as in gfx942:xnack-.
static bool gpu_is(const char* processor) {
  int device;
  hipDeviceProp_t properties;
  return hipGetDevice(&device) == hipSuccess && hipGetDeviceProperties(&properties, device) == hipSuccess &&
         std::strncmp(properties.gcnArchName, processor, std::strlen(processor)) == 0;
}
#endif

const char* to_offsets(int count, uint64_t base, uint64_t* values) {
#ifdef WITH_MI300
  if (gpu_is("gfx942")) {
    offsets_mi300<<<1, count>>>(base, values);
    return "the MI300 variant";
  }
#endif
  offsets_anywhere<<<1, count>>>(base, values);
  return "the fallback";
}
