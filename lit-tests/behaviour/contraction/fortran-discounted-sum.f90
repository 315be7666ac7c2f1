! After unrolling, the baseline fuses a multiplication with the next iteration's addition.
! REQUIRES: avx2
! RUN: %flang -cpp -O0 -DMAIN -c %s -o %t.main.o
! RUN: %compare --link %t.main.o --rejection=-ffp-contract=off %s %flang -cpp -O2 -march=x86-64-v3
! RUN: %compare --link %t.main.o %s %flang -cpp -O2 -march=x86-64-v3 -ffp-contract=off
#ifndef MAIN
subroutine discount(n, r, s, a)
  integer :: n, i, j
  real(8) :: r, s(n), a(n,n), t
  do j = 1, n
    t = 0
    do i = 1, n
      t = (t + a(i,j)) * r
    end do
    s(j) = t
  end do
end
#else
program p
  real(8), allocatable :: a(:,:), s(:)
  n = 300 + command_argument_count()
  allocate(a(n,n), s(n))
  do j = 1, n; do i = 1, n; a(i,j) = 1d0 / (i + 3 * j); end do; end do
  call discount(n, 0.97d0, s, a)
  print '(z16.16)', iparity(transfer(s, [0_8]))
end
#endif
