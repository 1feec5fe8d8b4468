# Algebra (-O2) finds a product and a shared sum.
x = a*c + a*d + b*c + b*d
y = a + e + b
