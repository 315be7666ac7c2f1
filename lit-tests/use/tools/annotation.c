// The annotation disables Tessera for one function, even one that would be inlined.
// DEFINE: %{check} = -O2 %tessera -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not='.tessera('
// RUN: %clang %{check}
// RUN: %clang -x c++ %{check}
// RUN: %clang -flto=thin %{check}

// It also applies when the pass runs outside a default pipeline.
// RUN: %clang -O2 -fno-inline -fno-vectorize -fno-unroll-loops -S -emit-llvm %s -o - |    \
// RUN:   %opt -passes=tessera -S | FileCheck %s --implicit-check-not='.tessera('

#define PRODUCT(name)                                                                              \
  void name(long n, double *C, double *A, double *B) {                                             \
    for (long i = 0; i < n; i++)                                                                   \
      for (long j = 0; j < n; j++)                                                                 \
        for (long k = 0; k < n; k++)                                                               \
          C[i * n + j] += A[i * n + k] * B[k * n + j];                                             \
  }

__attribute__((annotate("no-tessera"))) PRODUCT(off)
__attribute__((annotate("first"), annotate("no-tessera"))) static inline PRODUCT(inlined)
__attribute__((annotate("no-tessera"))) int variable;

void caller(long n, double *C, double *A) { inlined(n, C, A, A); }

// CHECK: call {{.*}}other{{.*}}.tessera(
// CHECK: define internal {{.*}}other{{.*}}.tessera(
__attribute__((annotate("no-tessera-really"))) PRODUCT(other)
