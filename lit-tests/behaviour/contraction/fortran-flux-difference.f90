! The baseline reuses one flux in the next iteration, which changes what it fuses.
! REQUIRES: avx2
! DEFINE: %{fc} = %flang -O3 -march=x86-64-v3
! RUN: %compare-kernels --sizes 1003 --rejection=-ffp-contract=off %s %{fc}
subroutine rejected_divergence(n, change, wind, q)
  real(8) :: change(n, n), wind(n, n), q(n, n)
  do i = 2, n - 1
    do j = 2, n - 1
      change(i, j) = wind(i, j + 1) * q(i, j + 1) - wind(i, j) * q(i, j)
    end do
  end do
end
