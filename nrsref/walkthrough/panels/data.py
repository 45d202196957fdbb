"""The table's values as read and as scaled, and the role of each column."""

from collections.abc import Sequence

import numpy as np

from nrsref.decimals import format_shortest
from nrsref.readers import summarize_table
from nrsref.rendering import Span, TableCell, TableColumn, make_paragraph, make_table
from nrsref.table import DecisionTable
from nrsref.text import format_count
from nrsref.walkthrough.explainer import StepExplainer
from nrsref.walkthrough.notation import format_fixed
from nrsref.walkthrough.panels.listing import (
    ListingColumn,
    PanelListing,
    PanelReport,
    make_listing,
    make_sample_column,
)

VALUE_COLUMN_WIDTH = 19
_MISSING_TEXT = "?"
_MAX_DISPLAYED_LEVELS = 20
_SCALE_DESCRIPTIONS = {
    "minmax": "scaled to 0..1",
    "robust": "scaled to 0..1 once outliers are clipped",
    "none": "not scaled",
}


def format_raw_value(table: DecisionTable, sample: int, feature: int) -> str:
    """Format one cell of `table` as it was read."""
    value = float(table.values[sample, feature])
    if np.isnan(value):
        return _MISSING_TEXT
    levels = table.levels[feature]
    return levels[int(value)] if levels else format_shortest(value)


def format_scaled_value(explainer: StepExplainer, sample: int, feature: int) -> str:
    """Format the number from which gaps are measured. A category and a missing cell have none."""
    axis = explainer.get_axis(feature)
    value = axis.scaled_values[sample]
    return "" if axis.is_nominal or np.isnan(value) else format_fixed(value)


def format_value_range(table: DecisionTable, feature: int) -> str:
    """Format the levels of a nominal `feature`, or the range of a numeric one."""
    if (levels := table.levels[feature]) is not None:
        return ", ".join(levels[:_MAX_DISPLAYED_LEVELS])
    column = table.values[:, feature]
    if np.isnan(column).all():
        return _MISSING_TEXT
    return f"{np.nanmin(column):.4g} to {np.nanmax(column):.4g}"


def has_scaled_values(explainer: StepExplainer) -> bool:
    """Return whether gaps are measured on other numbers than those that were read."""
    return explainer.parameters.scale != "none" or bool(explainer.parameters.discretize)


def describe_scaling(explainer: StepExplainer) -> str:
    """Return a sentence that says how the numbers are transformed."""
    parameters = explainer.parameters
    binning = "cut into bins, whose numbers are " if parameters.discretize else ""
    return f"Numbers are {binning}{_SCALE_DESCRIPTIONS[parameters.scale]}."


def list_values(explainer: StepExplainer, features: Sequence[int]) -> PanelListing:
    """List every sample with its values on `features`, each followed by its scaled value."""
    table = explainer.table
    is_scaled = has_scaled_values(explainer)

    def make_column(feature: int) -> ListingColumn:
        def format_cell(sample: int) -> TableCell:
            scaled_text = format_scaled_value(explainer, sample, feature) if is_scaled else ""
            raw_span = Span(format_raw_value(table, sample, feature))
            return [raw_span, Span(f" ({scaled_text})", "accent")] if scaled_text else [raw_span]

        layout = TableColumn(
            table.names[feature],
            VALUE_COLUMN_WIDTH,
            VALUE_COLUMN_WIDTH,
            is_right_aligned=True,
            short_title=explainer.notation.abbreviate_name(feature, VALUE_COLUMN_WIDTH),
        )
        return ListingColumn(layout, format_cell)

    caption = [[Span(describe_scaling(explainer), "faint")]]
    if is_scaled:
        caption.append([Span("Each cell has the value as read "), Span("(as scaled).", "accent")])
    sample_column = ListingColumn(make_sample_column(table), explainer.notation.format_sample)
    columns = [sample_column, *map(make_column, features)]
    return make_listing(caption, columns, range(table.n_samples))


def describe_columns(explainer: StepExplainer) -> PanelReport:
    """Return what was read: each column's type, values and missing cells, and any set aside."""
    table = explainer.table
    search = explainer.search
    missing_counts = np.isnan(table.values).sum(axis=0).tolist()
    notes = dict.fromkeys(search.constant_features, "set aside: every gap is 0")
    notes |= {feature: f"set aside: {why}" for feature, why in table.excluded_features.items()}
    rows: list[list[TableCell]] = [
        [
            name,
            table.kinds[feature],
            f"{missing_counts[feature]:,}",
            notes.get(feature) or format_value_range(table, feature),
        ]
        for feature, name in enumerate(table.names)
    ]
    rows.append([table.target, "class", "0", ", ".join(table.class_names[:_MAX_DISPLAYED_LEVELS])])
    if origin := table.origin:
        if origin.id_column is not None and origin.id_column not in origin.excluded_columns:
            rows.append([origin.id_column, "–", "–", "set aside: it names the samples"])
        rows += [
            [name, "–", "–", f"set aside: {why}"] for name, why in origin.excluded_columns.items()
        ]

    sentences = [f"{summarize_table(table)}.", *table.notes]
    if search.dropped_row_count:
        sentences.append(f"Dropped {format_count(search.dropped_row_count, 'incomplete row')}.")
    block = make_table(["column", "type", "missing", "values"], rows, left_aligned=(0, 1, 3))
    return PanelReport(
        list(map(make_paragraph, sentences)), PanelListing([], block, range(len(rows)))
    )
