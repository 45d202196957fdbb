"""The derivation of BONJE's joint entropy."""

from fractions import Fraction

from nrsref.methods.bonje import JOINT_ENTROPY
from nrsref.rendering import MathBlock
from nrsref.walkthrough.derivations.base import Derivation, DerivationContext
from nrsref.walkthrough.derivations.formatting import (
    describe_positive_region,
    format_mean_logarithm,
)
from nrsref.walkthrough.derivations.registry import register_derivation
from nrsref.walkthrough.notation import format_fixed, format_number


@register_derivation(JOINT_ENTROPY)
def derive_joint_entropy(context: DerivationContext) -> Derivation:
    """Derive H as the precision P times the mean of one logarithm for each sample."""
    counts = context.counts
    intersection_sizes = counts.same_class_counts
    class_sizes = counts.sample_class_sizes
    union_sizes = counts.granule_sizes + class_sizes - intersection_sizes
    pure_count = int(counts.is_pure.sum())
    mean, logarithms = format_mean_logarithm(
        context.notation,
        intersection_sizes**2,
        union_sizes * class_sizes,
        base=10,
        factor=f"−({pure_count}/{counts.sample_count})·",
    )

    def format_term(sample: int) -> str:
        return format_fixed(-logarithms[sample])

    def format_term_calculation(sample: int) -> str:
        ratio = f"{intersection_sizes[sample]}² / ({union_sizes[sample]}·{class_sizes[sample]})"
        return f"−log10({ratio}) = {format_number(-logarithms[sample])}"

    precision = Fraction(pure_count, counts.sample_count)
    blocks = describe_positive_region(context.notation, counts.is_pure, "P", precision)
    blocks.append(MathBlock(f"H = {mean} = {context.format_score()}"))
    return Derivation(
        blocks, "−log", format_term, format_term_calculation, sample_terms=-logarithms
    )
