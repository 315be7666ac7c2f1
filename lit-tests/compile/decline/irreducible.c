// The inner cycle has two entries, so it is not a natural loop, and the outer loop is rejected.
// RUN: %cc -O2 %tessera -Rpass=tessera -Rpass-missed=tessera -c %s -o %t.o \
// RUN:   -mllvm -tessera-options=ignore-profitability 2>&1 | FileCheck %s --implicit-check-not=remark:

void two_entries(long n, double A[n][n], double *B) {
  // CHECK: irreducible.c:[[@LINE+1]]:3: remark: nest left alone: its control flow is irreducible
  for (long i = 0; i < n; i++) {
    long j = 0;
    if (B[i] > 0)
      goto second;
  first:
    A[i][j] += 1;
    if (++j >= n)
      continue;
  second:
    A[i][j] *= B[j];
    if (++j < n)
      goto first;
  }
}
