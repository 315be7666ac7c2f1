// Records what optimised code does between probe_start and probe_stop.
#pragma once

#include <stdbool.h>

// Until probe_stop, either no memory can be mapped, or the scratch pool holds one block of
// signalling NaNs that ends at a guard page.
void probe_start(bool mapping_fails);

// Sizes the block of the next probe_start to the first request of `kernel(argument)`, so that any
// access past the request crashes. The kernel runs in a child process. A request from inside a
// parallel region is not measured.
void probe_measure_request(void (*kernel)(const void *), const void *argument);

// Prints, with no newline:
//   traces        calls of tessera_trace
//   acquisitions  requests for scratch memory
//   leaks         1 if a block was not returned, or the pool's byte count is wrong
//   threads       the most threads that the process has had
//   runtime       libomp, libgomp or none
void probe_stop(void);
