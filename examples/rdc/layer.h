#ifndef LAYER_H_
#define LAYER_H_

// Replaces *value by its sigmoid, on the GPU. Returns false where that cannot be done.
bool activate(float* value);

#endif  // LAYER_H_
