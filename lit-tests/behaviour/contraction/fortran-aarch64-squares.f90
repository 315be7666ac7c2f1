! flang gives the multiplication of a square no `contract` flag, but the AArch64 back end fuses it.
! RUN: %compare-kernels --sizes 200,203 %s %flang -O2 --target=aarch64-linux-gnu
! RUN: %compare-kernels --sizes 200,203 %s %flang -O3 --target=aarch64-linux-gnu
subroutine distances(n, c, a, b)
  real(8) :: c(n, n), a(n, n), b(n, n), t
  do j = 1, n; do i = 1, n
    t = 0
    do k = 1, n
      t = t + (a(k, i) - b(k, j))**2
    end do
    c(i, j) = sqrt(t)
  end do; end do
end
