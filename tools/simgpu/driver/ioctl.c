// The ioctls of /dev/kfd.
#include <stdarg.h>
#include <sys/ioctl.h>

#include "driver.h"

// The topology has the same ID and size, and the interpreter the same apertures.
#define GPU_ID 1
#define MEMORY_SIZE (4ull << 30)
#define SHARED_APERTURE (1ull << 48)
#define PRIVATE_APERTURE (2ull << 48)

// By number alone, as the arguments have grown with the kernel's releases.
#define NUMBER(name) _IOC_NR(AMDKFD_IOC_##name)
enum { AVAILABLE_MEMORY = 0x23, RUNTIME_ENABLE = 0x25 };  // Older headers lack these.

static int get_version(struct kfd_ioctl_get_version_args* args) {
  args->major_version = 1;
  args->minor_version = 11;
  return 0;
}

static int get_apertures(struct kfd_ioctl_get_process_apertures_new_args* args) {
  struct kfd_process_device_apertures* apertures = (void*)args->kfd_process_device_apertures_ptr;
  if (apertures) {
    *apertures = (struct kfd_process_device_apertures){
        .gpu_id = GPU_ID,
        .lds_base = SHARED_APERTURE,
        .lds_limit = SHARED_APERTURE + UINT32_MAX,
        .scratch_base = PRIVATE_APERTURE,
        .scratch_limit = PRIVATE_APERTURE + UINT32_MAX,
        .gpuvm_base = 0x4000,
        .gpuvm_limit = (1ull << 47) - 1,
    };
  }
  args->num_of_nodes = 1;
  return 0;
}

static int get_clocks(struct kfd_ioctl_get_clock_counters_args* args) {
  args->gpu_clock_counter = args->cpu_clock_counter = args->system_clock_counter = nanoseconds();
  args->system_clock_freq = 1000000000;
  return 0;
}

// A negative value only asks. XNACK is always off.
static int set_xnack(struct kfd_ioctl_set_xnack_mode_args* args) {
  if (args->xnack_enabled > 0) return EPERM;
  args->xnack_enabled = 0;
  return 0;
}

static int get_tiles(struct kfd_ioctl_get_tile_config_args* args) {
  args->num_tile_configs = args->num_macro_tile_configs = 0;
  return 0;
}

// The GPU sees all memory from its allocation on.
static int change_mapping(struct kfd_ioctl_map_memory_to_gpu_args* args) {
  args->n_success = args->n_devices;
  return 0;
}

static int handle(unsigned number, void* args) {
  switch (number) {
    case NUMBER(GET_VERSION): return get_version(args);
    case NUMBER(GET_PROCESS_APERTURES_NEW): return get_apertures(args);
    case NUMBER(GET_CLOCK_COUNTERS): return get_clocks(args);
    case NUMBER(SET_XNACK_MODE): return set_xnack(args);
    case NUMBER(GET_TILE_CONFIG): return get_tiles(args);
    case NUMBER(ALLOC_MEMORY_OF_GPU): return allocate_memory(args);
    case NUMBER(FREE_MEMORY_OF_GPU): return free_memory(args);
    case NUMBER(MAP_MEMORY_TO_GPU):
    case NUMBER(UNMAP_MEMORY_FROM_GPU): return change_mapping(args);
    case NUMBER(CREATE_EVENT): return create_event(args);
    case NUMBER(SET_EVENT): return set_event(((struct kfd_ioctl_set_event_args*)args)->event_id, true);
    case NUMBER(RESET_EVENT): return set_event(((struct kfd_ioctl_reset_event_args*)args)->event_id, false);
    case NUMBER(WAIT_EVENTS): return wait_for_events(args);
    case NUMBER(CREATE_QUEUE): return create_queue(args);
    case NUMBER(DESTROY_QUEUE): return destroy_queue(args);
    case AVAILABLE_MEMORY: *(uint64_t*)args = MEMORY_SIZE; return 0;
    case NUMBER(ACQUIRE_VM):
    case NUMBER(SET_MEMORY_POLICY):
    case NUMBER(SET_TRAP_HANDLER):
    case NUMBER(SET_SCRATCH_BACKING_VA):
    case NUMBER(DESTROY_EVENT):
    case NUMBER(UPDATE_QUEUE):
    case NUMBER(SET_CU_MASK):
    case RUNTIME_ENABLE: return 0;
  }
  note("ioctl %#x is not implemented\n", number);
  return EINVAL;
}

int ioctl(int fd, unsigned long request, ...) {
  va_list arguments;
  va_start(arguments, request);
  void* args = va_arg(arguments, void*);
  va_end(arguments);
  if (!is_kfd(fd) || _IOC_TYPE(request) != AMDKFD_IOCTL_BASE) return NEXT(ioctl)(fd, request, args);
  int error = handle(_IOC_NR(request), args);
  if (!error) return 0;
  errno = error;
  return -1;
}
