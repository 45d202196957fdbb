"""`PaperConventions`: the choices that papers leave unsaid."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any

from nrsref.domains import METRIC_POWERS
from nrsref.errors import ErrorKind, InputError
from nrsref.examples.loading import check_keys
from nrsref.examples.settings import ExampleSettings

CONVENTION_CHOICES: dict[str, tuple[Any, ...]] = {
    "metric": tuple(METRIC_POWERS),
    "comparison": ("<=", "<"),
    "scale": ("minmax", "none"),
    "log_base": (None, 2, "e", 10),
    "include_self": (True, False),
    "round_values": (None, 2, 3),
    "round_distances": (None, 2, 3),
}
"""The values that are tried. Of two equally good changes, the earlier one is reported first."""

ConventionChanges = Mapping[str, Any]
"""New values for some fields of `PaperConventions`."""


@dataclass(frozen=True)
class PaperConventions:
    """A reading of an example. The defaults are the definitions in `nrsref.reference`.

    Attributes
    ----------
    metric, scale : str or None
        If set, they replace the example's parameters.
    comparison : {"<=", "<"}
        How a distance is compared with the radius.
    log_base : {2, "e", 10} or None
        If set, the base of every logarithm in a measure.
    include_self : bool
        Whether a sample is in its own granule.
    round_values, round_distances : int or None
        The decimal places to which scaled values and distances are rounded, half up.
    """

    metric: str | None = None
    comparison: str = "<="
    scale: str | None = None
    log_base: int | str | None = None
    include_self: bool = True
    round_values: int | None = None
    round_distances: int | None = None


def parse_conventions(entry: Mapping[str, Any]) -> PaperConventions:
    """Validate the `conventions` table of an example file."""
    check_keys(entry, CONVENTION_CHOICES, "convention")
    for name, value in entry.items():
        choices = [choice for choice in CONVENTION_CHOICES[name] if choice is not None]
        if not any(type(value) is type(choice) and value == choice for choice in choices):
            raise InputError(
                f"the convention {name} must be one of {', '.join(map(str, choices)).lower()}, "
                f"not {value}",
                kind=ErrorKind.INVALID_VALUE,
            )
    return PaperConventions(**entry)


def iter_changes(
    stated: PaperConventions, settings: ExampleSettings, has_logarithms: bool
) -> Iterator[ConventionChanges]:
    """Yield every combination of changes to `stated` that applies to `settings`, fewest first."""
    current = replace(
        stated,
        metric=stated.metric or str(settings.parameters.metric),
        scale=stated.scale or settings.parameters.scale,
    )
    options = settings.method.granulation.options
    is_applicable = {
        "metric": "metric" in options,
        "comparison": "radius" in options,
        "log_base": has_logarithms,
    }
    alternatives = {
        name: [choice for choice in choices if choice != getattr(current, name)]
        for name, choices in CONVENTION_CHOICES.items()
        if is_applicable.get(name, True)
    }
    for change_count in range(1, len(alternatives) + 1):
        for names in combinations(alternatives, change_count):
            for values in product(*map(alternatives.__getitem__, names)):
                yield dict(zip(names, values, strict=True))


def describe_changes(changes: ConventionChanges) -> str:
    """Return `changes` as a phrase.

    >>> describe_changes({"metric": "manhattan", "round_values": 2})
    'the Manhattan metric; scaled values rounded to 2 decimals'
    """
    return "; ".join(_describe_change(name, value) for name, value in changes.items())


def _describe_change(name: str, value: Any) -> str:
    match name:
        case "metric":
            return f"the {value.capitalize()} metric"
        case "comparison":
            return f"neighbors at a distance {value} the radius"
        case "scale":
            return "no scaling" if value == "none" else "min-max scaling"
        case "log_base":
            return f"logarithms to base {value}" if value else "each measure's own logarithm"
        case "include_self":
            return f"each sample {'in' if value else 'left out of'} its own granule"
        case _:
            subject = "scaled values" if name == "round_values" else "distances"
            return f"{subject} rounded to {value} decimals" if value else f"exact {subject}"
