"""The derivation of the fuzzy-rough dependency."""

import math
from typing import cast

from nrsref.fast.measures.fuzzy_rough import FuzzyRoughScorer
from nrsref.methods.fuzzy_rough import FUZZY_ROUGH_DEPENDENCY
from nrsref.rendering import MathBlock
from nrsref.walkthrough.derivations.base import Derivation, DerivationContext
from nrsref.walkthrough.derivations.formatting import format_mean
from nrsref.walkthrough.derivations.registry import register_derivation
from nrsref.walkthrough.notation import format_fixed, format_number


@register_derivation(FUZZY_ROUGH_DEPENDENCY)
def derive_dependency(context: DerivationContext) -> Derivation:
    """Derive γ as the mean of the samples' memberships in the positive region."""
    scorer = cast(FuzzyRoughScorer, context.engine.fast_scorer)
    on_progress = context.engine.start_activity("fuzzy granules")
    memberships = scorer.compute_positive_memberships(context.subset, on_progress)

    def format_membership(sample: int) -> str:
        return format_number(memberships[sample])

    def format_term_calculation(sample: int) -> str:
        return (
            f"POS(x) = 1 − {format_number(1 - memberships[sample])} = {format_membership(sample)}"
        )

    mean = format_mean(context.notation, format_membership, math.fsum(memberships))
    blocks = [MathBlock(f"γ = {mean} = {context.format_score()}")]
    return Derivation(
        blocks,
        "POS(x)",
        lambda sample: format_fixed(memberships[sample]),
        format_term_calculation,
        sample_terms=memberships,
    )
