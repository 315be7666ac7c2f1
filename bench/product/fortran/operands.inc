! Declares the problem `p`, and points c, a and b at its arrays.
type(problem), intent(in) :: p
real(wp), pointer, contiguous :: c(:, :), a(:, :), b(:, :)
call c_f_pointer(p%array(1), c, [p%m, p%n])
call c_f_pointer(p%array(2), a, [p%m, p%k])
call c_f_pointer(p%array(3), b, [p%k, p%n])
