#include <cstdio>

#include "library/cube.h"

int main() {
  int x = 3;
  if (!cube(&x)) {
    std::puts("There is no GPU that this was built for.");
    return 1;
  }
  std::printf("The cube of 3 is %d\n", x);
}
