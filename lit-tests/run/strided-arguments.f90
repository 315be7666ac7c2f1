! At -O2 the contraction is packed on the assumption that columns are contiguous. A strided or
! reversed section must give the same result whichever argument it is.
! RUN: %flang -O2 %tessera -Rpass=tessera -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REMARK
! RUN: %flang %S/Inputs/sections.f90 %t.o -o %t
! RUN: %t | FileCheck %s

! CHECK:      dense: T
! CHECK-NEXT: gaps in c: T
! CHECK-NEXT: gaps in a: T
! CHECK-NEXT: gaps in b: T
! CHECK-NEXT: backwards: T
subroutine multiply(c, a, b)
  real, intent(inout) :: c(:, :)
  real, intent(in) :: a(:, :), b(:, :)
  ! REMARK: :[[@LINE+1]]:{{.*}}product packed
  do j = 1, size(c, 2)
    do k = 1, size(a, 2)
      do i = 1, size(c, 1)
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
end subroutine
