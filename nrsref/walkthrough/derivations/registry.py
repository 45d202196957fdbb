"""The derivation function of each measure, and the generic one for all other measures."""

from collections.abc import Callable
from typing import Any

from nrsref.errors import ErrorKind, InputError
from nrsref.methods import Measure
from nrsref.rendering import Block, MathBlock, make_paragraph
from nrsref.text import format_count
from nrsref.walkthrough.derivations.base import Derivation, DerivationContext
from nrsref.walkthrough.notation import format_number

# The argument is a `CriterionContext` for a ranking criterion, and a `DerivationContext` otherwise.
DerivationFunction = Callable[[Any], Derivation]

_DERIVATION_FUNCTIONS: dict[Measure, DerivationFunction] = {}


def register_derivation[F: DerivationFunction](measure: Measure) -> Callable[[F], F]:
    """Return a decorator that makes a function the derivation of `measure`.

    The function takes a `DerivationContext`, or a `CriterionContext` if `measure` is a
    `RankingCriterion`. It returns a `Derivation`.

    Parameters
    ----------
    measure : Measure
        Measures compare by identity. Every method with this object uses the derivation, whatever
        its name, and a modified copy of the object does not.

    Returns
    -------
    callable
        The decorator, which returns the function unchanged.

    Examples
    --------
    >>> import nrsref
    >>> @nrsref.measure(better="lower")
    ... def count_pairs(granules, classes):
    ...     return sum(map(len, granules.values()))
    >>> @register_derivation(count_pairs.measure)
    ... def derive_pair_count(context):
    ...     sizes = context.counts.granule_sizes
    ...     equation = MathBlock(f"{' + '.join(map(str, sizes))} = {context.format_score()}")
    ...     return Derivation([equation], "size", lambda sample: str(sizes[sample]))
    """
    if not isinstance(measure, Measure):
        raise InputError(
            f"register_derivation takes a Measure, such as method.measure, not a "
            f"{type(measure).__name__}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="measure",
        )

    def register_function(function: F) -> F:
        _DERIVATION_FUNCTIONS[measure] = function
        return function

    return register_function


def get_derivation_function(measure: Measure) -> DerivationFunction:
    """Return the function that is registered for `measure`, or else the generic one."""
    return _DERIVATION_FUNCTIONS.get(measure, derive_generic)


def derive_generic(context: DerivationContext) -> Derivation:
    """Display the measure's formula, the totals of the granules, and the engine's values."""
    counts = context.counts
    formula = context.engine.search.method.measure.formula
    summary = (
        f"The {counts.sample_count:,} granules have "
        f"{format_count(int(counts.granule_sizes.sum()), 'member')} in all, and "
        f"{counts.same_class_counts.sum():,} share x's class. The positive region holds "
        f"{format_count(int(counts.is_pure.sum()), 'sample')}."
    )
    # The formula and the names of the terms are users' text, which is not valid in math mode.
    blocks: list[Block] = [make_paragraph(formula.text), make_paragraph(summary)]
    blocks += [MathBlock(format_number(value), name) for name, value in context.terms.items()]
    blocks.append(MathBlock(f"score = {context.format_score()}"))
    return Derivation(blocks)
