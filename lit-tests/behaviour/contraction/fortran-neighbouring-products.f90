! After unrolling, instruction selection merges the equal products of adjacent iterations, and does
! not fuse them. Their addresses contain a shift that ScalarEvolution does not model.
! REQUIRES: avx2
! RUN: %compare --options ignore-profitability --rejection=-ffp-contract=off %s %flang -O3 -march=x86-64-v3 -mllvm -inline-threshold=-99999

module differences
contains
  subroutine sum_differences(n, a, b, total)
    real(8) :: a(:, :), b(*), total
    real(8) :: partial
    partial = 1
    do i = 1, n
      partial = partial + (a(20, i + 1) * b(i + 1) - a(20, i) * b(i))
    end do
    total = partial
  end subroutine
end module

program main
  use differences
  real(8) :: a(20, 101), b(101), total
  a = reshape([(sin(real(i, 8)), i = 1, size(a))], shape(a))
  b = [(cos(real(i, 8)), i = 1, size(b))]
  do n = 90, 100
    call sum_differences(n, a, b, total)
    print '(z16)', total
  end do
end program
