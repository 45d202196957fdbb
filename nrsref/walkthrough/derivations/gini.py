"""Derivations of the two Gini measures, and of the four that the Gini paper compares them with."""

import math
from collections.abc import Sequence

import numpy as np

from nrsref.methods import gini as measures
from nrsref.reference import gini
from nrsref.rendering import Block, MathBlock, make_paragraph
from nrsref.scores import Score
from nrsref.walkthrough.derivations.base import Derivation, DerivationContext
from nrsref.walkthrough.derivations.fnsije import format_self_information
from nrsref.walkthrough.derivations.formatting import (
    describe_positive_region,
    format_mean,
    make_class_derivation,
)
from nrsref.walkthrough.derivations.nsuncmi import derive_mutual_information
from nrsref.walkthrough.derivations.registry import register_derivation
from nrsref.walkthrough.granule_counts import compute_impurities
from nrsref.walkthrough.notation import format_fixed, format_number, format_sum


def format_gini_calculation(class_counts: Sequence[int], impurity: Score) -> str:
    """Format the calculation of `impurity`, the Gini index of `class_counts`."""
    size = sum(class_counts)
    squares = " − ".join(f"({count}/{size})²" for count in class_counts if count)
    return f"GI = 1 − {squares} = {format_number(impurity, as_fraction=True)}"


@register_derivation(measures.NEIGHBORHOOD_GINI)
def derive_neighborhood_gini(context: DerivationContext) -> Derivation:
    """Derive NGI as the mean impurity of the granules."""
    counts = context.counts
    is_small = context.notation.is_small
    impurities: Sequence[Score]
    if is_small:
        system = context.engine.search.reference_system
        granules = system.granules(context.subset)
        impurities = [
            gini.granule_impurity(granules, system.classes, sample)
            for sample in range(counts.sample_count)
        ]
    else:
        impurities = counts.impurities.tolist()

    def format_term(sample: int) -> str:
        return str(impurities[sample]) if is_small else format_fixed(impurities[sample])

    def format_term_calculation(sample: int) -> str:
        return format_gini_calculation(counts.class_counts[sample].tolist(), impurities[sample])

    mean = format_mean(context.notation, format_term, math.fsum(impurities))
    equation = MathBlock(f"NGI = {mean} = {context.format_score()}")
    return Derivation([equation], "GI", format_term, format_term_calculation)


@register_derivation(measures.CLASS_GINI)
def derive_class_gini(context: DerivationContext) -> Derivation:
    """Derive NCGI as the mean impurity of the classes' upper approximations."""
    upper_class_counts = context.counts.upper_class_counts
    impurities: Sequence[Score]
    if context.notation.is_small:
        system = context.engine.search.reference_system
        granules = system.granules(context.subset)
        impurities = [
            gini.class_impurity(granules, system.classes, members) for members in system.classes
        ]
    else:
        impurities = compute_impurities(np.array(upper_class_counts)).tolist()

    class_names = context.notation.table.class_names
    blocks: list[Block] = [
        MathBlock(format_gini_calculation(class_counts, impurity), f"upper({name})")
        for name, class_counts, impurity in zip(
            class_names, upper_class_counts, impurities, strict=True
        )
    ]
    total = format_sum(format_number(impurity, as_fraction=True) for impurity in impurities)
    blocks.append(MathBlock(f"NCGI = (1/{len(class_names)})·{total} = {context.format_score()}"))
    return make_class_derivation(context, blocks)


@register_derivation(measures.DEPENDENCY)
def derive_dependency(context: DerivationContext) -> Derivation:
    """Derive γ as the share of pure granules."""
    counts = context.counts

    def format_term(sample: int) -> str:
        return "1" if counts.is_pure[sample] else "0"

    def format_term_calculation(sample: int) -> str:
        other_class_count = counts.granule_sizes[sample] - counts.same_class_counts[sample]
        return f"|N(x) − [x]| = {other_class_count}, so it counts {format_term(sample)}"

    blocks = describe_positive_region(context.notation, counts.is_pure, "γ", context.score)
    return Derivation(
        blocks, "term", format_term, format_term_calculation, sample_terms=counts.is_pure
    )


@register_derivation(measures.CLASS_INFORMATION)
def derive_class_information(context: DerivationContext) -> Derivation:
    """Derive NMI, the mutual information of the subset and the class."""
    return derive_mutual_information(context, "NMI", context.score)


@register_derivation(measures.DISCRIMINATION_INDEX)
def derive_discrimination_index(context: DerivationContext) -> Derivation:
    """Derive DI from the numbers of all neighbors and of neighbors in the same class."""
    granule_sizes = context.counts.granule_sizes
    same_class_counts = context.counts.same_class_counts
    pair_count = int(granule_sizes.sum())
    same_class_pair_count = int(same_class_counts.sum())

    def format_term(sample: int) -> str:
        return f"{granule_sizes[sample]}:{same_class_counts[sample]}"

    def format_term_calculation(sample: int) -> str:
        return f"|N(x)| = {granule_sizes[sample]}, |N(x) ∩ [x]| = {same_class_counts[sample]}"

    blocks: list[Block] = [
        make_paragraph(
            f"The granules have {pair_count:,} members in all, and {same_class_pair_count:,} "
            "share x's class."
        ),
        MathBlock(f"DI = log2({pair_count}/{same_class_pair_count}) = {context.format_score()}"),
    ]
    return Derivation(blocks, "all:own", format_term, format_term_calculation)


@register_derivation(measures.SELF_INFORMATION)
def derive_self_information(context: DerivationContext) -> Derivation:
    """Derive I4 from the sizes of each class's approximations."""
    blocks, _ = format_self_information(context, context.score)
    return make_class_derivation(context, blocks)
