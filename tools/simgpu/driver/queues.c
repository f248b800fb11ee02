// AQL queues. Each has a thread that polls its ring, so doorbells are not needed.
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver.h"

enum { MAX_QUEUES = 256, POLL_MICROSECONDS = 100, MAX_DEPENDENCIES = 5 };
enum { VENDOR = 0, INVALID = 1, DISPATCH = 2, BARRIER_AND = 3, BARRIER_OR = 5 };
enum { VENDOR_BARRIER_VALUE = 2 };
enum { EQUAL, NOT_EQUAL, LESS };

// The start of amd_signal_t.
struct signal {
  int64_t kind;
  _Atomic int64_t value;
  uint64_t mailbox;
  uint32_t event, reserved;
  uint64_t start_time, end_time;
};

struct value_barrier {
  struct signal* signal;
  int64_t value, mask;
  uint32_t condition;
};

struct packet {
  _Atomic uint8_t type;
  uint8_t flags, vendor_type, reserved[5];
  union {
    struct signal* dependencies[MAX_DEPENDENCIES];
    struct value_barrier barrier;
    char body[48];
  };
  struct signal* completion;
};
_Static_assert(sizeof(struct packet) == 64, "AQL fixes a packet's size");

static struct queue {
  struct packet* ring;
  uint64_t length;
  _Atomic uint64_t* read_index;
  _Atomic bool stopping;
  pthread_t thread;
} queues[MAX_QUEUES];
static _Atomic uint32_t next_id;
static run_function* run;

// Not at the program's start: one that launches no kernel is spared Go's runtime.
static void load_processor(void) {
  const char* path = getenv("SIMGPU_PROCESSOR");
  if (!path) give_up("SIMGPU_PROCESSOR is not set. Start the program with the launcher");
  void* library = dlopen(path, RTLD_NOW);
  if (!library || !(run = dlsym(library, "simgpuRun"))) give_up(dlerror());
}

static void dispatch(struct packet* packet) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, load_processor);
  size_t count;
  struct region* regions = copy_regions(&count);
  if (!run((uint64_t)packet, regions, count)) give_up(NULL);
  free(regions);
}

static bool dependencies_are_met(const struct packet* packet) {
  int met = 0, unmet = 0;
  for (int i = 0; i < MAX_DEPENDENCIES; i++) {
    if (!packet->dependencies[i]) continue;
    if (packet->dependencies[i]->value == 0) {
      met++;
    } else {
      unmet++;
    }
  }
  return !unmet || (packet->type == BARRIER_OR && met);
}

static bool value_is_reached(const struct value_barrier* barrier) {
  if (!barrier->signal) return true;
  int64_t value = barrier->signal->value & barrier->mask;
  switch (barrier->condition) {
    case EQUAL: return value == barrier->value;
    case NOT_EQUAL: return value != barrier->value;
    case LESS: return value < barrier->value;
    default: return value >= barrier->value;
  }
}

static bool is_ready(const struct packet* packet) {
  switch (packet->type) {
    case INVALID: return false;
    case BARRIER_AND:
    case BARRIER_OR: return dependencies_are_met(packet);
    // AMD's other packets flush caches.
    case VENDOR: return packet->vendor_type != VENDOR_BARRIER_VALUE || value_is_reached(&packet->barrier);
    default: return true;
  }
}

static void complete(struct signal* signal, uint64_t start_time) {
  uint32_t event = signal->event;  // The signal may be freed as soon as its value changes.
  signal->start_time = start_time;
  signal->end_time = nanoseconds();
  signal->value--;
  if (event) set_event(event, true);
}

static void* serve(void* argument) {
  struct queue* queue = argument;
  while (!queue->stopping) {
    struct packet* packet = &queue->ring[*queue->read_index % queue->length];
    if (!is_ready(packet)) {
      usleep(POLL_MICROSECONDS);
      continue;
    }
    note("packet %lu has type %d\n", *queue->read_index, packet->type);
    uint64_t start_time = nanoseconds();
    if (packet->type == DISPATCH) dispatch(packet);
    struct signal* completion = packet->completion;
    packet->type = INVALID;
    ++*queue->read_index;
    if (completion) complete(completion, start_time);
  }
  return NULL;
}

int create_queue(struct kfd_ioctl_create_queue_args* args) {
  if (args->queue_type != KFD_IOC_QUEUE_TYPE_COMPUTE_AQL) return EINVAL;
  uint32_t id = next_id++;
  if (id >= MAX_QUEUES) return ENOMEM;
  struct queue* queue = &queues[id];
  queue->ring = (void*)args->ring_base_address;
  queue->length = args->ring_size / sizeof(struct packet);
  queue->read_index = (void*)args->read_pointer_address;
  args->queue_id = id;
  args->doorbell_offset = DOORBELL_OFFSET + id * sizeof(uint64_t);
  return pthread_create(&queue->thread, NULL, serve, queue);
}

int destroy_queue(struct kfd_ioctl_destroy_queue_args* args) {
  if (args->queue_id >= MAX_QUEUES) return EINVAL;
  queues[args->queue_id].stopping = true;
  return pthread_join(queues[args->queue_id].thread, NULL);
}
