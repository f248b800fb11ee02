#ifndef SUM_H_
#define SUM_H_

struct Sum {
  int value;
  bool on_gpu;
};

// Adds up the numbers from 1 to n: on the GPU if it can, and else on the CPU.
Sum sum_to(int n);

// Returns false where no GPU could do it.
bool sum_on_gpu(int n, int* sum);

#endif  // SUM_H_
