"""Arguments that hold several items: classifiers, methods, baselines and grid values."""

from collections.abc import Mapping
from typing import Any

from nrsref.errors import ErrorKind, InputError
from nrsref.methods import Method


def parse_list(argument: Any) -> list[Any]:
    """Return the items of `argument`: one value, an iterable, or a comma-separated string.

    >>> parse_list("knn, svm"), parse_list(0.1), parse_list((1, 2))
    (['knn', 'svm'], [0.1], [1, 2])
    """
    if isinstance(argument, str):
        return [item.strip() for item in argument.split(",") if item.strip()]
    # Pipelines and ensembles are iterable, but each is one estimator.
    if hasattr(argument, "__iter__") and not hasattr(argument, "fit"):
        return list(argument)
    return [argument]


def format_label(item: Any) -> str:
    """Return the default label of `item`: a method's name, or else its text on one line."""
    return item.name if isinstance(item, Method) else " ".join(str(item).split())


def index_by_label(argument: Any, parameter: str) -> dict[str, Any]:
    """Return the items of `argument`, the value of `parameter`, keyed by label.

    A mapping provides its own labels. Otherwise each item gets its default label.
    """
    if isinstance(argument, Mapping):
        return {str(label): item for label, item in argument.items()}
    items_by_label: dict[str, Any] = {}
    for item in parse_list(argument):
        label = format_label(item)
        if label in items_by_label:
            raise InputError(
                f"{label} is named twice among the {parameter}",
                kind=ErrorKind.INVALID_VALUE,
                parameter=parameter,
            )
        items_by_label[label] = item
    return items_by_label
