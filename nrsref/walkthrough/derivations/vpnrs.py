"""The derivation of the variable precision dependence."""

import numpy as np

from nrsref.decimals import format_shortest, to_fraction
from nrsref.methods.vpnrs import VARIABLE_PRECISION_DEPENDENCE
from nrsref.rendering import Block, MathBlock
from nrsref.walkthrough.derivations.base import Derivation, DerivationContext
from nrsref.walkthrough.derivations.formatting import describe_positive_region
from nrsref.walkthrough.derivations.registry import register_derivation
from nrsref.walkthrough.notation import format_fixed


@register_derivation(VARIABLE_PRECISION_DEPENDENCE)
def derive_dependence(context: DerivationContext) -> Derivation:
    """Derive φ as the share of samples whose inclusion degree I reaches alpha."""
    counts = context.counts
    alpha = to_fraction(context.parameters.alpha)
    alpha_text = format_shortest(context.parameters.alpha)
    if context.parameters.inclusion == "ziarko":
        denominators = counts.granule_sizes
        denominator_symbol = "|N(x)|"
    else:
        denominators = np.full(counts.sample_count, counts.sample_count)
        denominator_symbol = "|U|"
    other_class_counts = counts.granule_sizes - counts.same_class_counts
    numerators = denominators - other_class_counts
    # alpha may have 17 digits, so the products need Python's unbounded integers.
    is_positive = (
        numerators.astype(object) * alpha.denominator
        >= denominators.astype(object) * alpha.numerator
    )

    def format_term(sample: int) -> str:
        if context.notation.is_small:
            return f"{numerators[sample]}/{denominators[sample]}"
        return format_fixed(numerators[sample] / denominators[sample])

    def format_term_calculation(sample: int) -> str:
        difference = f"1 − {other_class_counts[sample]}/{denominators[sample]}"
        relation = "≥" if is_positive[sample] else "<"
        return f"I = {difference} = {format_term(sample)} {relation} {alpha_text}"

    blocks: list[Block] = [
        MathBlock(f"I = 1 − |N(x) − [x]| / {denominator_symbol}", "inclusion degree"),
        MathBlock(f"α = {alpha_text}", "x is positive if I reaches"),
        *describe_positive_region(context.notation, is_positive, "φ", context.score),
    ]
    return Derivation(
        blocks, "I", format_term, format_term_calculation, is_positive, "I ≥ α", is_positive
    )
