// On each Linux architecture, optimised code maps and unmaps memory without a C library. It maps a
// block once, and replaces it only for a larger request.
// DEFINE: %{options} = trace;ignore-profitability;cache-tile=48x48x48
// DEFINE: %{arch} =
// DEFINE: %{emulator} = qemu-%{arch}
// DEFINE: %{check} = %clang --target=%{arch}-linux-gnu -O2 -ffp-contract=off -nostdlib -static \
// DEFINE:   -fuse-ld=lld -Wno-option-ignored -mno-outline-atomics -fno-pic %tessera -mllvm -tessera-options='%{options}' %s -o %t \
// DEFINE:   && %{emulator} -strace %t 2>&1 | FileCheck %s
// REDEFINE: %{arch} = x86_64
// RUN: %{check}
// REDEFINE: %{arch} = aarch64
// RUN: %{check}
// REDEFINE: %{arch} = riscv64
// RUN: %{check}
// REDEFINE: %{arch} = s390x
// RUN: %{check}
// REDEFINE: %{arch} = powerpc64le
// REDEFINE: %{emulator} = qemu-ppc64le
// RUN: %{check}

// CHECK:      mmap({{.*}}) = 0x{{0*}}[[BLOCK:[0-9a-f]+]]
// CHECK-NEXT: munmap(0x{{0*}}[[BLOCK]],4096) = 0
// CHECK-NEXT: mmap({{.*}}) = 0x
// CHECK-NEXT: exit_group(0)
#include "kernels.h"
#include "scratch-pool.h"

enum { N = 110 };
static double a[N * N], c[N * N], expected[N * N];
static volatile int trace_count, size = N;

void tessera_trace(void) { trace_count++; }

DEFINE_PRODUCT(multiply)
UNOPTIMISED DEFINE_PRODUCT(multiply_reference)

__attribute__((optnone)) void *memset(void *start, int value, size_t bytes) {
  while (bytes--)
    ((char *)start)[bytes] = value;
  return start;
}

static void exit_group(long status) {
#if defined __x86_64__
  __asm__ volatile("syscall" ::"a"(231), "D"(status));
#elif defined __aarch64__
  __asm__ volatile("mov x0, %0; mov x8, 94; svc 0" ::"r"(status));
#elif defined __riscv
  __asm__ volatile("mv a0, %0; li a7, 94; ecall" ::"r"(status));
#elif defined __s390x__
  __asm__ volatile("lgr %%r2, %0; svc 248" ::"r"(status));
#elif defined __powerpc64__
  __asm__ volatile("mr 3, %0; li 0, 234; sc" ::"r"(status));
#elif defined __loongarch__
  __asm__ volatile("move $a0, %0; ori $a7, $zero, 94; syscall 0" ::"r"(status));
#endif
}

#ifdef __x86_64__
__attribute__((force_align_arg_pointer))
#endif
UNOPTIMISED void _start(void) {
  fill_array(a, N * N, 1);
  FOR(round, 3) {
    multiply(size, c, a, a);
    multiply_reference(size, expected, a, a);
    // After the second round, make the retained block seem too small.
    FOR(slot, round == 1 ? POOL_SLOT_COUNT : 0) {
      if (SCRATCH_POOL->slots[slot])
        SCRATCH_POOL->retained_bytes = SCRATCH_POOL->slots[slot]->size = 4096;
    }
  }
  int is_equal = hash_array(c, N * N) == hash_array(expected, N * N);
  exit_group(!is_equal + 2 * (trace_count != 3));
}
