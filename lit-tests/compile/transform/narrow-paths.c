// With so few rows and columns, one quadrant of the update around the pivot has an empty domain.
// RUN: %cc -O2 %tessera -mllvm -tessera-options=ignore-profitability -Rpass=tessera \
// RUN:   -Rpass-missed=tessera -S -emit-llvm %s -o %t.ll 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='left alone'

void widest(long from, long to, long n, float A[][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}} [-Rpass=tessera]
  for (long k = from; k < to; k++)
    for (long i = 0; i < 2; i++)
      for (long j = 2; j >= 0; j--) {
        float through = __builtin_fmaxf(A[i][k - from], A[k - from][j]);
        A[i][j] = A[i][j] < through ? A[i][j] : through;
      }
}
