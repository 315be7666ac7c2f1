! Ordinary products, solvers and stencils are optimised under flang's default contraction.
! REQUIRES: avx2
! RUN: %compare-kernels --sizes 37,203,601 %s %flang -O3 -march=x86-64-v3
! RUN: %compare-kernels --sizes 203,601 %s %flang -O2 -march=x86-64-v3

subroutine product_jki(n, c, a, b)
  real(8) :: c(n, n), a(n, n), b(n, n)
  do j = 1, n; do k = 1, n; do i = 1, n
    c(i, j) = c(i, j) + a(i, k) * b(k, j)
  end do; end do; end do
end

subroutine scaled_dot_products(n, c, a, b)
  real(8) :: c(n, n), a(n, n), b(n, n), total
  do j = 1, n; do i = 1, n
    total = 0
    do k = 1, n
      total = total + a(k, i) * b(k, j)
    end do
    c(i, j) = 1.5d0 * total + 0.3d0 * c(i, j)
  end do; end do
end

subroutine lu_factorisation(n, a)
  real(8) :: a(n, n)
  do k = 1, n - 1
    do i = k + 1, n
      a(i, k) = a(i, k) / a(k, k)
    end do
    do j = k + 1, n; do i = k + 1, n
      a(i, j) = a(i, j) - a(i, k) * a(k, j)
    end do; end do
  end do
end

subroutine jacobi(n, c, a)
  real(8) :: c(n, n), a(n, n)
  do l = 1, n / 20
    do j = 2, n - 1; do i = 2, n - 1
      c(i, j) = 0.2d0 * (a(i, j) + a(i - 1, j) + a(i + 1, j) + a(i, j - 1) + a(i, j + 1))
    end do; end do
    do j = 2, n - 1; do i = 2, n - 1
      a(i, j) = 0.2d0 * (c(i, j) + c(i - 1, j) + c(i + 1, j) + c(i, j - 1) + c(i, j + 1))
    end do; end do
  end do
end

subroutine heat_equation(n, c, a, b)
  real(8) :: c(n, n), a(n, n), b(n, n), p, q
  p = 0.1d0 * b(1, 1)
  q = 0.2d0 * b(2, 1)
  do l = 1, n / 20
    do j = 2, n - 1; do i = 2, n - 1
      c(i, j) = a(i, j) + p * (a(i - 1, j) - 2 * a(i, j) + a(i + 1, j)) &
                + q * (a(i, j - 1) - 2 * a(i, j) + a(i, j + 1))
    end do; end do
    do j = 2, n - 1; do i = 2, n - 1
      a(i, j) = c(i, j)
    end do; end do
  end do
end
