! Explicit-shape dummy arrays.
! bench: blas = "product.c -DCOLUMN_MAJOR"
module kernel
#include "kernel.inc"
contains
  subroutine multiply(m, n, depth, c, a, b)
    integer, intent(in) :: m, n, depth
    real(wp), intent(inout) :: c(m, n)
    real(wp), intent(in) :: a(m, depth), b(depth, n)
    integer :: i, j, k
    do j = 1, n
      do k = 1, depth
        do i = 1, m
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine

  subroutine run(p) bind(c)
#include "operands.inc"
    !dir$ noinline
    call multiply(int(p%m), int(p%n), int(p%k), c, a, b)
  end subroutine
end module
