# j may equal i, so the store kills the first load.
x = a[i]
a[j] = y
z = a[i]
