"""The Granules panel: each sample's region, members and term in the score."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from nrsref.rendering import Span, TableCell, TableColumn, TextLine, measure_width
from nrsref.scorer import Subset
from nrsref.walkthrough.descriptions import describe_granulated_subset
from nrsref.walkthrough.explainer import CandidateDetails, StepExplainer
from nrsref.walkthrough.notation import TableNotation
from nrsref.walkthrough.panels.listing import (
    ListingColumn,
    PanelListing,
    make_listing,
    make_sample_column,
)

REGIONS = ("positive", "boundary", "negative")
_POSITIVE, _BOUNDARY, _NEGATIVE = range(len(REGIONS))
_REGION_LABELS = (Span("POS", "good"), Span("BND", "bad"), Span("NEG", "faint"))

TABLE_ORDER = "table order"
IMPURITY_ORDER = "most impure first"
CHANGE_ORDER = "most changed first"
SIZE_ORDER = "largest first"
SAMPLE_ORDERS = (TABLE_ORDER, IMPURITY_ORDER, CHANGE_ORDER, SIZE_ORDER)

_MEASURED_ROW_COUNT = 12
_CLASS_BAR_WIDTH = 12
_MAX_DISPLAYED_MEMBERSHIPS = 8
_MAX_SAMPLES_WITH_MEMBERSHIPS = 2_000


class SampleFilter(NamedTuple):
    """Which samples to list, and in which of `SAMPLE_ORDERS`.

    `class_index` and `region` keep only the samples of that class and of that one of `REGIONS`.
    The regions are those of `target_class`, or of all classes together if it is None.
    """

    order: str = TABLE_ORDER
    class_index: int | None = None
    region: str | None = None
    target_class: int | None = None


def list_granules(
    explainer: StepExplainer, details: CandidateDetails, sample_filter: SampleFilter
) -> PanelListing:
    """List the granules of the samples that pass `sample_filter`."""
    regions = _compute_regions(details, sample_filter.target_class)
    samples = _filter_samples(details, regions, sample_filter)
    caption = [
        [Span(f"On {describe_granulated_subset(explainer, details.preview)}", "strong")],
        _format_region_sizes(explainer.notation, regions, sample_filter.target_class),
        *_describe_filter(explainer.notation, sample_filter, len(samples)),
    ]
    return make_listing(caption, _make_columns(explainer, details, regions, samples), samples)


def _compute_regions(details: CandidateDetails, target_class: int | None) -> NDArray[Any]:
    """Return each sample's index into `REGIONS`."""
    counts = details.counts_after
    is_positive = details.positive_region
    if target_class is None:
        return np.where(is_positive, _POSITIVE, _BOUNDARY)
    regions = np.where(counts.get_upper_approximation(target_class), _BOUNDARY, _NEGATIVE)
    regions[is_positive & (counts.labels == target_class)] = _POSITIVE
    return regions


def _compute_size_changes(details: CandidateDetails) -> NDArray[np.int64]:
    return np.abs(details.counts_before.granule_sizes - details.counts_after.granule_sizes)


def _filter_samples(
    details: CandidateDetails, regions: NDArray[Any], sample_filter: SampleFilter
) -> list[int]:
    counts = details.counts_after
    is_listed = np.ones(counts.sample_count, dtype=bool)
    if sample_filter.class_index is not None:
        is_listed &= counts.labels == sample_filter.class_index
    if sample_filter.region:
        is_listed &= regions == REGIONS.index(sample_filter.region)
    samples = np.flatnonzero(is_listed)

    sort_keys: NDArray[Any]
    if sample_filter.order == IMPURITY_ORDER:
        # Rounding lets equal impurities keep the table's order.
        sort_keys = counts.impurities.round(12)
    elif sample_filter.order == CHANGE_ORDER:
        sort_keys = _compute_size_changes(details)
    elif sample_filter.order == SIZE_ORDER:
        sort_keys = counts.granule_sizes
    else:
        return list(samples.tolist())
    return list(samples[np.argsort(-sort_keys[samples], kind="stable")].tolist())


def _make_columns(
    explainer: StepExplainer,
    details: CandidateDetails,
    regions: NDArray[Any],
    samples: Sequence[int],
) -> list[ListingColumn]:
    notation = explainer.notation
    counts = details.counts_after
    derivation = details.derivation
    measured_samples = _choose_measured_samples(notation, details, samples)

    def format_counts(sample: int) -> TableCell:
        return notation.format_class_counts(counts.class_counts[sample].tolist())

    def format_change(sample: int) -> TableCell:
        counts_before = details.counts_before.class_counts[sample].astype(int)
        changes = np.abs(counts_before - counts.class_counts[sample])
        return notation.format_class_counts(changes.tolist())

    region_layout = TableColumn("region", 3, 3, short_title="in")
    columns = [
        ListingColumn(make_sample_column(explainer.table), notation.format_sample),
        ListingColumn(region_layout, lambda sample: [_REGION_LABELS[regions[sample]]]),
    ]
    if notation.has_many_classes:
        size_width = max(len(str(counts.sample_count)), len("size"))
        size_layout = TableColumn("size", size_width, is_right_aligned=True)
        columns.append(ListingColumn(size_layout, lambda sample: str(counts.granule_sizes[sample])))
    reserved_width = 7 if notation.has_many_classes else 11
    columns.append(_measure_column("granule", format_counts, measured_samples, reserved_width))
    if derivation.format_term:
        title = derivation.term_title
        columns.append(
            _measure_column(title, derivation.format_term, measured_samples, is_right_aligned=True)
        )
    if details.preview.subset_before != details.preview.subset_after:
        title = _get_change_title(explainer, details)
        columns.append(_measure_column(title, format_change, measured_samples, reserved_width=5))
    return [*columns, *_make_member_columns(explainer, details, measured_samples)]


def _get_change_title(explainer: StepExplainer, details: CandidateDetails) -> str:
    # Only a ball is certain to shrink when a feature is added.
    if not explainer.is_ball:
        return "change"
    return "let in" if details.preview.is_removal else "split off"


def _choose_measured_samples(
    notation: TableNotation, details: CandidateDetails, samples: Sequence[int]
) -> list[int]:
    """Return the samples whose cells set the column widths, starting with the largest granule's."""
    counts = details.counts_after
    extreme_samples = [
        int(values.argmax())
        for values in (counts.granule_sizes, _compute_size_changes(details), counts.impurities)
    ]
    if notation.is_small:
        return [*extreme_samples, *range(counts.sample_count)]
    return [*extreme_samples, *samples[:_MEASURED_ROW_COUNT]]


def _measure_column(
    title: str,
    format_cell: Callable[[int], TableCell],
    samples: Sequence[int],
    reserved_width: int = 11,
    *,
    is_right_aligned: bool = False,
    drop_priority: int = 0,
) -> ListingColumn:
    """Return a column as wide as the cells of `samples`. It can shrink to `reserved_width`."""
    short_title = title.partition(" ")[0]
    width = max(map(measure_width, [short_title, *map(format_cell, samples)]))
    layout = TableColumn(
        title,
        min_width=min(width, reserved_width),
        max_width=min(width, 40),
        is_right_aligned=is_right_aligned,
        drop_priority=drop_priority,
        short_title=short_title,
    )
    return ListingColumn(layout, format_cell)


def _make_member_columns(
    explainer: StepExplainer, details: CandidateDetails, measured_samples: Sequence[int]
) -> list[ListingColumn]:
    """Return the last column, if any: memberships, members, or a bar of the classes' shares."""
    notation = explainer.notation
    subset = details.preview.subset_after
    if explainer.has_memberships and explainer.table.n_samples <= _MAX_SAMPLES_WITH_MEMBERSHIPS:
        format_memberships = cache(partial(_format_memberships, explainer, subset))
        # Each cell needs a pass over the table, so a large table measures only one.
        samples = measured_samples if notation.is_small else measured_samples[:1]
        return [_measure_column("memberships", format_memberships, samples, drop_priority=1)]
    if notation.is_small:
        format_members = cache(partial(_format_members, explainer, subset))
        return [_measure_column("members", format_members, measured_samples, drop_priority=1)]
    if notation.has_many_classes:
        return []
    class_counts = details.counts_after.class_counts
    layout = TableColumn("mix", _CLASS_BAR_WIDTH, _CLASS_BAR_WIDTH, drop_priority=2)
    return [ListingColumn(layout, lambda sample: _draw_class_bar(notation, class_counts[sample]))]


def _format_members(explainer: StepExplainer, subset: Subset, sample: int) -> TableCell:
    members = explainer.search.fast_system.granule(sample, subset)
    return explainer.notation.format_sample_list(members.tolist())


def _format_memberships(explainer: StepExplainer, subset: Subset, sample: int) -> TableCell:
    degrees = explainer.compute_memberships(sample, subset)
    members = np.argsort(-degrees, kind="stable")[: np.count_nonzero(degrees)]
    texts = [
        f"{explainer.table.get_sample_name(member)}:{degrees[member]:.2f}"
        for member in members[:_MAX_DISPLAYED_MEMBERSHIPS].tolist()
    ]
    if len(members) > _MAX_DISPLAYED_MEMBERSHIPS:
        texts.append("…")
    # With one span for each member, truncation never cuts a degree.
    return [Span(f" {text}" if index else text) for index, text in enumerate(texts)]


def _draw_class_bar(notation: TableNotation, class_counts: NDArray[Any]) -> TableCell:
    """Draw one granule's `class_counts` as a stacked bar of class symbols."""
    class_indices = np.flatnonzero(class_counts)
    ends = np.rint(class_counts[class_indices].cumsum() * _CLASS_BAR_WIDTH / class_counts.sum())
    widths = np.diff(ends, prepend=0).astype(int)
    # Every class gets a cell, or an impure granule could look pure.
    for index in np.flatnonzero(widths == 0):
        widths[widths.argmax()] -= 1
        widths[index] = 1
    symbols = map(notation.format_class_symbol, class_indices.tolist())
    return [
        Span(symbol.text * width, symbol.role)
        for symbol, width in zip(symbols, widths.tolist(), strict=True)
    ]


def _format_region_sizes(
    notation: TableNotation, regions: NDArray[Any], target_class: int | None
) -> TextLine:
    sizes = np.bincount(regions, minlength=len(REGIONS)).tolist()
    spans: list[Span] = []
    if target_class is None:
        for region in (_POSITIVE, _BOUNDARY):
            spans += [_REGION_LABELS[region], Span(f" {sizes[region]:,} {REGIONS[region]}  ")]
        return spans
    for label, size in zip(_REGION_LABELS, sizes, strict=True):
        spans += [label, Span(f" {size:,}  ")]
    return [*spans, Span("of "), *notation.format_class(target_class)]


def _describe_filter(
    notation: TableNotation, sample_filter: SampleFilter, row_count: int
) -> list[TextLine]:
    conditions = []
    if sample_filter.class_index is not None:
        conditions.append(f"class {notation.table.class_names[sample_filter.class_index]}")
    if sample_filter.region:
        conditions.append(sample_filter.region)
    if sample_filter.order != TABLE_ORDER:
        conditions.append(sample_filter.order)

    lines: list[TextLine] = []
    if conditions:
        lines.append([Span(f"{row_count:,} shown: {', '.join(conditions)}", "accent")])
    if sample_filter.region == REGIONS[_NEGATIVE] and sample_filter.target_class is None:
        lines.append([Span("Only a single class has a negative region.", "faint")])
    return lines
