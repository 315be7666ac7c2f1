// A generated innermost loop lists its source loops, and inherits only their hints.
// RUN: %plain-ir | %opt -passes='print<tessera-ast>' -disable-output \
// RUN:   | FileCheck %s --implicit-check-not=llvm.loop

#define FOR(i, from, to) for (long i = from; i < to; i++)

// CHECK-LABEL: function unchanged
void unchanged(long n, double A[n][n]) {
#pragma clang loop unroll_count(3)
  FOR(i, 0, n)
#pragma clang loop vectorize_width(8) interleave_count(2)
    FOR(j, 0, n) A[i][j] += 1;
  // CHECK:      // from line [[@LINE-1]]; llvm.loop.interleave.count = 2;
  // CHECK-SAME: llvm.loop.vectorize.enable = 1; llvm.loop.vectorize.width = 8
}

// The schedule's only dimension that varies is its first.
// CHECK-LABEL: function diagonal
void diagonal(long n, double A[n][n]) {
#pragma clang loop vectorize_width(4)
  FOR(i, 0, n)
  // CHECK: // from line [[@LINE-1]]; llvm.loop.vectorize.enable = 1; llvm.loop.vectorize.width = 4
#pragma clang loop unroll_count(5)
    FOR(j, 0, n) if (j == i) A[i][j] += 1;
}

// Here the outer loop's hint would let the vectoriser reorder a reduction that it does not cover.
// CHECK-LABEL: function trace
void trace(long n, double A[n][n], double *sum) {
#pragma clang loop vectorize_width(4)
  FOR(i, 0, n)
    // CHECK: // from line [[@LINE-1]]{{$}}
    FOR(j, 0, n) if (j == i) *sum += A[i][j];
}

// After interchange the reductions run in a micro-kernel, which has no hints. Others keep theirs.
// CHECK-LABEL: function interchanged
void interchanged(long n, double A[n][n], double *sum) {
#pragma clang loop unroll_count(3)
  FOR(j, 0, n) {
    // CHECK: // from line [[@LINE-1]]; llvm.loop.unroll.count = 3
    sum[j] = 0;
#pragma clang loop unroll_count(5)
    FOR(i, 0, n) sum[j] += A[i][j];
    // CHECK: // register tile
  }
}

// CHECK-LABEL: function skewed
void skewed(long n, long steps, double *a, double *b) {
#pragma clang loop unroll_count(2)
  FOR(t, 0, steps) {
#pragma clang loop vectorize_width(8)
    FOR(x, 1, n) b[x] = a[x - 1] + a[x + 1];
    // CHECK: // from line [[@LINE-1]]; llvm.loop.vectorize.enable = 1; llvm.loop.vectorize.width = 8
    // CHECK: for (c{{[0-9]}} = max({{.*}} - 2*c{{[0-9]}}
#pragma clang loop unroll_count(6)
    FOR(x, 1, n) a[x] = b[x - 1] - b[x + 1];
    // CHECK: // from line [[@LINE-1]]; llvm.loop.unroll.count = 6
  }
}

// The three nests share a tile loop over the rows.
// CHECK-LABEL: function fused
// CHECK:       {{^}}for (c0 =
// CHECK-NOT:   {{^}}for (
void fused(long n, double A[n][n], double *x, double *y, double *z) {
#pragma clang loop unroll_count(3)
  FOR(i, 0, n) FOR(j, 0, n) y[i] += A[i][j] * x[j];
#pragma clang loop unroll_count(4)
  FOR(i, 0, n) y[i] *= 2;
  // CHECK:     // from line [[@LINE-1]]; llvm.loop.unroll.count = 4
  // CHECK-NOT: {{^}}for (
#pragma clang loop unroll_count(5)
  FOR(i, 0, n) FOR(j, 0, n) z[j] += A[i][j] * y[i];
}

// The nest is unskewed from diagonals to rows. Neither new loop comes from a hinted source loop.
// CHECK-LABEL: function intervals
void intervals(int n, int cost[n][n], int fee[n][n]) {
#pragma clang loop unroll_count(2)
  FOR(span, 1, n)
#pragma clang loop unroll_count(3)
    FOR(first, 0, n - span) {
      long last = first + span;
      int best = 1 << 30;
      FOR(cut, first, last) {
        int both = cost[first][cut] + cost[cut + 1][last];
        best = both < best ? both : best;
      }
      cost[first][last] = best + fee[first][last];
    }
}
