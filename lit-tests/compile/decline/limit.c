// A nest past a limit is rejected, and the part of it that is within the limit is still tried.
// RUN: %cc -O2 %tessera -Rpass-missed=tessera -c %s -o %t.o 2>&1 | FileCheck %s

#define FOR(i) for (long i = 0; i < n; i++)

void eleven_deep(long n, double *A) {
  // CHECK: limit.c:[[@LINE+1]]:3: remark: nest left alone: it is past the limit on loop depth: at least 11, limit 10
  FOR(a)
    // CHECK-NOT: limit on loop depth
    // CHECK: limit.c:[[@LINE+1]]:5: remark:
    FOR(b) FOR(c) FOR(d) FOR(e) FOR(f) FOR(g) FOR(h) FOR(i) FOR(j) FOR(k)
      A[k] += 1;
}
