"""The papers' statements, as functions of a `StatementCase`.

Each `check_` function yields the statement's instances in the case: for one choice of subsets and
samples, whether the statement is true, and the variables that decide it. `nrsref verify` tests the
functions on seeded cases, and the test suite with Hypothesis.

A docstring begins "Check that", and `nrsref verify` prints the rest of its first paragraph.

As in the papers, B, P and Q are subsets of features, N maps each sample to its granule, D is a
class, x, y and z are samples, and f and g are features.
"""
