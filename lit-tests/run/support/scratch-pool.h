// The layout of the pool from which optimised code takes its scratch memory.
#pragma once

#include <stddef.h>

enum { POOL_SLOT_COUNT = 256, BLOCK_HEADER_BYTES = 64 };

struct scratch_block {
  size_t size; // In bytes, including the header.
};

struct scratch_pool {
  size_t retained_bytes;
  struct scratch_block *slots[POOL_SLOT_COUNT];
};

extern volatile struct scratch_pool __tessera_scratch_pool_v1 __attribute__((weak));

// Null if no object file of the program uses scratch memory.
#define SCRATCH_POOL (&__tessera_scratch_pool_v1)

// Returns the total size of the blocks in the pool.
__attribute__((minsize)) static inline size_t sum_block_sizes(void) {
  size_t bytes = 0;
  for (int index = 0; SCRATCH_POOL && index < POOL_SLOT_COUNT; index++)
    bytes += SCRATCH_POOL->slots[index] ? SCRATCH_POOL->slots[index]->size : 0;
  return bytes;
}
