#include <cstdio>

// Prints a kernel for the GPU argv[1] that stores the number argv[2].
int main(int argc, char** argv) {
  if (argc != 3) return 2;
  std::printf(R"(define amdgpu_kernel void @lanes(ptr addrspace(1) %%out) "target-cpu"="%s" {
  store i32 %s, ptr addrspace(1) %%out
  ret void
}
)",
              argv[1], argv[2]);
}
