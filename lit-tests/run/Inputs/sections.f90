! Calls `multiply` on array sections. The values are small integers, so matmul is exact.
program sections
  interface
    subroutine multiply(c, a, b)
      real, intent(inout) :: c(:, :)
      real, intent(in) :: a(:, :), b(:, :)
    end subroutine
  end interface
  integer, parameter :: n = 100
  real :: x(2 * n, n), y(2 * n, n), z(2 * n, n)

  call random_number(x)
  call random_number(y)
  x = aint(8 * x)
  y = aint(8 * y)
  z = 1
  call report('dense', z(:n, :), x(:n, :), y(:n, :))
  call report('gaps in c', z(::2, :), x(:n, :), y(:n, :))
  call report('gaps in a', z(:n, :), x(::2, :), y(:n, :))
  call report('gaps in b', z(:n, :), x(:n, :), y(::2, :))
  call report('backwards', z(n:1:-1, :), x(n:1:-1, :), y(n:1:-1, :))
contains
  subroutine report(label, c, a, b)
    character(*) :: label
    real :: c(:, :), a(:, :), b(:, :), expected(n, n)
    expected = c + matmul(a, b)
    call multiply(c, a, b)
    print *, label, ':', all(c == expected)
  end subroutine
end program
