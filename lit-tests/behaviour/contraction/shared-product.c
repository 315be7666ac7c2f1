// Some back ends fuse a product that has two users, and others do not.
// DEFINE: %{cc} = %clang --target=aarch64-linux-gnu -O2 -ffp-contract=fast -fno-vectorize
// RUN: %compare --rejection=-ffp-contract=off %s %{cc} -mcpu=ampere1
// RUN: %compare %s %{cc} -mcpu=neoverse-n1
enum { N = 131 };
__attribute__((noinline)) void sums(int n, double *restrict s, double *restrict d, double (*restrict A)[N], double (*restrict B)[N]) {
  for (int i = 0; i < n; i++) {
    double up = 0, down = 1;
    for (int j = 0; j < n; j++) { double p = A[i][j] * B[i][j]; up += p; down -= p; }
    s[i] = up, d[i] = down;
  }
}
double A[N][N], B[N][N], s[N], d[N];
long write(int, const void *, unsigned long);
int main(void) {
  for (int i = 0; i < N; i++) for (int j = 0; j < N; j++) A[i][j] = 1.0 / (i + j + 1), B[i][j] = 1.0 / (i + 2 * j + 3);
  sums(N, s, d, A, B);
  unsigned long h = 0, u;
  for (int i = 0; i < N; i++) __builtin_memcpy(&u, &s[i], 8), h = h * 31 + u;
  char text[17] = {[16] = '\n'};
  for (int i = 0; i < 16; i++) text[i] = "0123456789abcdef"[h >> 4 * i & 15];
  write(1, text, 17);
}
