"""Exact radius tests, in three precision tiers.

1. Integer tier: values rounded to small integers in fixed-point units (`quantization`).
2. Float tier: the same values in float64, for pairs within the integer tier's error bound.
3. Exact tier: integer numerators (`exact`), for pairs within the float tier's error bound.

`units` chooses the fixed-point unit, from the `grids` of the features and the `corrections` of long
decimals on them.

A `RadiusPredicate` applies the tiers for one metric. Throughout, `x` and `y` are arrays of sample
indices, and a pair (x, y) asks whether y is in the granule of x. A "difference" is the distance of
a pair on one feature, which the reference engine calls its gap.
"""
