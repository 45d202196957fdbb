"""The Formula panel: the method's equation, with the numbers of one step."""

from nrsref.methods import PREFILTERS, Method
from nrsref.rendering import Block, MathBlock, Paragraph, Span, make_paragraph
from nrsref.scores import Score, compute_improvement, is_close, is_greater
from nrsref.search import Screening
from nrsref.table import DecisionTable
from nrsref.walkthrough.descriptions import describe_granulated_subset
from nrsref.walkthrough.explainer import CandidateDetails, StepExplainer
from nrsref.walkthrough.glossary import describe_symbols
from nrsref.walkthrough.history import NO_FEATURE
from nrsref.walkthrough.notation import format_number, format_operand, format_result


def make_formula_blocks(
    explainer: StepExplainer, details: CandidateDetails, sample: int
) -> list[Block]:
    """Return the whole panel: the equation, the calculation and the term of `sample`."""
    event = details.preview.frame.event
    if isinstance(event, Screening):
        return make_prefilter_blocks(explainer.table, event, details.preview.feature)
    symbol_text = describe_symbols(explainer.method.measure)
    symbols: list[Block] = [make_paragraph(symbol_text, "faint")] if symbol_text else []
    equation = make_equation_blocks(explainer.method)
    calculation = make_calculation_blocks(explainer, details)
    term = make_term_blocks(explainer, details, sample)
    # In a step, the numbers come before the definitions, so that a small panel displays them.
    sections = [equation, calculation, symbols, term]
    if details.preview.frame.kind == "guess":
        sections = [[*equation, *symbols]]
    elif details.preview.feature == NO_FEATURE:
        sections = [[*equation, *symbols], calculation, term]
    blocks: list[Block] = []
    for section in filter(None, sections):
        blocks += [*section, make_paragraph("")]
    return blocks[:-1]


def make_equation_blocks(method: Method) -> list[Block]:
    """Return the title, the citation and the formula of `method`."""
    formula = method.measure.formula
    title = [Span(method.title, "strong")]
    if method.citation:
        title.append(Span(f" · {method.citation}", "faint"))
    blocks: list[Block] = [Paragraph(title)]
    if formula.latex:
        blocks.append(MathBlock(formula.text, latex=formula.latex))
    elif formula.text != method.title:
        blocks.append(make_paragraph(formula.text))
    return blocks


def make_prefilter_blocks(table: DecisionTable, screening: Screening, feature: int) -> list[Block]:
    """Return the formula of the prefilter of `screening`, and its test of `feature`."""
    prefilter = PREFILTERS[screening.filter]
    blocks: list[Block] = [
        make_paragraph(prefilter.description, "strong"),
        MathBlock(prefilter.formula.text, latex=prefilter.formula.latex),
    ]
    if feature == NO_FEATURE:
        return blocks
    name = table.names[feature]
    if feature not in screening.tested:
        return [*blocks, make_paragraph(f"{name} is nominal, so it stays without a test.")]

    index = screening.tested.index(feature)
    statistic = format_number(screening.statistics[index])
    critical_value = format_number(screening.critical_values[index])
    is_kept = feature in screening.kept
    has_passed = not is_greater(screening.critical_values[index], screening.statistics[index])
    comparison = f"{prefilter.symbol} = {statistic} {'≥' if has_passed else '<'} {critical_value}"
    decision = "It stays." if is_kept else "It is dropped."
    if is_kept and not has_passed:
        decision = "It stays, as it was included by request."
    return [*blocks, MathBlock(comparison, name), make_paragraph(decision)]


def make_calculation_blocks(explainer: StepExplainer, details: CandidateDetails) -> list[Block]:
    """Return the derivation of the score in `details`, and then the significance."""
    preview = details.preview
    measure = explainer.method.measure
    if details.score_after is None:
        return list(details.derivation.blocks)

    if measure.scores_subsets:
        introduction = f"With {describe_granulated_subset(explainer, preview)}:"
    else:
        introduction = f"f is {explainer.table.names[preview.feature]}:"
    blocks = [make_paragraph(introduction, "accent"), *details.derivation.blocks]
    starts_from_zero = not preview.subset_after and measure.empty_score == "zero"
    if starts_from_zero and not is_close(details.score_after, 0):
        blocks.append(make_paragraph("The search starts from 0 all the same."))
    if details.score_before is None:
        return blocks

    score_without = details.score_before
    score_with = details.score_after
    if preview.is_removal:
        score_without, score_with = score_with, score_without
    return [*blocks, _make_significance_block(explainer, score_without, score_with)]


def _make_significance_block(
    explainer: StepExplainer, score_without: Score, score_with: Score
) -> MathBlock:
    better = explainer.method.better
    as_fraction = explainer.notation.is_small
    operands = (score_with, score_without) if better == "higher" else (score_without, score_with)
    difference = " − ".join(format_operand(operand, as_fraction) for operand in operands)
    significance = compute_improvement(score_without, score_with, better)
    return MathBlock(f"significance = {difference} = {format_result(significance, as_fraction)}")


def make_term_blocks(
    explainer: StepExplainer, details: CandidateDetails, sample: int
) -> list[Block]:
    """Return the calculation of the term of `sample`, if the derivation has one."""
    format_calculation = details.derivation.format_term_calculation
    if format_calculation is None:
        return []
    label = f"The term of {explainer.table.get_sample_name(sample)}"
    explain_term = details.derivation.explain_term
    explanation = explain_term(sample) if explain_term else []
    return [MathBlock(format_calculation(sample), label), *explanation]
