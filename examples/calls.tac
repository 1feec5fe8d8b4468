# A call may change a and b, so their sum is computed again.
x = a + b
y = f(x)
z = a + b
