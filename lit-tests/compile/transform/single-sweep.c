// A recurrence nest needs no time loop to run as a wavefront.
// RUN: %check-remarks

void sweep(long n, double u[n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: {{.*}}sweep run as a wavefront
  for (long y = 1; y < n; y++)
    for (long x = 1; x < n; x++)
      u[y][x] = (u[y][x - 1] + u[y - 1][x]) / 3;
}
