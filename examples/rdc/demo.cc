#include <cmath>
#include <cstdio>

#include "layer.h"

int main() {
  float value = std::log(3.0f);
  if (!activate(&value)) {
    std::puts("sigmoid(log 3) needs a GPU that this program was built for.");
    return 0;
  }
  bool right = std::fabs(value - 0.75f) < 1e-5f;
  std::printf("sigmoid(log 3) = %.4g, which is %s.\n", value, right ? "right" : "WRONG");
  return right ? 0 : 1;
}
