// The update is copied for each vector of a register tile, so a long one must get a small tile.
// RUN: %check-remarks

#define FOR(i) for (long i = 0; i < n; i++)
#define MIX(x) (((x) ^ 29) * 11)
#define MIX4(x) MIX(MIX(MIX(MIX(x))))
#define MIX16(x) MIX4(MIX4(MIX4(MIX4(x))))

void hashes(long n, unsigned C[restrict n][n], unsigned A[restrict n][n],
            unsigned B[restrict n][n]) {
  // CHECK: :[[@LINE+1]]:3: remark: product packed {{.*}} with {{1x32|[12]x16|[1-4]x8}} register
  FOR(i) FOR(j) FOR(k) C[i][j] += MIX16(MIX16(A[i][k] * B[k][j]));
}
