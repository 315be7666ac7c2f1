! flang's -fopenmp-simd sets the module flag `openmp`, but links no OpenMP runtime.
! RUN: %compare %s %flang -O2 -fopenmp-simd
subroutine mm(n, c, a, b)
  integer :: n, i, j, k
  real(8) :: c(n,n), a(n,n), b(n,n)
  do j = 1, n; do k = 1, n; do i = 1, n
    c(i,j) = c(i,j) + a(i,k) * b(k,j)
  end do; end do; end do
end
program p
  real(8), allocatable :: a(:,:), b(:,:), c(:,:)
  allocate(a(300,300), b(300,300), c(300,300)); a = 1; b = 2; c = 0
  call mm(size(a,1) + command_argument_count(), c, a, b)
  print *, c(3,4)
end
