#include "guarded.h"
#include "data.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Stored just before the block, so that an out-of-bounds write corrupts it.
struct mapping {
  char *start;
  size_t bytes;
};

static void require_success(bool success, const char *call) {
  if (!success) {
    perror(call);
    abort();
  }
}

void *guarded_allocate(size_t bytes) {
  size_t page = sysconf(_SC_PAGESIZE);
  size_t usable = (sizeof(struct mapping) + bytes + page - 1) / page * page;
  struct mapping mapping = {.bytes = page + usable + page};
  mapping.start = mmap(NULL, mapping.bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require_success(mapping.start != MAP_FAILED, "mmap");
  require_success(mprotect(mapping.start + page, usable, PROT_READ | PROT_WRITE) == 0, "mprotect");

  char *block = mapping.start + page + usable - bytes;
  memcpy(block - sizeof mapping, &mapping, sizeof mapping);
  return memset(block, 0xff, bytes);
}

void guarded_release(void *block) {
  struct mapping mapping;
  memcpy(&mapping, (char *)block - sizeof mapping, sizeof mapping);
  require_success(munmap(mapping.start, mapping.bytes) == 0, "munmap");
}

void *allocate_array(size_t bytes) { return guarded_allocate(bytes); }

void release_array(void *array) { guarded_release(array); }
