// What the driver and the processor share.
#ifndef SIMGPU_PROCESSOR_H_
#define SIMGPU_PROCESSOR_H_

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Memory that the GPU sees at `address`, and the CPU at `bytes`.
struct region {
  uint64_t address, size;
  void* bytes;
};

// The type of simgpuRun, which runs a dispatch packet to its end, or says on stderr why it cannot.
typedef bool run_function(uint64_t packet, struct region* regions, size_t count);

#endif  // SIMGPU_PROCESSOR_H_
