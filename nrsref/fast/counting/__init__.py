"""Counts the samples of each label in each granule, for a subset plus each candidate feature.

`request` defines the question and the answer. In each round, `counter` estimates how many pairs
are neighbors, `planner` chooses the cheapest of the `kernels`, and `counter` runs it.
"""
