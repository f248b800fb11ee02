#ifndef LIBRARY_CUBE_H_
#define LIBRARY_CUBE_H_

// Has the GPU replace x with its cube, and tells whether that worked.
bool cube(int* x);

#endif  // LIBRARY_CUBE_H_
