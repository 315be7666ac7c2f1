! Fortran's modulo wraps a negative subscript too.
! RUN: %flang -O2 %tessera -Rpass=tessera %s -o %t 2>&1 | FileCheck %s --check-prefix=REMARK
! RUN: %t | FileCheck %s
! CHECK: same: T
subroutine neighbours(m, n, a, b)
  integer, intent(in) :: m, n
  real, intent(in) :: a(m, n)
  real, intent(out) :: b(m, n)
  ! REMARK: :[[@LINE+1]]:{{.*}}borders split
  do j = 1, n
    do i = 1, m
      b(i, j) = a(modulo(i, m) + 1, j) - a(modulo(i - 2, m) + 1, j)
    end do
  end do
end subroutine

program main
  logical :: same = .true.
  real, allocatable :: a(:, :), b(:, :)
  do m = 1, 70
    allocate (a(m, 3), b(m, 3))
    call random_number(a)
    !dir$ noinline
    call neighbours(m, 3, a, b)
    same = same .and. all(b == cshift(a, 1) - cshift(a, -1))
    deallocate (a, b)
  end do
  print *, "same:", same
end program
