C     Fixed form, with implicit types, a jump and names that are broken.
      SUBROUTINE FORCES(X, Y, N, F)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      DIMENSION F(3)
      COMMON /BLOCK/ TOTAL
      SQUARE(Z) = Z*Z + Z*Z
      DISTANCE = X*Y*X + X*Y*Y + 2.5D0*X*Y*(X - Y)**2 + X*Y*N + 1.5D0*X*
     &*3*Y
      TOTAL = DIST
     &ANCE*X + DISTANCE*Y
      K = X*10 + Y*10
      IF (N .GT. 2) F(1) = (DISTANCE + X)*(DISTANCE + X)*Y + (DISTANCE +
     1   X)*X*Y*SQRT(X*Y + X) + (X*Y + X)*DSIN(DISTANCE*X + DISTANCE*Y)
      T = X*X + X*Y
      IF (N .EQ. 1) GOTO 10
      T = T*X + T*Y
   10 CONTINUE
      F(2) = T*X + T*Y + K/2
      F(3) = SQUARE(X*Y + X*X)
      END
      PROGRAM MAIN
      DOUBLE PRECISION F(3), TOTAL
      COMMON /BLOCK/ TOTAL
      DO 20 N = 3, 1, -2
      CALL FORCES(0.75D0, 1.375D0, N, F)
      PRINT '(4ES20.11)', F, TOTAL
   20 CONTINUE
      END
