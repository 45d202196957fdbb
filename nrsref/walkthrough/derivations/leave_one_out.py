"""The derivation of the leave-one-out error, beside the Gini index from which it departs."""

import math

import numpy as np

from nrsref.methods.leave_one_out import BRIER_SCORE
from nrsref.rendering import Block, MathBlock, TableCell, make_paragraph, make_table
from nrsref.text import format_count
from nrsref.walkthrough.derivations.base import Derivation, DerivationContext
from nrsref.walkthrough.derivations.formatting import format_mean
from nrsref.walkthrough.derivations.gini import format_gini_calculation
from nrsref.walkthrough.derivations.registry import register_derivation
from nrsref.walkthrough.notation import format_fixed, format_number


@register_derivation(BRIER_SCORE)
def derive_brier_score(context: DerivationContext) -> Derivation:
    """Derive LOO as the mean squared error of predicting each sample from its neighbors."""
    counts = context.counts
    notation = context.notation
    sample_count = counts.sample_count
    groups = notation.table.copy_groups
    copy_counts = np.ones(sample_count, int) if groups is None else np.bincount(groups)[groups]
    is_own_class = counts.labels[:, None] == np.array(counts.class_indices)
    neighbor_counts = counts.class_counts - is_own_class * copy_counts[:, None]
    class_sizes = np.bincount(counts.labels)
    divisors = neighbor_counts.sum(axis=1) + 1
    estimates = (neighbor_counts + class_sizes / sample_count) / divisors[:, None]
    errors = np.square(estimates - is_own_class).sum(axis=1)

    def format_term_calculation(sample: int) -> str:
        squares = [
            f"({format_number(estimate)} − {target:d})²"
            for estimate, target in zip(estimates[sample], is_own_class[sample], strict=True)
        ]
        return f"{' + '.join(squares)} = {format_number(errors[sample])}"

    def explain_term(sample: int) -> list[Block]:
        name = notation.table.get_sample_name(sample)
        rows: list[list[TableCell]] = [
            [
                notation.format_class(class_index),
                f"({count} + {class_sizes[class_index]}/{sample_count})/{divisors[sample]}",
                format_fixed(estimates[sample, class_index]),
            ]
            for class_index, count in enumerate(neighbor_counts[sample].tolist())
        ]
        excluded = name
        if copy_counts[sample] > 1:
            excluded += f" and its {format_count(int(copy_counts[sample]) - 1, 'copy', 'copies')}"
        impurity = format_gini_calculation(
            counts.class_counts[sample].tolist(), counts.impurities[sample]
        )
        return [
            make_table(["class", "from neighbors", "p"], rows),
            make_paragraph(
                f"This leaves {excluded} out of the granule. hangi counts {name} in, so there a "
                "granule that noise has shrunk to one sample looks perfect.",
                "faint",
            ),
            MathBlock(impurity, "Its term in hangi"),
        ]

    mean = format_mean(notation, lambda sample: format_number(errors[sample]), math.fsum(errors))
    blocks: list[Block] = [MathBlock(f"LOO = {mean} = {context.format_score()}")]
    if groups is not None:
        note = "Rows that were entered twice are left out together, or each would predict its copy."
        blocks.insert(0, make_paragraph(note, "faint"))
    return Derivation(
        blocks,
        "error",
        lambda sample: format_fixed(errors[sample]),
        format_term_calculation,
        sample_terms=errors,
        explain_term=explain_term,
    )
