# Removing the dead root e makes c a dead root too.
live: a, b
a = b + c
b = b - d
c = c + d
e = b + c
