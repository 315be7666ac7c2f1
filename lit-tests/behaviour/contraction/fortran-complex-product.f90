! The SLP vectoriser changes what the baseline fuses in the remainder rows of a complex product.
! REQUIRES: avx2
! RUN: %compare --rejection=-ffp-contract=off %s %flang -O3 -march=x86-64-v3
! RUN: %compare %s %flang -O3 -march=x86-64-v3 -ffp-contract=off
module kernels
contains
  subroutine multiply(c, a, b)
    complex(8), intent(inout) :: c(:, :)
    complex(8), intent(in) :: a(:, :), b(:, :)
    do j = 1, size(c, 2)
      do k = 1, size(a, 2)
        do i = 1, size(c, 1)
          c(i, j) = c(i, j) + a(i, k) * b(k, j)
        end do
      end do
    end do
  end subroutine
end module

program main
  use kernels
  complex(8), allocatable :: a(:, :), b(:, :), c(:, :)
  n = 151 + command_argument_count()
  a = reshape([(cmplx(sin(1d0 * i), cos(3d0 * i), 8), i = 1, n * n)], [n, n])
  b = conjg(a)
  c = a
  !dir$ noinline
  call multiply(c, a, b)
  print '(z16.16)', iparity(transfer(c, [0_8]))
end
