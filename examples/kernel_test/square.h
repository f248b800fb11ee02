#ifndef SQUARE_H_
#define SQUARE_H_

#include <hip/hip_runtime.h>

// Each thread squares one value.
extern "C" __global__ void square(int* values);

#endif  // SQUARE_H_
