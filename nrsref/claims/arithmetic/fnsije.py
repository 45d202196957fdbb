"""The printed numbers of the FNSIJE paper, other than its rank statistics."""

from fractions import Fraction

from nrsref.claims.context import ClaimContext
from nrsref.claims.values import ComputationOutput, ComputedValue
from nrsref.examples.notation import format_boolean, format_decimal


def bound_glass_subset_sizes(
    context: ClaimContext, base_size: str, increments: dict[str, str]
) -> ComputationOutput:
    """Yield whether Glass has as many columns as `base_size` plus each of `increments`."""
    feature_count = context.load_dataset("glass").n_features
    for method, increment in increments.items():
        size = Fraction(base_size) + Fraction(increment)
        derivation = f"{format_decimal(size, 1)}, but Glass has {feature_count} features and an id"
        yield ComputedValue(
            f"{method}'s subset fits in Glass",
            format_boolean(size <= feature_count + 1),
            derivation=derivation,
        )
