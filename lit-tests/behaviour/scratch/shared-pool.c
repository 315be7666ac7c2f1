// All object files and shared libraries of a process share one pool, and so one bound on what it
// retains. Unloading a library leaks no block.
// DEFINE: %{build} = %clang -O2 -fPIC %tessera -mllvm -tessera-options=trace %s
// RUN: %{build} -DNAME=in_object -c -o %t.o
// RUN: %{build} -DNAME=in_library -shared -fvisibility=hidden -o %t.linked.so
// RUN: %{build} -DNAME=in_module -shared -o %t.module.so
// RUN: %{build} %support/trace.c %t.o %t.linked.so -rdynamic -o %t
// RUN: %t %t.module.so | FileCheck %s
// RUN: %clang -O2 -DLOADER %s %support/trace.c -rdynamic -o %t.loader
// RUN: %t.loader %t.module.so | FileCheck %s --check-prefix=LOADER
#include "kernels.h"

#ifdef NAME
__attribute__((visibility("default"))) DEFINE_PRODUCT(NAME)
#else
#include "scratch-pool.h"
#include "trace.h"
#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>

enum { N = 200, MAX_RETAINED_BYTES = 256 << 20 };
typedef void Product(int n, double *c, const double *a, const double *b);
static double a[N * N], c[N * N];

static long count_mapped_pages(void) {
  long page_count;
  FILE *file = fopen("/proc/self/statm", "r");
  fscanf(file, "%ld", &page_count);
  fclose(file);
  return page_count;
}

static void call_module(const char *path) {
  void *module = dlopen(path, RTLD_NOW);
  ((Product *)dlsym(module, "in_module"))(N, c, a, a);
  dlclose(module);
}

#ifdef LOADER
// This program has no pool of its own.
int main(int argc, char **argv) {
  call_module(argv[1]);
  count_mapped_pages();
  long page_count = count_mapped_pages();
  FOR(round, 20) call_module(argv[1]);
  // LOADER: traces: 21, new pages: 0
  printf("traces: %d, new pages: %ld\n", get_trace_count(), count_mapped_pages() - page_count);
}
#else
Product in_object, in_library;
DEFINE_PRODUCT(in_main)

UNOPTIMISED static int count_blocks(void) {
  int count = 0;
  FOR(index, POOL_SLOT_COUNT) count += SCRATCH_POOL->slots[index] != NULL;
  return count;
}

int main(int argc, char **argv) {
  void *module = dlopen(argv[1], RTLD_NOW);
  Product *products[] = {in_main, in_object, in_library, dlsym(module, "in_module")};
  count_mapped_pages();
  in_main(N, c, a, a);
  long page_count = count_mapped_pages();
  FOR(index, 4) products[index](N, c, a, a);
  // CHECK: traces: 5, blocks: 1, new pages: 0
  printf("traces: %d, blocks: %d, new pages: %ld\n", get_trace_count(), count_blocks(),
         count_mapped_pages() - page_count);

  // Each definition keeps a block of exactly the bound, and unmaps a larger one.
  // CHECK-COUNT-4: excess 0: retained 268435456, mapped 1
  // CHECK-COUNT-4: excess 65536: retained 0, mapped 0
  FOR(excess, 2) FOR(index, 4) {
    size_t size = MAX_RETAINED_BYTES + excess * 65536;
    struct scratch_block *block =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    FOR(slot, POOL_SLOT_COUNT) SCRATCH_POOL->slots[slot] = slot ? NULL : block;
    SCRATCH_POOL->retained_bytes = block->size = size;
    products[index](N, c, a, a);
    printf("excess %d: retained %zu, mapped %d\n", excess * 65536, SCRATCH_POOL->retained_bytes,
           msync(block, 1, MS_ASYNC) == 0);
    munmap(block, size);
  }

  // The pool still works after one of its users has been unloaded.
  dlclose(module);
  in_library(N, c, a, a);
  // CHECK: traces: 14, blocks: 1
  printf("traces: %d, blocks: %d\n", get_trace_count(), count_blocks());
}
#endif
#endif
