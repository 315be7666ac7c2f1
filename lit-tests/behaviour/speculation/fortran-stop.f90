! Inactive lanes must not raise the invalid flag, which STOP reports.
! REQUIRES: avx2
! RUN: %compare %s %flang -O3 -march=x86-64-v3
subroutine sums(n, s, a, b)
  integer :: n, i, j
  real(8) :: s(n), a(n,n), b(n,n), t
  do j = 1, n
    t = 0
    do i = 1, n
      t = t + a(i,j) / b(i,j)
    end do
    s(j) = t
  end do
end
program p
  real(8), allocatable :: a(:,:), b(:,:), s(:)
  n = 301 + command_argument_count()
  allocate(a(n,n), b(n,n), s(n)); a = 1; b = 2
  call sums(n, s, a, b)
  print *, s(n)
  stop
end
