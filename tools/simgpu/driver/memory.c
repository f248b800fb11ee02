// The GPU's memory. It lies in one sparse file, which the runtime maps as it would the device.
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "driver.h"

enum { MAX_ALLOCATIONS = 1 << 14, PAGE = 4096 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct allocation {
  struct region region;  // Empty in a free slot.
  uint64_t file_offset;  // 0 for memory of the program's own.
} allocations[MAX_ALLOCATIONS];
static size_t slots_used;
static uint64_t next_offset = HEAP_OFFSET;
static int file;

static void create_file(void) {
  file = memfd_create("simgpu", MFD_CLOEXEC);
  if (file < 0 || ftruncate(file, DEVICE_FILE_SIZE)) give_up("cannot create the file for the GPU's memory");
}

int device_file(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_file);
  return file;
}

static int allocate_locked(struct kfd_ioctl_alloc_memory_of_gpu_args* args) {
  size_t slot = 0;
  while (slot < slots_used && allocations[slot].region.size) slot++;
  if (slot == MAX_ALLOCATIONS) return ENOMEM;

  struct allocation made = {.region = {.address = args->va_addr, .size = args->size}};
  if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR) {
    made.region.bytes = (void*)args->mmap_offset;
  } else {
    made.region.bytes = mmap(NULL, args->size, PROT_READ | PROT_WRITE, MAP_SHARED, file, next_offset);
    if (made.region.bytes == MAP_FAILED) return ENOMEM;
    made.file_offset = args->mmap_offset = next_offset;
    next_offset += (args->size + PAGE - 1) / PAGE * PAGE;
  }
  allocations[slot] = made;
  if (slot == slots_used) slots_used++;
  args->handle = slot + 1;
  return 0;
}

int allocate_memory(struct kfd_ioctl_alloc_memory_of_gpu_args* args) {
  pthread_mutex_lock(&mutex);
  int error = allocate_locked(args);
  pthread_mutex_unlock(&mutex);
  return error;
}

int free_memory(struct kfd_ioctl_free_memory_of_gpu_args* args) {
  if (args->handle == 0 || args->handle > MAX_ALLOCATIONS) return EINVAL;
  pthread_mutex_lock(&mutex);
  struct allocation* freed = &allocations[args->handle - 1];
  if (freed->file_offset) {
    munmap(freed->region.bytes, freed->region.size);
    fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, freed->file_offset, freed->region.size);
  }
  *freed = (struct allocation){0};
  pthread_mutex_unlock(&mutex);
  return 0;
}

struct region* copy_regions(size_t* count) {
  pthread_mutex_lock(&mutex);
  struct region* regions = malloc(slots_used * sizeof *regions);
  if (!regions) give_up("out of memory");
  for (size_t i = 0; i < slots_used; i++) regions[i] = allocations[i].region;
  *count = slots_used;
  pthread_mutex_unlock(&mutex);
  return regions;
}
