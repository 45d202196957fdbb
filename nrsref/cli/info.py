"""`nrsref info`: show how a table is read, or list the bundled tables."""

import argparse
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nrsref.cli.data import add_data_arguments, format_notes, get_reading_options
from nrsref.decimals import format_shortest
from nrsref.messages import to_command_line
from nrsref.readers import BundledTable, get_bundled_tables, load, summarize_table
from nrsref.rendering import make_table, render_text
from nrsref.table import DecisionTable
from nrsref.text import escape_control_characters, join_truncated

INFO_FORMAT_VERSION = 1
"""The value of "format" in the JSON output, which is a stored format."""

_FEATURE_KEYS = ("column", "position", "name", "kind", "missing", "distinct", "values")
# One very long name would otherwise widen every row.
_MAX_CELL_LENGTH = 100


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the arguments of the command to `parser`."""
    add_data_arguments(parser, optional=True)
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    """Print the report that `args` requests, and return the exit status."""
    table = None if args.data is None else load(args.data, **get_reading_options(args))
    report = _serialize_catalog() if table is None else _serialize_table(table)
    if args.json:
        print(json.dumps({"format": INFO_FORMAT_VERSION, **report}))
    else:
        sections = _render_catalog(report) if table is None else _render_table(table, report)
        print(*sections, sep="\n\n")
    return 0


def _serialize_catalog() -> dict[str, Any]:
    return {"tables": list(map(_serialize_bundled_table, get_bundled_tables().values()))}


def _serialize_bundled_table(entry: BundledTable) -> dict[str, Any]:
    table = load(entry.path)
    return {
        "name": entry.name,
        "samples": table.n_samples,
        "features": table.n_features,
        "classes": len(table.class_names),
        "title": entry.title,
        "credit": entry.credit,
    }


def _serialize_table(table: DecisionTable) -> dict[str, Any]:
    origin = table.origin
    assert origin is not None  # `load` always records it.
    column_numbers = origin.column_numbers
    class_sizes = np.bincount(table.labels).tolist()
    return {
        "source": table.source,
        "read_as": origin.format_description,
        "samples": table.n_samples,
        "features": [
            _serialize_feature(table, index, column_numbers[name])
            for index, name in enumerate(table.names)
        ],
        "target": {"column": column_numbers[table.target], "name": table.target},
        "classes": [
            {"class": name, "samples": size}
            for name, size in zip(table.class_names, class_sizes, strict=True)
        ],
        "sample_names": origin.id_column,
        "set_aside": [
            {"column": column_numbers[name], "name": name, "reason": reason}
            for name, reason in origin.excluded_columns.items()
        ],
        "rows_without_class": origin.unlabeled_row_count,
        "notes": list(map(to_command_line, table.notes)),
    }


def _serialize_feature(table: DecisionTable, index: int, column_number: int) -> dict[str, Any]:
    values = table.values[:, index]
    is_missing = np.isnan(values)
    distinct_values = np.unique(values[~is_missing])
    record: dict[str, Any] = {
        "position": index,
        "column": column_number,
        "name": table.names[index],
        "kind": table.kinds[index],
        "missing": int(is_missing.sum()),
        "distinct": len(distinct_values),
    }
    if table.levels[index] is None:
        record["range"] = distinct_values[[0, -1]].tolist() if len(distinct_values) else []
    else:
        record["levels"] = table.levels[index]
    return record


def _render_catalog(report: Mapping[str, Any]) -> list[str]:
    """Return the sections of text for the `report` of the bundled tables."""
    return [
        _render_records(report["tables"], ("name", "samples", "features", "classes", "title")),
        _render_records(report["tables"], ("name", "credit")),
        "Give a name wherever DATA is asked for, as in `nrsref info wine`.",
    ]


def _render_table(table: DecisionTable, report: Mapping[str, Any]) -> list[str]:
    """Return the sections of text for the `report` of `table`."""
    overview = [
        summarize_table(table),
        f"Read as {report['read_as']}. The class is column {report['target']['column']}.",
    ]
    if table.sample_names:
        overview.append(f"The samples' names: {join_truncated(table.sample_names)}.")
    features = [
        {**feature, "values": _format_values(table, feature)} for feature in report["features"]
    ]
    sections = [
        "\n".join(map(escape_control_characters, overview)),
        _render_records(features, _FEATURE_KEYS),
        _render_records(report["classes"], ("class", "samples")),
    ]
    if report["set_aside"]:
        excluded_columns = _render_records(report["set_aside"], ("column", "name", "reason"))
        sections.append(f"Set aside:\n{excluded_columns}")
    if table.notes:
        sections.append("\n".join(format_notes(table)))
    return sections


def _format_values(table: DecisionTable, feature: Mapping[str, Any]) -> str:
    """Return the first categories or the range of the serialized `feature`."""
    if "levels" in feature:
        return join_truncated(feature["levels"])
    origin = table.origin
    if origin and feature["name"] in origin.ordered_text_features:
        values = table.values[:, feature["position"]].tolist()
        cells = origin.get_cells(feature["name"]) or []
        return " to ".join(cells[values.index(bound)] for bound in feature["range"])
    return " to ".join(map(format_shortest, feature["range"]))


def _render_records(records: Sequence[Mapping[str, Any]], keys: Sequence[str]) -> str:
    """Return a text table with a row for each of `records`, and a column for each of `keys`."""
    rows = [[_truncate_cell(str(record[key])) for key in keys] for record in records]
    text_columns = [index for index, key in enumerate(keys) if isinstance(records[0][key], str)]
    return render_text([make_table(keys, rows, left_aligned=text_columns)]).removesuffix("\n")


def _truncate_cell(text: str) -> str:
    return text if len(text) <= _MAX_CELL_LENGTH else f"{text[: _MAX_CELL_LENGTH - 3]}..."
