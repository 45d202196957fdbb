"""The derivations of the reconstructed measures."""

import math
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from nrsref.decimals import format_shortest, to_fraction
from nrsref.fast import FuzzyScorer
from nrsref.methods import rivals
from nrsref.rendering import MathBlock
from nrsref.walkthrough.derivations.base import Derivation, DerivationContext
from nrsref.walkthrough.derivations.formatting import (
    describe_positive_region,
    format_mean,
    format_mean_logarithm,
)
from nrsref.walkthrough.derivations.registry import register_derivation
from nrsref.walkthrough.notation import format_fixed, format_number, format_sum


@register_derivation(rivals.MAJORITY_DEPENDENCY)
def derive_majority_dependency(context: DerivationContext) -> Derivation:
    """Derive γ as the share of samples whose class no other outnumbers in their granule."""
    own_counts = context.counts.same_class_counts
    largest_counts = context.counts.class_counts.max(axis=1)
    is_positive = own_counts == largest_counts

    def format_term(sample: int) -> str:
        return f"{own_counts[sample]}/{largest_counts[sample]}"

    def format_term_calculation(sample: int) -> str:
        relation = "=" if is_positive[sample] else "<"
        return f"|N(x) ∩ [x]| = {own_counts[sample]} {relation} max = {largest_counts[sample]}"

    blocks = describe_positive_region(context.notation, is_positive, "γ", context.score)
    return Derivation(
        blocks,
        "own/max",
        format_term,
        format_term_calculation,
        is_positive,
        "majority",
        is_positive,
    )


def _derive_mean_logarithm(
    context: DerivationContext, numerators: NDArray[Any], denominators: NDArray[Any]
) -> Derivation:
    """Derive H as minus the mean of log2(numerator / denominator) over the samples."""
    mean, logarithms = format_mean_logarithm(context.notation, numerators, denominators, 2, "−")

    def format_term_calculation(sample: int) -> str:
        ratio = f"{numerators[sample]}/{denominators[sample]}"
        return f"−log2({ratio}) = {format_number(-logarithms[sample])}"

    blocks = [MathBlock(f"H = {mean} = {context.format_score()}")]
    return Derivation(
        blocks,
        "−log",
        lambda sample: format_fixed(-logarithms[sample]),
        format_term_calculation,
        sample_terms=-logarithms,
    )


@register_derivation(rivals.NEIGHBORHOOD_JOINT_ENTROPY)
def derive_joint_entropy(context: DerivationContext) -> Derivation:
    """Derive H from |N(x) ∩ [x]| / n."""
    counts = context.counts
    sample_counts = np.full(counts.sample_count, counts.sample_count)
    return _derive_mean_logarithm(context, counts.same_class_counts, sample_counts)


@register_derivation(rivals.DECISION_ENTROPY)
def derive_decision_entropy(context: DerivationContext) -> Derivation:
    """Derive H from |N(x) ∩ [x]|² / (|N(x)| |[x]|)."""
    counts = context.counts
    size_products = counts.granule_sizes * counts.sample_class_sizes
    return _derive_mean_logarithm(context, counts.same_class_counts**2, size_products)


@register_derivation(rivals.UNDISCERNED_PAIRS)
def derive_undiscerned_pairs(context: DerivationContext) -> Derivation:
    """Derive the pair count as half the sum of each granule's members of other classes."""
    counts = context.counts
    other_counts = counts.granule_sizes - counts.same_class_counts

    def format_term_calculation(sample: int) -> str:
        difference = f"{counts.granule_sizes[sample]} − {counts.same_class_counts[sample]}"
        return f"|N(x) − [x]| = {difference} = {other_counts[sample]}"

    total = str(other_counts.sum())
    if context.notation.is_small:
        total = format_sum(map(str, other_counts))
    blocks = [MathBlock(f"pairs = (1/2)·{total} = {context.format_score()}")]
    return Derivation(
        blocks,
        "other",
        lambda sample: str(other_counts[sample]),
        format_term_calculation,
        sample_terms=other_counts,
    )


def _count_intersections(context: DerivationContext) -> NDArray[np.int64]:
    """Return |α(x) ∩ FD_k|, of shape (sample_count, class_count)."""
    scorer = cast(FuzzyScorer, context.engine.fast_scorer)
    on_progress = context.engine.start_activity("fuzzy granules")
    return scorer.count_intersections(context.subset, on_progress)


@register_derivation(rivals.FUZZY_VARIABLE_PRECISION)
def derive_variable_precision(context: DerivationContext) -> Derivation:
    """Derive γ as the share of samples whose inclusion I in their fuzzy class reaches alpha."""
    counts = context.counts
    own_sizes = _count_intersections(context)[np.arange(counts.sample_count), counts.labels]
    support_sizes = counts.granule_sizes
    alpha = to_fraction(context.parameters.alpha)
    alpha_text = format_shortest(context.parameters.alpha)
    # alpha may have 17 digits, so the products need Python's unbounded integers.
    is_positive = own_sizes.astype(object) >= support_sizes.astype(object) * alpha

    def format_term(sample: int) -> str:
        return f"{own_sizes[sample]}/{support_sizes[sample]}"

    def format_term_calculation(sample: int) -> str:
        return f"I = {format_term(sample)} {'≥' if is_positive[sample] else '<'} {alpha_text}"

    blocks = [
        MathBlock("I = c(x) / |N(x)|"),
        *describe_positive_region(context.notation, is_positive, "γ", context.score),
    ]
    title = f"I ≥ {alpha_text}"
    return Derivation(
        blocks, "I", format_term, format_term_calculation, is_positive, title, is_positive
    )


@register_derivation(rivals.FUZZY_CONDITIONAL_ENTROPY)
def derive_conditional_entropy(context: DerivationContext) -> Derivation:
    """Derive H as the mean over the samples of Σ_k c_k log2(|N(x)| / c_k)."""
    sizes = _count_intersections(context)
    support_sizes = context.counts.granule_sizes
    terms = (sizes * np.log2(support_sizes[:, None] / np.maximum(sizes, 1))).sum(axis=1)

    def format_term_calculation(sample: int) -> str:
        products = [f"{c}·log2({support_sizes[sample]}/{c})" for c in sizes[sample].tolist() if c]
        return f"{' + '.join(products or ['0'])} = {format_number(terms[sample])}"

    mean = format_mean(
        context.notation, lambda sample: format_number(terms[sample]), math.fsum(terms)
    )
    blocks = [MathBlock(f"H = {mean} = {context.format_score()}")]
    return Derivation(
        blocks,
        "bits",
        lambda sample: format_fixed(terms[sample]),
        format_term_calculation,
        sample_terms=terms,
    )
