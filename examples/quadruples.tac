# Quadruples stay quadruples.
(*, A, B, T1)
(/, 6, 2, T2)
(-, T1, T2, T3)
(=, T3, _, X)
(*, A, B, T4)
(+, T4, T2, Y)
