// An integer reduction is associative, so its loops can be vectorised and threaded.
// RUN: %check-remarks --check-prefix=SERIAL
// RUN: %cc -O2 -fopenmp %tessera -Rpass=tessera -S -emit-llvm %s -o %t.ll 2>&1 \
// RUN:   | FileCheck %s --check-prefix=THREADS

#define FOR(i) for (long i = 0; i < n; i++)

unsigned by_rows(long n, unsigned A[n][n]) {
  unsigned total = 0;
  // SERIAL: :[[@LINE+2]]:3: remark: nest left alone: no transformation
  // THREADS: :[[@LINE+1]]:3: remark: {{.*}}threads
  FOR(i) FOR(j) total += A[i][j];
  return total;
}

unsigned by_columns(long n, unsigned A[n][n]) {
  unsigned total = 0;
  // SERIAL: :[[@LINE+2]]:3: remark: outer loop moved into vector lanes
  // THREADS: :[[@LINE+1]]:3: remark: outer loop moved into vector lanes{{.*}}threads
  FOR(j) FOR(i) total += A[i][j];
  return total;
}
