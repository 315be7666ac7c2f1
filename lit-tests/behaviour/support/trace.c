// Counts the runs of optimised code, and reports the first. It is async-signal-safe.
#include "trace.h"
#include <errno.h>
#include <unistd.h>

// RealtimeSanitizer would report the write.
__attribute__((weak)) void __rtsan_disable(void), __rtsan_enable(void);

static int trace_count;

void tessera_trace(void) {
  int saved_errno = errno;
  if (__rtsan_disable)
    __rtsan_disable();
  if (__atomic_fetch_add(&trace_count, 1, __ATOMIC_RELAXED) == 0)
    write(STDOUT_FILENO, "traced\n", 7);
  if (__rtsan_enable)
    __rtsan_enable();
  errno = saved_errno;
}

int get_trace_count(void) { return __atomic_load_n(&trace_count, __ATOMIC_RELAXED); }
