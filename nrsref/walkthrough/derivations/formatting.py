"""Parts of a derivation that several papers share."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nrsref.rendering import Block, MathBlock, TableCell, make_paragraph
from nrsref.scores import Score
from nrsref.walkthrough.derivations.base import Derivation, DerivationContext
from nrsref.walkthrough.granule_counts import SampleMask
from nrsref.walkthrough.notation import (
    TableNotation,
    format_operand,
    format_result,
    format_sum,
)


def format_mean(
    notation: TableNotation, format_term: Callable[[int], str], total: Score, factor: str = ""
) -> str:
    """Format `factor` times the mean of the samples' terms, whose sum is `total`.

    A small table gets every term, and a larger one the first two and then `total`.
    """
    sample_count = notation.table.n_samples
    factor += f"(1/{sample_count})·"
    if notation.is_small:
        return factor + format_sum(map(format_term, range(sample_count)))
    return f"{factor}({format_term(0)} + {format_term(1)} + …) = {factor}{format_operand(total)}"


def format_mean_logarithm(
    notation: TableNotation,
    numerators: NDArray[Any],
    denominators: NDArray[Any],
    base: int,
    factor: str,
) -> tuple[str, NDArray[np.float64]]:
    """Format `factor` times the mean of log(numerator / denominator) to `base`.

    The integer arrays have shape (sample_count,). The logarithms are returned with the text.
    """
    logarithms = np.log(numerators / denominators) / math.log(base)

    def format_logarithm(sample: int) -> str:
        return f"log{base}({Fraction(int(numerators[sample]), int(denominators[sample]))})"

    return format_mean(notation, format_logarithm, math.fsum(logarithms), factor), logarithms


def describe_positive_region(
    notation: TableNotation, region: SampleMask, symbol: str, share: Score
) -> list[Block]:
    """Return the samples of `region`, and the equation `symbol` = its `share` of the universe."""
    size = int(region.sum())
    if notation.is_small:
        contents = f"is {notation.format_sample_set(np.flatnonzero(region).tolist())}"
    else:
        contents = f"holds {size:,} of the {len(region):,} samples"
    ratio = f"{size}/{len(region)}"
    result = format_result(share, notation.is_small)
    is_ratio_reduced = result.partition(" ")[0] == ratio
    equation = f"{symbol} = {result}" if is_ratio_reduced else f"{symbol} = {ratio} = {result}"
    return [make_paragraph(f"The positive region {contents}."), MathBlock(equation)]


def make_class_derivation(context: DerivationContext, blocks: list[Block]) -> Derivation:
    """Return the derivation of a score whose terms belong to classes, not to samples.

    Instead of a term, each sample displays the classes whose upper approximations contain it.
    """
    class_counts = context.counts.class_counts

    def format_classes(sample: int) -> TableCell:
        class_indices = np.flatnonzero(class_counts[sample]).tolist()
        return list(map(context.notation.format_class_symbol, class_indices))

    return Derivation(blocks, "upper", format_classes)
