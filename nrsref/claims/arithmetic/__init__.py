"""Computations from the papers' printed numbers: averages, ranks, statistics and comparisons.

Each public function takes a `ClaimContext`, and the claim's `using` entry as keyword arguments.
"""
