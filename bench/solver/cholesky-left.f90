! Cholesky, left-looking: each column takes the updates of all the columns before it.
! bench: size = "1600"
module kernel
#include "kernel.inc"
contains
  subroutine factor(n, a)
    integer, intent(in) :: n
    real(wp), intent(inout) :: a(n, n)
    integer :: row, column, s
    do column = 1, n
      do s = 1, column - 1
        do row = column, n
          a(row, column) = a(row, column) - a(row, s) * a(column, s)
        end do
      end do
      a(column, column) = sqrt(a(column, column))
      do row = column + 1, n
        a(row, column) = a(row, column) / a(column, column)
      end do
    end do
  end subroutine

  subroutine run(p) bind(c)
    type(problem), intent(in) :: p
    real(wp), pointer, contiguous :: a(:, :)
    call c_f_pointer(p%array(1), a, [p%m, p%m])
    !dir$ noinline
    call factor(int(p%m), a)
  end subroutine
end module
