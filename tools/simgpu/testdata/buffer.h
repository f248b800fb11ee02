#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

inline void check(hipError_t error) {
  if (error == hipSuccess) return;
  std::printf("HIP failed with error %d\n", error);
  std::exit(1);
}

// A copy of a vector in the GPU's memory.
template <typename T>
struct Buffer {
  explicit Buffer(const std::vector<T>& values) : size(values.size()) {
    check(hipMalloc(&data, size * sizeof(T)));
    check(hipMemcpy(data, values.data(), size * sizeof(T), hipMemcpyHostToDevice));
  }
  ~Buffer() { check(hipFree(data)); }

  std::vector<T> read() const {
    check(hipGetLastError());
    std::vector<T> values(size);
    check(hipMemcpy(values.data(), data, size * sizeof(T), hipMemcpyDeviceToHost));
    return values;
  }

  size_t size;
  T* data;
};
