// memset and memcpy become loops over elements.
// RUN: %ir %s | %opt -passes='print<tessera-scop>' -disable-output | FileCheck %s

// CHECK-LABEL: function clear
// CHECK:       S0: A0[c0, c1] = 0.0
// CHECK-NEXT:    { S0[i0, i1] : 0 <= i0 < p0 and 0 <= i1 < p0 }
// CHECK-NEXT:  S1: A0[c0, c0] = 1.0
void clear(long n, double A[n][n]) {
  for (long i = 0; i < n; i++) {
    __builtin_memset(A[i], 0, n * sizeof(double));
    A[i][i] = 1;
  }
}

// CHECK-LABEL: function copy
// CHECK:       S0: A0[c0, c1] = A1[c0, c1]
// CHECK-NEXT:    { S0[i0, i1] : 0 <= i0 < p0 and 0 <= i1 < p0 }
// CHECK-NEXT:  S1: A0[c0, c0] = fadd(A0[c0, c0], 1.0)
void copy(long n, double A[n][n], double B[n][n]) {
  for (long i = 0; i < n; i++) {
    __builtin_memcpy(A[i], B[i], n * sizeof(double));
    A[i][i] += 1;
  }
}
