# b+c is written twice, but b changes in between; a-d is the common subexpression.
a = b + c
b = a - d
c = b + c
d = a - d
