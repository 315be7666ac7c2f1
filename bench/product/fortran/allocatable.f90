! Allocatable arrays, whose bases and bounds come from descriptors.
! bench: blas = "product.c -DCOLUMN_MAJOR"
module kernel
#include "kernel.inc"
  real(wp), allocatable :: own_c(:, :), own_a(:, :), own_b(:, :)
contains
  subroutine multiply(c, a, b)
    real(wp), allocatable, intent(inout) :: c(:, :)
    real(wp), allocatable, intent(in) :: a(:, :), b(:, :)
    integer :: i, j, k
    do j = 1, size(c, 2)
      do i = 1, size(c, 1)
        do k = 1, size(a, 2)
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine run(p) bind(c)
    type(problem), intent(in) :: p
    !dir$ noinline
    call multiply(own_c, own_a, own_b)
  end subroutine

  subroutine prepare(p) bind(c)
#include "operands.inc"
    own_c = c
    own_a = a
    own_b = b
  end subroutine

  subroutine finish(p) bind(c)
#include "operands.inc"
    c = own_c
  end subroutine
end module
