#include "check.h"
#include "square.h"

int main() {
  return squares([](int count, int* values) { square<<<1, count>>>(values); }) ? 0 : 1;
}
