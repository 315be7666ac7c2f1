! Assumed-shape dummy arrays, whose strides come from descriptors.
! bench: blas = "product.c -DCOLUMN_MAJOR"
module kernel
#include "kernel.inc"
contains
  subroutine multiply(c, a, b)
    real(wp), intent(inout) :: c(:, :)
    real(wp), intent(in) :: a(:, :), b(:, :)
    integer :: i, j, k
    do j = 1, size(c, 2)
      do k = 1, size(a, 2)
        do i = 1, size(c, 1)
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine run(p) bind(c)
#include "operands.inc"
    !dir$ noinline
    call multiply(c, a, b)
  end subroutine
end module
