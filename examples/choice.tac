# Only the chosen operand has to be defined.
r = sqrt(x*x + y*y)
u = r > 0 ? x / r : 0
v = r > 0 ? y / r : 0
