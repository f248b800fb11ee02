#include <cstdio>

#include "layer.h"

int main() {
  float value = 0;
  if (activate(&value)) {
    std::printf("sigmoid(0) = %g\n", value);
  } else {
    std::puts("sigmoid(0) needs a GPU that this program was built for.");
  }
}
