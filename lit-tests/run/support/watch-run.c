// With --wrap=run, adds the probe's measurements to each line that the benchmark driver prints.
#include "kernel.h"
#include "probe.h"

void __real_run(const struct problem *p);

static void call_run(const void *problem) { __real_run(problem); }

void __wrap_run(const struct problem *p) {
  probe_measure_request(call_run, p);
  probe_start(false);
  __real_run(p);
  probe_stop();
}
