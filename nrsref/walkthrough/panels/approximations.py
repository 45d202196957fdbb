"""The Classes panel: each class with its lower and upper approximation."""

from collections.abc import Sequence

import numpy as np

from nrsref.rendering import Span, TableCell, TableColumn, make_table, measure_width
from nrsref.walkthrough.descriptions import describe_granulated_subset
from nrsref.walkthrough.explainer import CandidateDetails, StepExplainer
from nrsref.walkthrough.granule_counts import GranuleCounts, SampleMask
from nrsref.walkthrough.notation import TableNotation
from nrsref.walkthrough.panels.listing import ListingColumn, PanelListing, make_listing


def list_approximations(explainer: StepExplainer, details: CandidateDetails) -> PanelListing:
    """List the size of each class between those of its approximations, and their contents."""
    counts = details.counts_after
    sizes_by_title = {
        "lower": counts.lower_sizes,
        "size": np.bincount(counts.labels).tolist(),
        "upper": counts.upper_sizes,
    }
    if (positive_region := details.derivation.positive_region) is not None:
        title = details.derivation.positive_region_title
        sizes_by_title[title] = counts.count_classes(positive_region)

    cells_by_title: dict[str, Sequence[TableCell]] = {
        "class": list(map(explainer.notation.format_class, counts.class_indices))
    }
    for title, sizes in sizes_by_title.items():
        cells_by_title[title] = [f"{size:,}" for size in sizes]
    rows = list(zip(*cells_by_title.values(), strict=True))
    layouts = make_table(list(cells_by_title), rows).columns
    columns = [
        ListingColumn(layout, cells.__getitem__)
        for layout, cells in zip(layouts, cells_by_title.values(), strict=True)
    ]
    for title, cells in _format_contents(explainer.notation, counts).items():
        width = max(map(measure_width, cells))
        layout = TableColumn(title, max(min(width, 9), len(title)), width, drop_priority=1)
        columns.append(ListingColumn(layout, cells.__getitem__))

    caption = [
        [Span(f"On {describe_granulated_subset(explainer, details.preview)}", "strong")],
        [Span("lower: surely in it. upper: possibly.", "faint")],
    ]
    if positive_region is not None:
        title = details.derivation.positive_region_title
        caption.append([Span(f"{title}: those counted as positive.", "faint")])
    return make_listing(caption, columns, counts.class_indices)


def _format_contents(
    notation: TableNotation, counts: GranuleCounts
) -> dict[str, Sequence[TableCell]]:
    """Return cells by column title: the members on a small table, and otherwise class counts."""
    if not notation.is_small:
        return {
            "upper by class": list(map(notation.format_class_counts, counts.upper_class_counts))
        }

    def format_members(samples: SampleMask) -> str:
        return notation.format_sample_list(np.flatnonzero(samples).tolist())

    lower_approximations = map(counts.get_lower_approximation, counts.class_indices)
    upper_approximations = map(counts.get_upper_approximation, counts.class_indices)
    return {
        "lower set": list(map(format_members, lower_approximations)),
        "upper set": list(map(format_members, upper_approximations)),
    }
