// Routines that clang's code calls, and that gcc's libraries lack or have only in later releases.
// Each is compiled only where NEED and its name are defined.

// Weak and hidden, so that every object and shared library can have its own.
#define ROUTINE __attribute__((weak, visibility("hidden")))

typedef unsigned short u16;
typedef unsigned long long u64;

// Rounds to the nearest 16-bit number with this many bits of fraction, and a tie to the even one.
static inline u16 narrow(double value, int fraction_bits) {
  const int bias = (1 << (14 - fraction_bits)) - 1;
  const u64 infinity = 0x7fff >> fraction_bits << fraction_bits;
  u64 bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  const u16 sign = bits >> 48 & 0x8000;
  const u64 fraction = bits & ((1ull << 52) - 1);
  if (value != value) return sign | infinity | 1 << (fraction_bits - 1) | fraction >> (52 - fraction_bits);

  const int exponent = (int)(bits >> 52 & 0x7ff) - 1023 + bias;
  const int dropped = 52 - fraction_bits + (exponent < 1 ? 1 - exponent : 0);
  if (dropped > 53) return sign;
  const u64 significand = fraction | 1ull << 52, half = 1ull << (dropped - 1);
  // The significand's leading one, and any carry of the rounding, add to the exponent.
  const u64 rounded = (significand + half - 1 + (significand >> dropped & 1)) >> dropped;
  const u64 result = ((u64)(exponent < 1 ? 0 : exponent - 1) << fraction_bits) + rounded;
  return sign | (result < infinity ? result : infinity);
}

// A wider value goes through a double that is odd where it is not exact, so that it is rounded only once.
#define NARROWING(name, from, to, fraction_bits)                     \
  ROUTINE to name(from value) {                                      \
    union { double number; u64 bits; } near = {(double)value};       \
    if (value == value && (from)near.number != value) {              \
      near.bits -= ((from)near.number > value) == (value > 0);       \
      near.bits |= 1;                                                \
    }                                                                \
    union { u16 bits; to number; } result = {narrow(near.number, fraction_bits)}; \
    return result.number;                                            \
  }

#ifdef NEED__truncsfbf2
NARROWING(__truncsfbf2, float, __bf16, 7)
#endif
#ifdef NEED__truncdfbf2
NARROWING(__truncdfbf2, double, __bf16, 7)
#endif
#ifdef NEED__truncxfbf2
NARROWING(__truncxfbf2, long double, __bf16, 7)
#endif
#ifdef NEED__truncsfhf2
NARROWING(__truncsfhf2, float, _Float16, 10)
#endif
#ifdef NEED__truncdfhf2
NARROWING(__truncdfhf2, double, _Float16, 10)
#endif
#ifdef NEED__truncxfhf2
NARROWING(__truncxfhf2, long double, _Float16, 10)
#endif

static inline float widen(u16 half) {
  const unsigned exponent = half >> 10 & 0x1f, fraction = half & 0x3ff;
  union { unsigned bits; float number; } result = {(exponent == 0x1f ? 0xff : exponent + 112) << 23 | fraction << 13};
  if (exponent == 0) result.number = fraction * 0x1p-24f;
  result.bits |= (unsigned)(half & 0x8000) << 16;
  return result.number;
}

#define WIDENING(name, to)                                \
  ROUTINE to name(_Float16 value) {                       \
    union { _Float16 number; u16 bits; } half = {value};  \
    return widen(half.bits);                              \
  }

#ifdef NEED__extendhfsf2
WIDENING(__extendhfsf2, float)
#endif
#ifdef NEED__extendhfxf2
WIDENING(__extendhfxf2, long double)
#endif

// Only compiler-rt has this.
#ifdef NEED__muloti4
ROUTINE __int128 __muloti4(__int128 a, __int128 b, int *overflow) {
  typedef unsigned __int128 u128;
  const u128 size_a = a < 0 ? -(u128)a : a, size_b = b < 0 ? -(u128)b : b;
  const u128 largest = ((u128)1 << 127) - ((a < 0) == (b < 0));
  *overflow = size_a != 0 && size_b > largest / size_a;
  return (u128)a * b;
}
#endif

// gcc answers this while it compiles, so nothing links libatomic for it.
#ifdef NEED__atomic_is_lock_free
ROUTINE _Bool is_lock_free(__SIZE_TYPE__ size, const volatile void *address) __asm__("__atomic_is_lock_free");
_Bool is_lock_free(__SIZE_TYPE__ size, const volatile void *address) {
  return size <= 8 && (size & (size - 1)) == 0 && ((__UINTPTR_TYPE__)address & (size - 1)) == 0;
}
#endif

// The thread sanitizer of older releases watches the C library's routines in place of these.
#ifdef NEED__tsan_memcpy
ROUTINE void *__tsan_memcpy(void *to, const void *from, __SIZE_TYPE__ size) { return __builtin_memcpy(to, from, size); }
#endif
#ifdef NEED__tsan_memmove
ROUTINE void *__tsan_memmove(void *to, const void *from, __SIZE_TYPE__ size) { return __builtin_memmove(to, from, size); }
#endif
#ifdef NEED__tsan_memset
ROUTINE void *__tsan_memset(void *to, int value, __SIZE_TYPE__ size) { return __builtin_memset(to, value, size); }
#endif

// The C library gives each shared library such an atexit. gcc's thread sanitizer replaces it with one that runs
// a library's functions only after the HIP runtime has ended, and one of those unregisters the device code.
#ifdef NEED__tsan_init
extern void *__dso_handle __attribute__((visibility("hidden")));
int __cxa_atexit(void (*)(void), void *, void *);
ROUTINE int atexit(void (*function)(void)) { return __cxa_atexit(function, 0, &__dso_handle); }
#endif

#ifdef NEED__rules_rocm_one_openmp
struct place { const char* file; void* base; const char* symbol; void* address; };
void* dlsym(void*, const char*);
int dladdr(const void*, struct place*);
int dprintf(int, const char*, ...);

// Which library serves gcc's code is decided only when the program starts.
__attribute__((constructor)) static void __rules_rocm_one_openmp(void) {
  struct place of_gcc, of_clang;
  if (!dladdr(dlsym(0, "GOMP_barrier"), &of_gcc) || !dladdr(dlsym(0, "__kmpc_barrier"), &of_clang) || of_gcc.base == of_clang.base) return;
  dprintf(2, "This program uses OpenMP in a HIP source through %s, and in other code through %s. Neither would know of the other's threads.\n"
             "Link the program itself with the HIP library, or start it with LD_PRELOAD=%s.\n", of_clang.file, of_gcc.file, of_clang.file);
  __builtin_abort();
}
#endif
