"""The distance between two samples, from their values to the test against the radius."""

from collections.abc import Sequence

import numpy as np

from nrsref.decimals import format_shortest
from nrsref.rendering import (
    Block,
    MathBlock,
    Paragraph,
    Span,
    TableCell,
    make_paragraph,
    make_table,
)
from nrsref.walkthrough.explainer import StepExplainer
from nrsref.walkthrough.neighborhood import SampleNeighborhood
from nrsref.walkthrough.notation import format_fixed, format_number
from nrsref.walkthrough.panels.data import (
    describe_scaling,
    format_raw_value,
    format_scaled_value,
    has_scaled_values,
)

_MAX_DISPLAYED_GAPS = 12


def describe_pair(
    explainer: StepExplainer, neighborhood: SampleNeighborhood, other_sample: int
) -> list[Block]:
    """Return the values, gaps and distance of `other_sample` and the sample of `neighborhood`."""
    notation = explainer.notation
    pair = (neighborhood.sample, other_sample)
    subset = neighborhood.subset
    title = [
        *notation.format_sample(pair[0]),
        Span(" and "),
        *notation.format_sample(pair[1]),
        Span(f" on {notation.format_subset(subset)}", "strong"),
    ]
    if not subset:
        return [Paragraph(title), make_paragraph("Without a feature, no two samples differ.")]

    names = list(map(explainer.table.get_sample_name, pair))
    is_scaled = has_scaled_values(explainer)
    gaps = []
    rows: list[list[TableCell]] = []
    for feature in subset:
        axis = explainer.get_axis(feature)
        gaps.append(float(axis.compute_gaps(pair[0], axis.coordinates[[other_sample]])[0]))
        values = [format_raw_value(explainer.table, sample, feature) for sample in pair]
        if is_scaled:
            values += [format_scaled_value(explainer, sample, feature) or "–" for sample in pair]
        rows.append([axis.name, *values, format_fixed(gaps[-1])])

    scaled_titles = [f"{name} scaled" for name in names] if is_scaled else []
    blocks: list[Block] = [
        Paragraph(title),
        make_table(["feature", *names, *scaled_titles, "gap"], rows),
        make_paragraph(""),
    ]
    if explainer.uses_distance:
        blocks.append(_make_distance_block(explainer, neighborhood, other_sample, gaps))
    blocks.append(_describe_membership(explainer, neighborhood, other_sample))
    return [*blocks, make_paragraph(_describe_gaps(explainer, subset, pair), "faint")]


def _make_distance_block(
    explainer: StepExplainer,
    neighborhood: SampleNeighborhood,
    other_sample: int,
    gaps: Sequence[float],
) -> MathBlock:
    power = explainer.parameters.power
    operands = list(map(format_number, gaps))
    if len(operands) > _MAX_DISPLAYED_GAPS:
        operands[_MAX_DISPLAYED_GAPS - 1 : -1] = ["…"]

    def join_powers(suffix: str) -> str:
        return " + ".join(text if text == "…" else text + suffix for text in operands)

    sides = ["distance", format_number(neighborhood.distances[other_sample])]
    if len(operands) > 1:
        expressions = {
            None: f"max({', '.join(operands)})",
            1: join_powers(""),
            2: f"√({join_powers('²')})",
        }
        sides.insert(1, expressions.get(power, f"({join_powers(f'^{{{power}}}')})^{{1/{power}}}"))
    text = " = ".join(sides)
    if explainer.is_ball:
        relation = "≤" if neighborhood.is_member[other_sample] else ">"
        text += f" {relation} δ = {format_shortest(explainer.parameters.radius)}"
    return MathBlock(text)


def _describe_membership(
    explainer: StepExplainer, neighborhood: SampleNeighborhood, other_sample: int
) -> Paragraph:
    name, other_name = map(explainer.table.get_sample_name, (neighborhood.sample, other_sample))
    is_member = neighborhood.is_member[other_sample]
    text = f"{other_name} is {'in' if is_member else 'outside'} the granule of {name}"
    if is_member and explainer.has_memberships:
        degrees = explainer.compute_memberships(neighborhood.sample, neighborhood.subset)
        text += f", to the degree {format_number(degrees[other_sample])}"
    if neighborhood.is_on_radius[other_sample]:
        text += ": it is exactly on the radius"
    if not explainer.is_ball:
        text += f". A granule holds {explainer.method.granulation.description}"
    return make_paragraph(f"{text}.", "good" if is_member else "")


def _describe_gaps(explainer: StepExplainer, subset: Sequence[int], pair: Sequence[int]) -> str:
    table = explainer.table
    sentences = [describe_scaling(explainer), "The gap is their difference."]
    if table.is_nominal[list(subset)].any():
        sentences.append("Two categories have a gap of 0 if equal, and else of 1.")
    if np.isnan(table.values[np.ix_(pair, subset)]).any():
        gap = 0 if explainer.parameters.missing == "match" else 1
        sentences.append(f"A missing cell, ?, has a gap of {gap} from any value.")
    return " ".join(sentences)
