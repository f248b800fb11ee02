// A library for LD_PRELOAD that plays AMD's kernel driver. Each ioctl returns 0 or an errno.
#ifndef SIMGPU_DRIVER_H_
#define SIMGPU_DRIVER_H_

#include <dlfcn.h>
#include <errno.h>
#include <linux/kfd_ioctl.h>

#include "../processor/processor.h"

// The function of this name that the library stands in front of.
#define NEXT(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

// The runtime maps all of these from the device's file.
#define EVENT_PAGE_OFFSET (1ull << 19)
#define HEAP_OFFSET (1ull << 21)
#define DOORBELL_OFFSET (1ull << 41)
#define DEVICE_FILE_SIZE (1ull << 42)

#pragma GCC visibility push(hidden)

// log.c
void note(const char* format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void give_up(const char* reason);

// files.c
bool is_kfd(int fd);

// memory.c
int device_file(void);
int allocate_memory(struct kfd_ioctl_alloc_memory_of_gpu_args* args);
int free_memory(struct kfd_ioctl_free_memory_of_gpu_args* args);
struct region* copy_regions(size_t* count);  // For the caller to free.

// events.c
uint64_t nanoseconds(void);
int create_event(struct kfd_ioctl_create_event_args* args);
int set_event(uint32_t id, bool value);
int wait_for_events(struct kfd_ioctl_wait_events_args* args);

// queues.c
int create_queue(struct kfd_ioctl_create_queue_args* args);
int destroy_queue(struct kfd_ioctl_destroy_queue_args* args);

#pragma GCC visibility pop

#endif  // SIMGPU_DRIVER_H_
