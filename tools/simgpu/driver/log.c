#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "driver.h"

// Unlike any status that a test or a shell gives.
enum { STATUS_GAVE_UP = 86 };

void note(const char* format, ...) {
  if (!getenv("SIMGPU_LOG")) return;
  va_list arguments;
  va_start(arguments, format);
  fputs("simgpu: ", stderr);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
}

// The reason is null if it has been told.
void give_up(const char* reason) {
  if (reason) fprintf(stderr, "simgpu: %s\n", reason);
  _exit(STATUS_GAVE_UP);
}
