"""Derivations of NSUNCMI's objective, and of the ranking criteria that its paper compares it with.

f is the candidate, s a selected feature and d the class. The engines return only J and its named
terms, so the operands come from the entropies of the engine's granules.
"""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from nrsref.decimals import format_shortest
from nrsref.methods import nsuncmi as methods
from nrsref.rendering import Block, MathBlock, TableBlock, make_paragraph, make_table
from nrsref.scores import Score, is_greater
from nrsref.walkthrough.derivations.base import CriterionContext, Derivation, DerivationContext
from nrsref.walkthrough.derivations.formatting import format_mean_logarithm
from nrsref.walkthrough.derivations.registry import register_derivation
from nrsref.walkthrough.engine_cache import SubsetEntropies
from nrsref.walkthrough.notation import format_fixed, format_number, format_operand

_MAX_DISPLAYED_OPERANDS = 6


class _InformationSymbols(NamedTuple):
    """The symbols for mutual information, symmetrical uncertainty and entropy."""

    information: str
    uncertainty: str
    entropy: str


_CLASSICAL_SYMBOLS = _InformationSymbols("I", "SU", "H")
_NEIGHBORHOOD_SYMBOLS = _InformationSymbols("NMI", "NSU", "NE")


def derive_mutual_information(context: DerivationContext, symbol: str, value: Score) -> Derivation:
    """Derive `symbol` = `value`, the mutual information of the subset and the class (eq. 4)."""
    counts = context.counts
    mean, logarithms = format_mean_logarithm(
        context.notation,
        counts.granule_sizes * counts.sample_class_sizes,
        counts.sample_count * counts.same_class_counts,
        base=2,
        factor="−",
    )

    def format_term(sample: int) -> str:
        return format_fixed(-logarithms[sample], 3)

    def format_term_calculation(sample: int) -> str:
        numerator = f"{counts.granule_sizes[sample]}·{counts.sample_class_sizes[sample]}"
        denominator = f"{counts.sample_count}·{counts.same_class_counts[sample]}"
        return f"−log2({numerator} / ({denominator})) = {format_number(-logarithms[sample])}"

    equation = MathBlock(f"{symbol} = {mean} = {format_number(value)}")
    return Derivation(
        [equation], "bits", format_term, format_term_calculation, sample_terms=-logarithms
    )


def _compute_uncertainty(information: float, entropy_sum: float) -> float:
    """Return the symmetrical uncertainty (eq. 5), which is 0 if `entropy_sum` is."""
    return 2 * information / entropy_sum if entropy_sum else 0.0


class _CriterionOperands:
    """The information quantities of one candidate, and the blocks that display them."""

    def __init__(
        self, context: CriterionContext, symbols: _InformationSymbols = _CLASSICAL_SYMBOLS
    ) -> None:
        self._context = context
        self._symbols = symbols
        self._class_entropy = context.engine.compute_entropies(()).with_class
        self._entropies = context.engine.compute_entropies((context.feature,))
        self.information = self._compute_class_information(self._entropies)
        self.uncertainty = _compute_uncertainty(
            self.information, self._entropies.alone + self._class_entropy
        )

    def _compute_class_information(self, entropies: SubsetEntropies) -> float:
        return entropies.alone + self._class_entropy - entropies.with_class

    @cached_property
    def pairs(self) -> list[dict[str, float]]:
        """For each selected feature s, the quantities of f and s, by their table headers."""
        return [self._compute_pair(feature) for feature in self._context.selected]

    def _compute_pair(self, selected_feature: int) -> dict[str, float]:
        compute_entropies = self._context.engine.compute_entropies
        candidate = self._entropies
        selected = compute_entropies((selected_feature,))
        pair = compute_entropies((selected_feature, self._context.feature))
        entropy_sum = candidate.alone + selected.alone
        mutual_information = entropy_sum - pair.alone
        conditional_information = (
            candidate.with_class + selected.with_class - pair.with_class - self._class_entropy
        )
        joint_information = self._compute_class_information(pair)
        return {
            "I(f;s)": mutual_information,
            "I(f;s|d)": conditional_information,
            "I(f,s;d)": joint_information,
            "I(f;d|s)": joint_information - self._compute_class_information(selected),
            "I(s;d|f)": joint_information - self.information,
            "I(f;s;d)": conditional_information - mutual_information,
            "H(f)+H(s)": entropy_sum,
            "SU(f;s)": _compute_uncertainty(mutual_information, entropy_sum),
        }

    def list_values(self, quantity: str) -> list[float]:
        """List the value of `quantity`, a key of `pairs`, for each selected feature."""
        return [pair[quantity] for pair in self.pairs]

    def make_pair_table(self, quantities: Sequence[str]) -> TableBlock:
        """Return a table of `quantities`, with one row for each selected feature."""
        names = self._context.notation.table.names
        rows = [
            [names[feature], *(format_fixed(pair[quantity]) for quantity in quantities)]
            for feature, pair in zip(self._context.selected, self.pairs, strict=True)
        ]
        headers = [quantity.replace("SU", self._symbols.uncertainty) for quantity in quantities]
        return make_table(["selected s", *headers], rows)

    def format_uncertainty(self) -> str:
        """Format the calculation of the symmetrical uncertainty of f and d."""
        information, uncertainty, entropy = self._symbols
        definition = f"2·{information}(f; d) / ({entropy}(f) + {entropy}(d))"
        entropy_sum = " + ".join(map(format_operand, (self._entropies.alone, self._class_entropy)))
        ratio = f"2·{format_operand(self.information)} / ({entropy_sum})"
        return f"{uncertainty}(f; d) = {definition} = {ratio}"

    def make_derivation(self, blocks: Sequence[Block]) -> Derivation:
        """Return the derivation of I(f; d), followed by `blocks`."""
        symbol = f"{self._symbols.information}(f; d)"
        derivation = derive_mutual_information(self._context, symbol, self.information)
        return derivation._replace(blocks=[*derivation.blocks, *blocks])


def _format_operands(
    values: Sequence[float], separator: str, aggregate: Callable[[Sequence[float]], float]
) -> str:
    """Join `values` in parentheses. A long list is replaced by its `aggregate`."""
    if len(values) > _MAX_DISPLAYED_OPERANDS:
        return f"({format_number(aggregate(values))})"
    return f"({separator.join(map(format_operand, values))})"


def _format_total(values: Sequence[float]) -> str:
    return _format_operands(values, " + ", math.fsum)


def _format_average(values: Sequence[float]) -> str:
    return f"(1/{len(values)})·{_format_total(values)}"


def _format_minimum(values: Sequence[float]) -> str:
    return "min" + _format_operands(values, ", ", min)


def _format_maximum(values: Sequence[float]) -> str:
    return "max" + _format_operands(values, ", ", max)


def _make_score_blocks(
    context: CriterionContext,
    operands: _CriterionOperands,
    quantities: Sequence[str],
    format_expression: Callable[..., str],
) -> list[Block]:
    """Return the equation of J and the table of `quantities`, or J alone in the first step.

    `format_expression` takes one list of values for each of `quantities`.
    """
    if not context.selected:
        return _make_first_step_blocks(context)
    expression = format_expression(*map(operands.list_values, quantities))
    equation = MathBlock(f"J = {expression} = {context.format_score()}")
    return [equation, operands.make_pair_table(quantities)]


def _make_first_step_blocks(context: CriterionContext) -> list[Block]:
    return [
        make_paragraph("With nothing selected, only relevance counts.", "faint"),
        MathBlock(f"J = {context.format_score()}"),
    ]


def _derive_adjusted_information(
    context: CriterionContext, quantities: Sequence[str], format_adjustment: Callable[..., str]
) -> Derivation:
    """Derive a J that is I(f; d) plus or minus a function of `quantities`.

    `format_adjustment` takes one list of values for each of them, and includes the sign.
    """
    operands = _CriterionOperands(context)

    def format_expression(*values: list[float]) -> str:
        return f"{format_operand(operands.information)} {format_adjustment(*values)}"

    blocks = _make_score_blocks(context, operands, quantities, format_expression)
    return operands.make_derivation(blocks)


def _subtract_pairwise(minuends: Sequence[float], subtrahends: Sequence[float]) -> list[float]:
    return [first - second for first, second in zip(minuends, subtrahends, strict=True)]


@register_derivation(methods.NSUNCMI.measure)
def derive_objective(context: CriterionContext) -> Derivation:
    """Derive J from the engine's three terms."""
    operands = _CriterionOperands(context, _NEIGHBORHOOD_SYMBOLS)
    relevance = context.terms["relevance"]
    redundancy = context.terms["redundancy"]
    interaction = context.terms["interaction"]
    blocks: list[Block] = [
        MathBlock(f"relevance = {operands.format_uncertainty()} = {format_number(relevance)}")
    ]
    if not context.selected:
        return operands.make_derivation([*blocks, *_make_first_step_blocks(context)])

    mean_uncertainty = _format_average(operands.list_values("SU(f;s)"))
    # The interaction's operands would need a pass over every other feature, so only their sum is
    # displayed.
    interaction_sum = format_operand(interaction * context.candidate_count)
    mean_interaction = f"(1/{context.candidate_count})·{interaction_sum}"
    objective = (
        f"{format_operand(relevance)} − {format_operand(redundancy)} "
        f"+ {format_operand(interaction)}"
    )
    blocks += [
        MathBlock(f"redundancy = {mean_uncertainty} = {format_number(redundancy)}"),
        MathBlock(f"interaction = {mean_interaction} = {format_number(interaction)}"),
        MathBlock(f"J = {objective} = {context.format_score()}"),
        operands.make_pair_table(["SU(f;s)"]),
    ]
    return operands.make_derivation(blocks)


@register_derivation(methods.MIM.measure)
def derive_mim(context: CriterionContext) -> Derivation:
    """Derive J = I(f; d)."""
    return _CriterionOperands(context).make_derivation([MathBlock(f"J = {context.format_score()}")])


@register_derivation(methods.MIFS.measure)
def derive_mifs(context: CriterionContext) -> Derivation:
    """Derive J = I(f; d) − β Σ I(f; s)."""
    beta = format_shortest(context.parameters.beta)
    return _derive_adjusted_information(
        context, ["I(f;s)"], lambda values: f"− {beta}·{_format_total(values)}"
    )


@register_derivation(methods.MRMR.measure)
def derive_mrmr(context: CriterionContext) -> Derivation:
    """Derive J = I(f; d) − mean I(f; s)."""
    return _derive_adjusted_information(
        context, ["I(f;s)"], lambda values: f"− {_format_average(values)}"
    )


@register_derivation(methods.JMI.measure)
def derive_jmi(context: CriterionContext) -> Derivation:
    """Derive J = I(f; d) − mean (I(f; s) − I(f; s | d))."""

    def format_adjustment(mutual: list[float], conditional: list[float]) -> str:
        return f"− {_format_average(_subtract_pairwise(mutual, conditional))}"

    return _derive_adjusted_information(context, ["I(f;s)", "I(f;s|d)"], format_adjustment)


@register_derivation(methods.CMIM.measure)
def derive_cmim(context: CriterionContext) -> Derivation:
    """Derive J = I(f; d) − max (I(f; s) − I(f; s | d))."""

    def format_adjustment(mutual: list[float], conditional: list[float]) -> str:
        return f"− {_format_maximum(_subtract_pairwise(mutual, conditional))}"

    return _derive_adjusted_information(context, ["I(f;s)", "I(f;s|d)"], format_adjustment)


@register_derivation(methods.MRI.measure)
def derive_mri(context: CriterionContext) -> Derivation:
    """Derive J = I(f; d) + Σ (I(f; d | s) + I(s; d | f))."""

    def format_adjustment(of_candidate: list[float], of_selected: list[float]) -> str:
        sums = [first + second for first, second in zip(of_candidate, of_selected, strict=True)]
        return f"+ {_format_total(sums)}"

    return _derive_adjusted_information(context, ["I(f;d|s)", "I(s;d|f)"], format_adjustment)


@register_derivation(methods.FIM.measure)
def derive_fim(context: CriterionContext) -> Derivation:
    """Derive J = I(f; d) + min I(f; s; d)."""
    return _derive_adjusted_information(
        context, ["I(f;s;d)"], lambda values: f"+ {_format_minimum(values)}"
    )


@register_derivation(methods.IGIS.measure)
def derive_igis(context: CriterionContext) -> Derivation:
    """Derive J = I(f; d) + mean I(f; s; d)."""
    return _derive_adjusted_information(
        context, ["I(f;s;d)"], lambda values: f"+ {_format_average(values)}"
    )


@register_derivation(methods.JMIM.measure)
def derive_jmim(context: CriterionContext) -> Derivation:
    """Derive J = min I(f, s; d)."""
    operands = _CriterionOperands(context)
    blocks = _make_score_blocks(context, operands, ["I(f,s;d)"], _format_minimum)
    return operands.make_derivation(blocks)


def _make_uncertainty_block(operands: _CriterionOperands) -> MathBlock:
    return MathBlock(f"{operands.format_uncertainty()} = {format_number(operands.uncertainty)}")


@register_derivation(methods.IWFS.measure)
def derive_iwfs(context: CriterionContext) -> Derivation:
    """Derive J = (w + 1) SU(f; d). The first step uses I(f; d)."""
    operands = _CriterionOperands(context)

    def format_expression(gains: list[float], entropy_sums: list[float]) -> str:
        factors = [
            1 + (gain / entropy_sum if entropy_sum else 0)
            for gain, entropy_sum in zip(gains, entropy_sums, strict=True)
        ]
        weight = _format_operands(factors, " × ", math.prod)
        return f"({weight} + 1)·{format_operand(operands.uncertainty)}"

    blocks = _make_score_blocks(context, operands, ["I(f;s;d)", "H(f)+H(s)"], format_expression)
    if context.selected:
        blocks.insert(0, _make_uncertainty_block(operands))
    return operands.make_derivation(blocks)


@register_derivation(methods.FCBF.measure)
def derive_fcbf(context: CriterionContext) -> Derivation:
    """Derive J = SU(f; d), or 0 if a selected feature makes f redundant."""
    operands = _CriterionOperands(context)
    relevance = format_operand(operands.uncertainty)

    def format_expression(uncertainties: list[float]) -> str:
        return f"{relevance}·[{relevance} > {_format_maximum(uncertainties)}]"

    blocks = _make_score_blocks(context, operands, ["SU(f;s)"], format_expression)
    if context.selected:
        names = [context.notation.table.names[feature] for feature in context.selected]
        redundancy, name = max(zip(operands.list_values("SU(f;s)"), names, strict=True))
        if not is_greater(operands.uncertainty, redundancy):
            note = f"Redundant: it is as close to {name} as to the class, or closer."
            blocks.insert(1, make_paragraph(note))
    return operands.make_derivation([_make_uncertainty_block(operands), *blocks])
