! The Fortran view of kernel.h, for the specification part of a module.
use, intrinsic :: iso_c_binding
implicit none

integer, parameter :: wp = REAL_KIND
integer, parameter :: max_extents = 8, max_arrays = 8

type, bind(c) :: problem
  integer(c_long) :: m, n, k, further_extents(max_extents - 3)
  real(wp) :: alpha, beta
  type(c_ptr) :: array(max_arrays)
end type
