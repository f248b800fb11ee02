#include "activation.h"

__device__ float sigmoid(float x) { return 1 / (1 + expf(-x)); }
