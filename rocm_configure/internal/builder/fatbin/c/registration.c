// The code that clang-linker-wrapper makes calls these in place of the runtime's functions. It goes through
// the kernels and variables of the whole program, and only those of its own device link may be registered.
//
// Ahead of this come OWN(name), which adds the link's suffix, and own_names, which is sorted.

#define HIDDEN __attribute__((visibility("hidden")))

int strcmp(const char*, const char*);

static int is_own(const char* name) {
  unsigned long low = 0, high = sizeof own_names / sizeof *own_names;
  while (low < high) {
    unsigned long middle = (low + high) / 2;
    int order = strcmp(name, own_names[middle]);
    if (order == 0) return 1;
    if (order < 0) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return 0;
}

// Each has the name as its fourth argument, and at most ten, which are all words.
#define ONLY_OWN(function)                                                                                     \
  void function(long, long, long, const char*, long, long, long, long, long, long);                            \
  HIDDEN void OWN(function)(long a, long b, long c, const char* name, long e, long f, long g, long h, long i, long j) { \
    if (is_own(name)) function(a, b, c, name, e, f, g, h, i, j);                                               \
  }

ONLY_OWN(__hipRegisterFunction)
ONLY_OWN(__hipRegisterVar)
ONLY_OWN(__hipRegisterManagedVar)
ONLY_OWN(__hipRegisterSurface)
ONLY_OWN(__hipRegisterTexture)

// The old driver's objects have this handle too, so the bundle is loaded once and its variables exist once.
extern void* OWN(__hip_gpubin_handle);

void* __hipRegisterFatBinary(const void*);
void __hipUnregisterFatBinary(void*);

HIDDEN void* OWN(__hipRegisterFatBinary)(const void* bundle) {
  if (!OWN(__hip_gpubin_handle)) OWN(__hip_gpubin_handle) = __hipRegisterFatBinary(bundle);
  return OWN(__hip_gpubin_handle);
}

HIDDEN void OWN(__hipUnregisterFatBinary)(void* handle) {
  if (OWN(__hip_gpubin_handle)) __hipUnregisterFatBinary(handle);
  OWN(__hip_gpubin_handle) = 0;
}
