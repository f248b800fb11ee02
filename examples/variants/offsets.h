#ifndef OFFSETS_H_
#define OFFSETS_H_

#include <cstdint>

// Turns indices of 8-byte items into offsets from base, in the GPU's memory. Returns the name of the variant that it took.
const char* to_offsets(int count, uint64_t base, uint64_t* values);

#endif  // OFFSETS_H_
