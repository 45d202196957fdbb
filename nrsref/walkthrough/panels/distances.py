"""The Sample panel: every sample's distance from one sample."""

import numpy as np

from nrsref.decimals import format_shortest
from nrsref.rendering import BarCell, Span, TableColumn, TextLine
from nrsref.text import format_count
from nrsref.walkthrough.explainer import StepExplainer
from nrsref.walkthrough.neighborhood import SampleNeighborhood
from nrsref.walkthrough.notation import format_fixed
from nrsref.walkthrough.panels.listing import (
    ListingColumn,
    PanelListing,
    make_listing,
    make_sample_column,
)

_STATUS_WIDTH = 11


def list_distances(explainer: StepExplainer, neighborhood: SampleNeighborhood) -> PanelListing:
    """List the members of `neighborhood`, then the other samples, each group nearest first."""
    distances = neighborhood.distances
    width = max(7, len(format_fixed(distances.max())))
    distance_layout = TableColumn(
        "distance", width, width, is_right_aligned=True, short_title="dist."
    )
    columns = [ListingColumn(make_sample_column(explainer.table), explainer.notation.format_sample)]
    if explainer.uses_distance:
        columns.append(
            ListingColumn(distance_layout, lambda sample: format_fixed(distances[sample]))
        )
    if explainer.is_ball:
        columns += _make_radius_columns(explainer, neighborhood)
    else:
        layout = TableColumn("granule", _STATUS_WIDTH, _STATUS_WIDTH)
        columns.append(ListingColumn(layout, lambda sample: [_format_status(neighborhood, sample)]))
    if explainer.has_memberships:
        degrees = explainer.compute_memberships(neighborhood.sample, neighborhood.subset)
        layout = TableColumn("membership", 5, 5, is_right_aligned=True, short_title="memb.")
        columns.insert(3, ListingColumn(layout, lambda sample: format_fixed(degrees[sample], 3)))

    last_member_row = int(neighborhood.is_member.sum()) - 1
    caption = _make_caption(explainer, neighborhood)
    return make_listing(caption, columns, neighborhood.sorted_samples.tolist(), last_member_row)


def _format_status(neighborhood: SampleNeighborhood, sample: int) -> Span:
    """Format whether `sample` is a member, and whether the previewed change made it so."""
    is_member = neighborhood.is_member[sample]
    if is_member != neighborhood.was_member[sample]:
        return Span("let in" if is_member else "split off", "bad")
    return Span("inside", "good") if is_member else Span("outside", "faint")


def _make_radius_columns(
    explainer: StepExplainer, neighborhood: SampleNeighborhood
) -> list[ListingColumn]:
    """Return the columns that compare each distance with the radius."""
    radius = explainer.parameters.radius
    distances = neighborhood.distances
    is_member = neighborhood.is_member

    def format_comparison(sample: int) -> Span:
        if neighborhood.is_on_radius[sample]:
            return Span("= on radius", "accent")
        status = _format_status(neighborhood, sample)
        return Span(f"{'≤' if is_member[sample] else '>'} {status.text}", status.role)

    def format_bar(sample: int) -> BarCell:
        role = format_comparison(sample).role
        if radius == 0:
            return BarCell(0.0 if is_member[sample] else 1.0, role)
        # The radius is at the middle of the bar.
        return BarCell(float(distances[sample]) / radius / 2, role)

    layout = TableColumn(f"radius {format_shortest(radius)}", _STATUS_WIDTH, _STATUS_WIDTH)
    return [
        ListingColumn(layout, lambda sample: [format_comparison(sample)]),
        ListingColumn(TableColumn("", 4, 20, drop_priority=1), format_bar),
    ]


def _make_caption(explainer: StepExplainer, neighborhood: SampleNeighborhood) -> list[TextLine]:
    notation = explainer.notation
    member_labels = explainer.table.labels[neighborhood.is_member]
    class_counts = np.bincount(member_labels, minlength=len(explainer.table.class_names))
    subset_text = notation.format_subset(neighborhood.subset)
    size_text = format_count(len(member_labels), "member")
    caption: list[TextLine] = [
        [*notation.format_sample(neighborhood.sample), Span(f" on {subset_text}", "strong")],
        [Span(f"{size_text}: "), *notation.format_class_counts(class_counts.tolist())],
    ]
    if on_radius_count := int(neighborhood.is_on_radius.sum()):
        caption.append([Span(f"{on_radius_count:,} exactly on the radius, so inside", "accent")])
    return caption
