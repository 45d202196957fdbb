"""The papers' experiments, repeated on real data sets.

Each public function of a paper's module takes a `ClaimContext`, and the claim's `using` entry as
keyword arguments.
"""
