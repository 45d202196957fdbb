"""The derivation of FNSIJE, and of its self-information factor."""

import math
from fractions import Fraction
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from nrsref.fast import FuzzyScorer
from nrsref.methods.fnsije import FUZZY_JOINT_ENTROPY
from nrsref.reference.fnsije import self_information
from nrsref.rendering import Block, MathBlock, TableCell, make_paragraph, make_table
from nrsref.scores import Score
from nrsref.walkthrough.derivations.base import Derivation, DerivationContext
from nrsref.walkthrough.derivations.registry import register_derivation
from nrsref.walkthrough.notation import format_fixed, format_number, format_sum


def format_self_information(
    context: DerivationContext, engine_value: Score | None = None
) -> tuple[list[Block], Score]:
    """Return the calculation of I4, and its value: `engine_value`, or the sum of the terms."""
    counts = context.counts
    terms = []
    rows: list[list[TableCell]] = []
    for class_index in counts.class_indices:
        lower_size = counts.lower_sizes[class_index]
        upper_size = counts.upper_sizes[class_index]
        term = self_information((Fraction(lower_size) or Fraction(1, 2)) / upper_size)
        terms.append(term)
        precision = f"{lower_size or '½'}/{upper_size}"
        rows.append([context.notation.format_class(class_index), precision, format_number(term)])

    blocks: list[Block] = [make_table(["class", "ρ = lower/upper", "−(1 − ρ) ln ρ"], rows)]
    if not all(counts.lower_sizes):
        note = "An empty lower approximation counts as half a sample."
        blocks.append(make_paragraph(note, "faint"))
    value = math.fsum(terms) if engine_value is None else engine_value
    total = format_sum(map(format_number, terms))
    blocks.append(MathBlock(f"I4 = {total} = {format_number(value)}", "self-information"))
    return blocks, value


@register_derivation(FUZZY_JOINT_ENTROPY)
def derive_fuzzy_joint_entropy(context: DerivationContext) -> Derivation:
    """Derive FNSIJE as the self-information I4 times the fuzzy joint entropy FNE."""
    scorer = cast(FuzzyScorer, context.engine.fast_scorer)
    on_progress = context.engine.start_activity("fuzzy granules")
    # |α(x) ∩ FD_k|, of shape (sample_count, class_count).
    intersection_sizes = scorer.count_intersections(context.subset, on_progress)
    sample_count = len(intersection_sizes)
    shares = intersection_sizes / sample_count
    terms = -(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1)
    term_sum = math.fsum(terms)
    entropy = term_sum / sample_count

    def format_logarithm_sum(sizes: NDArray[Any]) -> str:
        ratios = [f"{size}/{sample_count}" for size in sizes.ravel().tolist() if size]
        return format_sum([f"({ratio})·log2({ratio})" for ratio in ratios] or ["0"])

    def format_term(sample: int) -> str:
        return format_fixed(terms[sample])

    def format_term_calculation(sample: int) -> str:
        expression = format_logarithm_sum(intersection_sizes[sample])
        return f"−{expression} = {format_number(terms[sample])}"

    if context.notation.is_small:
        total = format_logarithm_sum(intersection_sizes)
    else:
        total = f"({format_number(-term_sum)})"
    blocks, information = format_self_information(context)
    product = f"{format_number(information)} × {format_number(entropy)}"
    blocks += [
        MathBlock(f"FNE = −(1/{sample_count})·{total} = {format_number(entropy)}"),
        MathBlock(f"FNSIJE = {product} = {context.format_score()}"),
    ]
    return Derivation(blocks, "FNE", format_term, format_term_calculation, sample_terms=terms)
