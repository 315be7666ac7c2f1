// Each unsupported form of control flow has its own reason.
// RUN: %check-remarks

#define FOR(i) for (long i = 0; i < n; i++)

void abort(void);

void break_on_data(long n, double A[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: a loop has an early exit
  FOR(i) FOR(j) { if (A[j][i] < 0) break; A[j][i] += 1; }
}

void skip_next_nest(long n, double A[n][n], double B[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: no region with one entry and one exit contains it
  FOR(i) FOR(j) { if (A[j][i] < 0) goto done; A[j][i] += 1; }
  FOR(i) FOR(j) B[j][i] += 1;
done:
  B[0][0] = 1;
}

void exit_on_quotient(long n, double A[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: the exit condition of a loop gives no trip count
  FOR(i) for (unsigned long j = 0; j / 3 != n; j++) A[j][i] += 1;
}

void check_iterator_product(long n, double A[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: an assumption about its indices has no affine run-time check
  FOR(i) FOR(j) { if (i * j > n) abort(); A[j][i] += 1; }
}

void abort_unconditionally(long n, double A[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: nest left alone: its run-time checks can never pass
  for (long i = 0; i < 100; i++)
    for (long j = 0; j < 100; j++) { if (i + j == 150) abort(); A[j][i] += 1; }
}
