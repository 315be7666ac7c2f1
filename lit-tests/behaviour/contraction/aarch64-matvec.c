// On AArch64 the baseline's ordered vector reduction does not fuse, and its scalar remainder does.
// RUN: %compare %s %clang --target=aarch64-linux-gnu -O2
enum { N = 131 };
__attribute__((noinline)) void matvec(int n, double *restrict y, double (*restrict A)[N], double *restrict x) {
  for (int i = 0; i < n; i++) {
    double s = 0;
    for (int j = 0; j < n; j++) s += A[i][j] * x[j];
    y[i] = s;
  }
}
double A[N][N], x[N], y[N];
long write(int, const void *, unsigned long);
int main(void) {
  for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) A[i][j] = 1.0 / (i + j + 1), x[j] = 1.0 / (2 * j + 3);
  matvec(N, y, A, x);
  unsigned long h = 0, u;
  for (int i = 0; i < N; i++) __builtin_memcpy(&u, &y[i], 8), h = h * 31 + u;
  char text[17] = {[16] = '\n'};
  for (int i = 0; i < 16; i++) text[i] = "0123456789abcdef"[h >> 4 * i & 15];
  write(1, text, 17);
}
