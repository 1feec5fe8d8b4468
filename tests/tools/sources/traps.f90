! Each procedure can be improved, and has something that a careless rewrite would break.
module traps
  implicit none
  integer, parameter :: wp = selected_real_kind(15)
  real(wp) :: shared = 1.5_wp
contains
  subroutine step()
    shared = shared + 1
  end subroutine

  function kinds(a, b, n) result(y)
    real(wp), intent(in) :: a, b
    integer, intent(in) :: n
    real(wp) :: y, t, U
    t = 0.1*a*b + 0.1*a*a + (1/2)*b + n/2*a + 1.0/3.0*b   ! these constants are single
    u = (-a)**n*T + (-a)**3*t + &
        ! a comment inside
        & a**2*t
    y = u*a + U*b + merge(a*t + b*t, b, a > b)
  end function

  subroutine guarded(v, wanted, out, extra)
    real(wp), intent(in) :: v(3)
    logical, intent(in) :: wanted(2)
    real(wp), intent(inout) :: out(3)
    real(wp), intent(in), optional :: extra
    real(wp) :: b(2), kept, early, w(3)
    integer :: i
    do i = 1, 2
      b(i) = v(i)*v(3) + v(i)*v(i)
    end do
    early = shared*v(1) + shared*v(2); kept = b(1)*b(2) + b(1)
    call step()
    if (wanted(1)) &
      ! the first result
      out(1) = (b(1) + v(2))*(b(1) + v(2))*v(1) + early + shared*v(1) + shared*v(2)
    if (wanted(2)) out(2) = b(2)*v(1) + b(2)*v(2)
    if (present(extra)) out(3) = extra*v(1) + extra*v(2)
    if (present(extra)) out(2) = extra*v(1) + extra*v(2) + out(2)
    w = v*kept + v*v
    out(3) = out(3) + sum(w)
  end subroutine
end module

program main
  use traps
  real(wp) :: out(3) = 0
  call guarded([0.5_wp, 1.5_wp, 2.5_wp], [.true., .false.], out)
  print '(4es20.11)', out, kinds(0.7_wp, 0.3_wp, 5)
  call guarded([0.5_wp, 1.5_wp, 2.5_wp], [.false., .true.], out, 2.0_wp)
  print '(4es20.11)', out
end program
