// Every function here keeps a value in a phi, and none has a temporary in its model.
// RUN: %ir %s > %t.ll
// RUN: FileCheck %s --check-prefix=IR < %t.ll
// RUN: %opt -passes='print<tessera-scop>' -disable-output %t.ll \
// RUN:   | FileCheck %s --implicit-check-not=temporary --implicit-check-not='{{S[0-9]+:}}'

// IR-LABEL:    @promoted_by_licm(
// IR:          phi double
// CHECK-LABEL: function promoted_by_licm
// CHECK:       S0: A0[c0] = fma(A1[c0, c1], A2[c1], A0[c0])
void promoted_by_licm(long n, double *restrict y, double A[restrict n][n], double *restrict x) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      y[i] += A[i][j] * x[j];
}

// IR-LABEL:    @forwarded_store(
// IR:          phi double
// CHECK-LABEL: function forwarded_store
// CHECK:       S0: A0[c0, c1 + 1] = fadd(A0[c0, c1], A0[c0, c1 + 1])
void forwarded_store(long n, double A[n][n]) {
  for (long i = 0; i < n; i++)
    for (long j = 1; j < n; j++)
      A[i][j] = A[i][j - 1] + A[i][j];
}

// IR-LABEL:    @accumulator(
// IR:          phi double
// CHECK-LABEL: function accumulator
// CHECK:       S0: A1[c0] = 0.0
// CHECK:       S1: A1[c0] = fadd(A1[c0], A0[c0, c1])
void accumulator(long n, double *y, double A[n][n]) {
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long j = 0; j < n; j++)
      sum += A[i][j];
    y[i] = sum;
  }
}

// IR-LABEL:    @live_out(
// IR:          phi double
// CHECK-LABEL: function live_out
// CHECK:       array T1: result
// CHECK:       S0: T1[] = 0.0
// CHECK:       S1: T1[] = fadd(T1[], A0[c0])
double live_out(long n, double *A) {
  double sum = 0;
  for (long i = 0; i < n; i++)
    sum += A[i];
  return sum;
}
