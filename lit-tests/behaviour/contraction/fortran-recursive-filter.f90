! The unroller changes which multiplication of a recursive filter is fused.
! REQUIRES: avx2
! RUN: %compare --rejection=-ffp-contract=off %s %flang -O3 -march=x86-64-v3
subroutine filter(n, y, x, p, q)
  integer :: n, t, channel
  real(8) :: y(n,n), x(n,n), p, q
  do channel = 1, n
    do t = 3, n
      y(t,channel) = p * x(t,channel) + q * y(t-1,channel) - p * q * y(t-2,channel) + p * x(t-1,channel)
    end do
  end do
end
program main
  real(8), allocatable :: x(:,:), y(:,:)
  n = 101 + command_argument_count()
  x = reshape([(sin(1d0 * i), i = 1, n * n)], [n, n])
  y = x
  call filter(n, y, x, 0.3d0, 0.7d0)
  print '(z16)', iparity(transfer(y, [0_8]))
end
