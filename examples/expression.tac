# One expression with a common subexpression. Compare its tree with its DAG.
a + a*(b-c) + (b-c)*d
