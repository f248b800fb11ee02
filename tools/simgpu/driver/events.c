// Events, on which the runtime sleeps until a signal changes.
#include <pthread.h>
#include <time.h>

#include "driver.h"

enum { MAX_EVENTS = 1 << 14, SECOND = 1000000000, LONGEST_WAIT = SECOND / 100 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct {
  bool is_set, resets_itself;
} events[MAX_EVENTS];
static _Atomic uint32_t next_id = 1;  // To a signal, 0 means no event.

uint64_t nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return (uint64_t)now.tv_sec * SECOND + now.tv_nsec;
}

int create_event(struct kfd_ioctl_create_event_args* args) {
  uint32_t id = next_id++;
  if (id >= MAX_EVENTS) return ENOMEM;
  events[id].resets_itself = args->auto_reset;
  args->event_id = args->event_slot_index = args->event_trigger_data = id;
  args->event_page_offset = EVENT_PAGE_OFFSET;
  return 0;
}

int set_event(uint32_t id, bool value) {
  if (id >= MAX_EVENTS) return EINVAL;
  pthread_mutex_lock(&mutex);
  events[id].is_set = value;
  pthread_cond_broadcast(&changed);
  pthread_mutex_unlock(&mutex);
  return 0;
}

// Consumes the events if the wait is over.
static bool take_events(const struct kfd_ioctl_wait_events_args* args) {
  const struct kfd_event_data* wanted = (const void*)args->events_ptr;
  uint32_t set = 0;
  for (uint32_t i = 0; i < args->num_events; i++) set += events[wanted[i].event_id].is_set;
  if (set < (args->wait_for_all ? args->num_events : 1)) return false;
  for (uint32_t i = 0; i < args->num_events; i++) {
    if (events[wanted[i].event_id].resets_itself) events[wanted[i].event_id].is_set = false;
  }
  return true;
}

// Every wait is short. The runtime looks at its signals after each, and so sees those that a
// kernel changed, for which there is no interrupt here.
int wait_for_events(struct kfd_ioctl_wait_events_args* args) {
  pthread_mutex_lock(&mutex);
  bool complete = take_events(args);
  if (!complete && args->timeout) {
    uint64_t end = nanoseconds() + LONGEST_WAIT;
    pthread_cond_timedwait(&changed, &mutex, &(struct timespec){end / SECOND, end % SECOND});
    complete = take_events(args);
  }
  pthread_mutex_unlock(&mutex);
  args->wait_result = complete ? KFD_IOC_WAIT_RESULT_COMPLETE : KFD_IOC_WAIT_RESULT_TIMEOUT;
  return 0;
}
