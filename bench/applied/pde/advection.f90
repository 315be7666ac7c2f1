! Upwind advection in three dimensions, written with array sections.
! bench: extents = "m n k"
! bench: size = "100"
! bench: arrays = "q[k][n][m] change[k][n][m]"
! bench: flops = "20 * 8 * volume"
! bench: restore = true
module kernel
#include "kernel.inc"
contains
  subroutine advect(m, n, k, q, change)
    integer, intent(in) :: m, n, k
    real(wp), intent(inout) :: q(m, n, k), change(m, n, k)
    integer :: t
    do t = 1, 20
      change(2:, 2:, 2:) = q(:m - 1, 2:, 2:) + q(2:, :n - 1, 2:) + q(2:, 2:, :k - 1)
      q(2:, 2:, 2:) = q(2:, 2:, 2:) / 4 + change(2:, 2:, 2:) / 4
    end do
  end subroutine

  subroutine run(p) bind(c)
    type(problem), intent(in) :: p
    real(wp), pointer, contiguous :: q(:), change(:)
    call c_f_pointer(p%array(1), q, [p%m * p%n * p%k])
    call c_f_pointer(p%array(2), change, [p%m * p%n * p%k])
    !dir$ noinline
    call advect(int(p%m), int(p%n), int(p%k), q, change)
  end subroutine
end module
