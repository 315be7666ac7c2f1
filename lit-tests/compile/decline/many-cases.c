// The address range of an array can have so many pieces that isl takes minutes to compute it within
// its operation limit. Such nests are rejected first. The small budget keeps a failure short.
// RUN: %cc -O2 %tessera -mllvm -tessera-options=budget=400000 -Rpass-missed=tessera \
// RUN:   -S -emit-llvm %s -o %t.ll 2>&1 | FileCheck %s

#define FOR(i) for (long i = 0; i < n; i++)

void offsets(long n, float C[restrict n][n], float A[restrict n][n], long a, long b, long c, long d,
             long e, long f, long g) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}} past the limit on run-time offsets into one array: at least 7, limit 6
  FOR(i) FOR(j)
    C[j][i] = A[i + a][j + b] + A[i + b][j + c] + A[i + c][j + d] + A[i + d][j + e] +
              A[i + e][j + f] + A[i + f][j + g] + A[i + g][j + a];
}

void divisions(int n, float *restrict A, float *restrict B) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}} past the limit on divisions in subscripts
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        A[(7 * i - 3 * j) / 11 + (5 * k - j) % 13] += A[(3 * i - k) % 19 + (j - 9 * k) / 23] * B[k];
}

#define WITHIN(s) (i + s * j < a##s && j - s * k < b##s && i - s * k < c##s && i + k + s * j < d##s)
#define BOUNDS(s) long a##s, long b##s, long c##s, long d##s

void conditions(long n, float C[restrict n][n], float A[restrict n][n], BOUNDS(1), BOUNDS(2),
                BOUNDS(3)) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}} past the limit on affine conditions
  FOR(i) FOR(j) FOR(k)
    if (WITHIN(1) && WITHIN(2) && WITHIN(3))
      C[i][j] += A[i][k];
}
