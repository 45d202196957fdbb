"""An inspection as an example file, in which a reader then enters a paper's printed values."""

import json
import tomllib
from collections.abc import Iterator, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from nrsref.examples.calculator import UNDEFINED
from nrsref.examples.inspection import TableInspection
from nrsref.examples.loading import parse_example
from nrsref.examples.model import EXAMPLE_FORMAT
from nrsref.examples.notation import format_decimal, format_sample
from nrsref.examples.printed import FeatureSelection, format_value
from nrsref.examples.tables import MISSING_CELL, check_example_size
from nrsref.examples.verification import make_calculator

_HEADER = """\
# Replace each printed value with the paper's, and delete the entries that it does not print.
# Then run: nrsref verify FILE.toml
"""
_MEASURES = (
    "neighborhood.dependency",
    "gini.neighborhood_gini",
    "gini.neighborhood_class_gini",
    "bonje.joint_entropy",
    "nsuncmi.entropy",
    "baselines.class_information",
    "baselines.discrimination_index",
    "vpnrs.dependence",
    "fnsije.tolerance_score",
)
_DECIMAL_PLACES = 4


def make_template(inspection: TableInspection) -> str:
    """Return an example file that holds the table and the values of `inspection`.

    Parameters
    ----------
    inspection : TableInspection
        The result of `inspect_subsets`.

    Returns
    -------
    str
        TOML of the format `nrsref-example/1`, in which every value agrees.

    Raises
    ------
    InputError
        If the table is too large for an example file.
    """
    table = inspection.table
    check_example_size(table.n_samples, table.n_features)
    columns = [table.get_column(feature) for feature in range(table.n_features)]
    rows = [
        [*(MISSING_CELL if cell is None else cell for cell in cells), table.class_names[label]]
        for *cells, label in zip(*columns, table.labels, strict=True)
    ]
    nominal_names = [name for name, levels in zip(table.names, table.levels, strict=True) if levels]
    method = inspection.method
    head = _format_items(
        {"format": EXAMPLE_FORMAT, "columns": [*table.names, table.target], "rows": rows}
        | ({"nominal": nominal_names} if nominal_names else {})
        | {"parameters": ({"method": method.name} if method else {}) | dict(inspection.options)}
    )

    # The values come from the file as it will be read, so they agree by construction.
    entries = list(_iter_entries(inspection))
    document = tomllib.loads(head, parse_float=Decimal)
    document["values"] = [entry | {"name": "unused"} for entry in entries]
    granulation = inspection.granulation if "granulation" in inspection.options else None
    example = parse_example(document, table.source, method, granulation)
    calculator = make_calculator(example)
    sections = [
        "[[values]]\n" + _format_items(entry | {"printed": _make_printed(value)})
        for entry, parsed_entry in zip(entries, example.values, strict=True)
        if (value := calculator.compute_value(parsed_entry)) is not UNDEFINED
    ]
    return "\n".join([_HEADER + head, *sections])


def _iter_entries(inspection: TableInspection) -> Iterator[dict[str, Any]]:
    table = inspection.table
    is_complete = inspection.listed_count == table.n_samples
    if is_complete and inspection.options["scale"] != "none":
        for feature in inspection.scaled_values:
            if table.kinds[feature] == "numeric":
                yield {"quantity": "values", "feature": table.names[feature]}
    for inspected in inspection.subsets:
        subset = {"subset": [table.names[feature] for feature in inspected.features]}
        if is_complete and inspected.distances:
            yield {"quantity": "distance_matrix", **subset}
        if is_complete and inspected.memberships:
            yield {"quantity": "fnsije.fuzzy_granules", **subset}
        for x in range(inspection.listed_count):
            yield {"quantity": "granule", **subset, "sample": format_sample(x)}
        for class_name in table.class_names:
            for name in ("lower_approximation", "upper_approximation"):
                yield {"quantity": f"neighborhood.{name}", **subset, "class": class_name}
        for name in ("neighborhood.positive_region", "neighborhood.boundary_region", *_MEASURES):
            yield {"quantity": name, **subset}
        if inspection.method and inspection.method.measure.scores_subsets:
            yield {"quantity": "score", **subset}
    if inspection.method and is_complete:
        yield {"quantity": "selection"}


def _make_printed(value: Any, is_cell: bool = False) -> Any:
    """Return `value` as a paper would print it: a measure exactly, and a cell as a decimal."""
    if isinstance(value, FeatureSelection):
        return list(value.names)
    if isinstance(value, list):
        return [_make_printed(item, is_cell=True) for item in value]
    is_long = isinstance(value, Fraction) and (is_cell or value.denominator > 10**_DECIMAL_PLACES)
    if isinstance(value, float) or is_long:
        return format_decimal(value, _DECIMAL_PLACES)
    return format_value(value)


def _format_items(items: Mapping[str, Any]) -> str:
    """Return one TOML assignment for each item. A matrix gets one line for each row."""
    lines = []
    for key, value in items.items():
        text = _format_inline(value)
        if isinstance(value, list) and value and isinstance(value[0], list):
            text = "[\n" + "".join(f"    {_format_inline(row)},\n" for row in value) + "]"
        lines.append(f"{key} = {text}\n")
    return "".join(lines)


def _format_inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{k} = {_format_inline(v)}" for k, v in value.items()) + " }"
    # JSON's scalars and arrays are TOML's too, except that TOML forbids a raw DEL.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
