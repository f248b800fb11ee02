// The device files, the topology in sysfs, and what the runtime asks of libdrm.
#undef _FORTIFY_SOURCE  // It would define open itself.

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"

static _Atomic int kfd = -1;

bool is_kfd(int fd) { return fd == kfd; }

static const char* redirect(const char* path, char buffer[PATH_MAX]) {
  static const char topology[] = "/sys/devices/virtual/kfd/kfd/topology";
  if (!path || strncmp(path, topology, strlen(topology))) return path;
  const char* replacement = getenv("SIMGPU_TOPOLOGY");
  if (!replacement) give_up("SIMGPU_TOPOLOGY is not set. Start the program with the launcher");
  snprintf(buffer, PATH_MAX, "%s%s", replacement, path + strlen(topology));
  return buffer;
}

FILE* fopen(const char* path, const char* mode) {
  char buffer[PATH_MAX];
  return NEXT(fopen)(redirect(path, buffer), mode);
}

DIR* opendir(const char* path) {
  char buffer[PATH_MAX];
  return NEXT(opendir)(redirect(path, buffer));
}

static int open_device(void) { return fcntl(device_file(), F_DUPFD_CLOEXEC, 3); }

int open(const char* path, int flags, ...) {
  if (!strcmp(path, "/dev/kfd")) return kfd = open_device();
  if (!strcmp(path, "/dev/dri/renderD128")) return open_device();
  va_list arguments;
  va_start(arguments, flags);
  mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(arguments, mode_t) : 0;
  va_end(arguments);
  return NEXT(open)(path, flags, mode);
}

int drmOpenRender(int minor) { return open_device(); }

int amdgpu_device_initialize(int fd, uint32_t* major, uint32_t* minor, void** device) {
  static char the_device;
  *major = 3;
  *minor = 0;
  *device = &the_device;
  return 0;
}

int amdgpu_device_deinitialize(void* device) { return 0; }

int amdgpu_device_get_fd(void* device) { return open_device(); }

const char* amdgpu_get_marketing_name(void* device) { return "Stand-in GPU"; }

// The start of libdrm's amdgpu_gpu_info.
struct gpu_info {
  uint32_t asic_id, chip_rev, chip_external_rev, family_id;
};

int amdgpu_query_gpu_info(void* device, struct gpu_info* info) {
  enum { FAMILY_AI = 141 };
  info->family_id = FAMILY_AI;
  return 0;
}
