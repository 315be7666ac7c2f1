// Each loop gets an iterator with step 1, which is shifted to match the subscripts.
// RUN: %ir %s | %opt -passes='print<tessera-scop>' -disable-output | FileCheck %s

// CHECK-LABEL: function triangular
// CHECK:       S0: A0[c0, c1] = fadd(A0[c0, c1], 1.0)
// CHECK-NEXT:    { S0[i0, i1] : i0 < p0 and 0 <= i1 <= i0 }
void triangular(long n, double A[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j <= i; j++)
      A[i][j] += 1;
}

// CHECK-LABEL: function strided
// CHECK:       S0: A0[3*c0 + 1] = fadd(A0[3*c0 + 1], 1.0)
// CHECK-NEXT:    { S0[i0] : i0 >= 0 and 3i0 <= -2 + p0 }
void strided(long n, double *A) {
  for (long i = 1; i < n; i += 3)
    A[i] += 1;
}

// CHECK-LABEL: function downward
// CHECK:       S0: A0[-c0] = fadd(A0[-c0], 1.0)
// CHECK-NEXT:    { S0[i0] : -p0 < i0 <= 0 }
void downward(long n, double *A) {
  for (long i = n - 1; i >= 0; i--)
    A[i] += 1;
}
