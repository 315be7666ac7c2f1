#define _GNU_SOURCE
#include "probe.h"
#include "guarded.h"
#include "scratch-pool.h"
#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_BLOCK_BYTES = 4 << 20, MAX_BLOCK_BYTES = 1 << 30 };

// Signalling as a double, and as a float in its low half. The high half is a quiet float NaN.
static const uint64_t SIGNALLING_NAN = 0x7ff400007fa00000;

static volatile atomic_int traces, acquisitions;
static struct scratch_block *offered_block;
static size_t next_block_bytes = DEFAULT_BLOCK_BYTES, offered_bytes;
static bool is_mapping_disabled, is_measuring;
static struct rlimit saved_limit;
static jmp_buf on_acquisition;
// The threads that have been created since the last trace, and the most that any trace has had.
static atomic_int new_thread_count, max_new_thread_count;
// Shared with the process that measures a request.
static size_t *measured_bytes;

// Some tests compile this file with the plugin, which must not change it.
#pragma clang attribute push(__attribute__((minsize)), apply_to = function)

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                   void *argument) {
  typeof(pthread_create) *create = dlsym(RTLD_NEXT, "pthread_create");
  if (++new_thread_count > max_new_thread_count)
    max_new_thread_count = new_thread_count;
  return create(thread, attributes, start, argument);
}

// Ends the measuring process if it is in a parallel region, which longjmp must not leave.
static void abandon_measurement_in_region(void) {
  int (*get_level)(void) = dlsym(RTLD_DEFAULT, "omp_get_level");
  if (get_level && get_level() > 0) {
    *measured_bytes = DEFAULT_BLOCK_BYTES;
    _exit(0);
  }
}

void tessera_trace(void) {
  new_thread_count = 0;
  if (is_measuring)
    abandon_measurement_in_region();
  bool has_acquired = offered_block && SCRATCH_POOL->retained_bytes == 0;
  if (has_acquired && is_measuring)
    longjmp(on_acquisition, 1);
  traces++;
  acquisitions += has_acquired;
}

static void drain_pool(void) {
  for (int index = 0; index < POOL_SLOT_COUNT; index++) {
    struct scratch_block *block = SCRATCH_POOL->slots[index];
    if (block && block != offered_block)
      munmap(block, block->size);
    SCRATCH_POOL->slots[index] = NULL;
  }
  SCRATCH_POOL->retained_bytes = 0;
}

static void offer_block(struct scratch_block *block, size_t bytes) {
  drain_pool();
  SCRATCH_POOL->slots[0] = offered_block = block;
  SCRATCH_POOL->retained_bytes = offered_bytes = block->size = bytes;
}

// Whether the first request of `kernel(argument)` fits in a block of `bytes`. Exits the process if
// there is no request.
static bool is_block_accepted(size_t bytes, void (*kernel)(const void *), const void *argument) {
  struct scratch_block *block =
      mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  offer_block(block, bytes);
  block[1].size = SIGNALLING_NAN;
  if (setjmp(on_acquisition) == 0) {
    kernel(argument);
    _exit(0);
  }
  // A rejected block is unmapped, and its address may have been mapped again.
  return msync(block, 1, MS_ASYNC) == 0 && block[1].size == SIGNALLING_NAN;
}

void probe_measure_request(void (*kernel)(const void *), const void *argument) {
  if (!SCRATCH_POOL)
    return;
  measured_bytes =
      mmap(NULL, sizeof(size_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  *measured_bytes = BLOCK_HEADER_BYTES;
  pid_t child = fork();
  if (child == 0) {
    is_measuring = true;
    size_t too_small = BLOCK_HEADER_BYTES, sufficient = MAX_BLOCK_BYTES;
    while (sufficient - too_small > BLOCK_HEADER_BYTES) {
      size_t middle = (too_small + sufficient) / 2 / BLOCK_HEADER_BYTES * BLOCK_HEADER_BYTES;
      *(is_block_accepted(middle, kernel, argument) ? &sufficient : &too_small) = middle;
    }
    *measured_bytes = sufficient;
    _exit(0);
  }
  int status;
  if (waitpid(child, &status, 0) != child || status != 0) {
    fputs("the process that measures the scratch request failed\n", stderr);
    abort();
  }
  next_block_bytes = *measured_bytes;
  munmap(measured_bytes, sizeof(size_t));
}

static int count_threads(void) {
  DIR *tasks = opendir("/proc/self/task");
  int count = 0;
  for (struct dirent *entry; (entry = readdir(tasks));)
    count += entry->d_name[0] != '.';
  closedir(tasks);
  return count;
}

static const char *openmp_runtime(void) {
  if (dlsym(RTLD_DEFAULT, "__kmpc_fork_call"))
    return "libomp";
  return dlsym(RTLD_DEFAULT, "GOMP_parallel") ? "libgomp" : "none";
}

static void disable_mapping(void) {
  // The OpenMP runtime cannot initialise itself without memory.
  int (*get_max_threads)(void) = dlsym(RTLD_DEFAULT, "omp_get_max_threads");
  if (get_max_threads)
    get_max_threads();
  getrlimit(RLIMIT_AS, &saved_limit);
  setrlimit(RLIMIT_AS, &(struct rlimit){0, saved_limit.rlim_max});
}

void probe_start(bool mapping_fails) {
  if (SCRATCH_POOL) {
    // A block that is only a header satisfies no request, and its removal shows that one was made.
    size_t bytes = mapping_fails ? BLOCK_HEADER_BYTES : next_block_bytes;
    uint64_t *words = guarded_allocate(bytes);
    for (size_t index = 0; index < bytes / sizeof *words; index++)
      words[index] = SIGNALLING_NAN;
    offer_block((struct scratch_block *)words, bytes);
  }
  next_block_bytes = DEFAULT_BLOCK_BYTES;
  traces = acquisitions = 0;
  if ((is_mapping_disabled = mapping_fails))
    disable_mapping();
}

void probe_stop(void) {
  if (is_mapping_disabled)
    setrlimit(RLIMIT_AS, &saved_limit);
  bool has_leak = false;
  if (offered_block) {
    size_t bytes = sum_block_sizes();
    acquisitions += is_mapping_disabled && bytes == 0;
    bool is_returned = is_mapping_disabled || bytes >= offered_bytes;
    has_leak = !is_returned || bytes != SCRATCH_POOL->retained_bytes;
    drain_pool();
    guarded_release(offered_block);
    offered_block = NULL;
  }
  // The threads of a libgomp team end with it, some time after the nest has returned.
  const char *runtime = openmp_runtime();
  int thread_count = strcmp(runtime, "libgomp") == 0 ? 1 + max_new_thread_count : count_threads();
  printf("traces=%d acquisitions=%d leaks=%d threads=%d runtime=%s ", traces, acquisitions,
         has_leak, thread_count, runtime);
}

#pragma clang attribute pop
