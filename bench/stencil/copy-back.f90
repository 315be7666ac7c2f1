! Jacobi's iteration for Laplace's equation, with a copy back after each step.
! bench: arrays = "u[m+2][n+2] next[m][n]"
! bench: flops = "4 * volume"
module kernel
#include "kernel.inc"
contains
  subroutine relax(m, n, steps, u, next)
    integer, intent(in) :: m, n, steps
    real(wp), intent(inout) :: u(0:n + 1, 0:m + 1), next(n, m)
    integer :: step, x, y
    do step = 1, steps
      do y = 1, m
        do x = 1, n
          next(x, y) = 0.25_wp * (u(x - 1, y) + u(x + 1, y) + u(x, y - 1) + u(x, y + 1))
        end do
      end do
      u(1:n, 1:m) = next
    end do
  end subroutine

  subroutine run(p) bind(c)
    type(problem), intent(in) :: p
    real(wp), pointer, contiguous :: u(:, :), next(:, :)
    call c_f_pointer(p%array(1), u, [p%n + 2, p%m + 2])
    call c_f_pointer(p%array(2), next, [p%n, p%m])
    !dir$ noinline
    call relax(int(p%m), int(p%n), int(p%k), u, next)
  end subroutine
end module
