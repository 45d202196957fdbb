"""The small tables on which statements are tested, and the formatting of their variables."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import combinations
from string import ascii_lowercase
from typing import Any

from nrsref.examples.notation import format_decimal, format_sample, format_samples
from nrsref.reference import Granules, NeighborhoodSystem
from nrsref.reference.nsuncmi import CLASS
from nrsref.scorer import Subset
from nrsref.table import DecisionTable

SEEDED_CASE_COUNT = 50

_SAMPLE_VARIABLES = ("x", "y", "z")
_MAX_DISPLAYED_DENOMINATOR = 1000


@dataclass(frozen=True)
class StatementCase:
    """Unscaled rows, one class letter for each row, and the parameters of the granulation.

    The features are named a, b, c, and the samples x1, x2, x3.
    """

    rows: tuple[tuple[float, ...], ...]
    classes: str
    radius: float = 0.1
    metric: str | int = "euclidean"
    alpha: float = 1.0

    @property
    def sample_count(self) -> int:
        return len(self.rows)

    @property
    def all_features(self) -> Subset:
        """Every feature index. Unlike `system.features`, this includes the constant features."""
        return tuple(range(len(self.rows[0])))

    @cached_property
    def table(self) -> DecisionTable:
        names = [ascii_lowercase[feature] for feature in self.all_features]
        return DecisionTable.from_arrays(self.rows, list(self.classes), names=names, id="none")

    @cached_property
    def system(self) -> NeighborhoodSystem:
        return NeighborhoodSystem(self.table, self.radius, self.metric, scale="none")

    @cached_property
    def granules(self) -> Mapping[Subset, Granules]:
        """The granules under every non-empty subset, in order of size."""
        return {
            subset: self.system.granules(subset)
            for size in range(1, len(self.all_features) + 1)
            for subset in combinations(self.all_features, size)
        }

    @cached_property
    def nested_subsets(self) -> list[tuple[Subset, Subset]]:
        """Every pair (P, Q) in which P is a non-empty proper subset of Q."""
        return [(P, Q) for P in self.granules for Q in self.granules if set(P) < set(Q)]

    @cached_property
    def zero_radius_case(self) -> StatementCase:
        """The same table at radius 0, where the granules are equivalence classes."""
        return self.replace_parameters(radius=0)

    @cached_property
    def radius_pairs(self) -> list[tuple[StatementCase, StatementCase]]:
        """Pairs of this table at a smaller and at a larger radius."""
        doubled = self.replace_parameters(radius=2 * self.radius)
        return [(self.zero_radius_case, self), (self, doubled)]

    def replace_parameters(self, **parameters: Any) -> StatementCase:
        """Return a copy with other `parameters`, which shares this case's `table`."""
        copy = replace(self, **parameters)
        vars(copy)["table"] = self.table
        return copy

    def format_lines(self) -> Iterator[str]:
        """Yield a heading, a line for each sample, and the granules under each subset."""
        yield f"The table at radius {self.radius:g}:"
        for x, (row, label) in enumerate(zip(self.rows, self.classes, strict=True)):
            cells = (f"{name} = {cell:g}" for name, cell in zip(self.table.names, row, strict=True))
            yield f"{format_sample(x)}: {', '.join(cells)}, class {label}"
        for B, N in self.granules.items():
            granules = {f"N({format_sample(x)})": N[x] for x in sorted(N)}
            yield f"Under {_format_features(B)}: {format_variables(granules)}"

    def __str__(self) -> str:
        rows = ", ".join(f"({', '.join(f'{cell:g}' for cell in row)})" for row in self.rows)
        # On one feature, all metrics give the same distance.
        metric = f", {self.metric}" if len(self.all_features) > 1 else ""
        return f"rows {rows}; classes {', '.join(self.classes)}; radius {self.radius:g}{metric}"


@cache
def get_seeded_cases() -> tuple[StatementCase, ...]:
    """Return the random cases, which are the same in every run."""
    return tuple(_generate_case(random.Random(seed)) for seed in range(SEEDED_CASE_COUNT))


def _generate_case(generator: random.Random) -> StatementCase:
    """Draw a table of multiples of 0.1, so that ties and distances equal to the radius occur."""

    def choose_from[Option](options: Sequence[Option]) -> Option:
        # Only random() is guaranteed to give the same sequence in every Python version.
        return options[int(generator.random() * len(options))]

    sample_count = choose_from(range(3, 9))
    feature_count = choose_from([2, 3])
    max_tenths = choose_from([2, 5, 10])
    labels = choose_from(["AB", "ABC"])
    return StatementCase(
        rows=tuple(
            tuple(choose_from(range(max_tenths + 1)) / 10 for _ in range(feature_count))
            for _ in range(sample_count)
        ),
        classes="AB" + "".join(choose_from(labels) for _ in range(sample_count - 2)),
        radius=choose_from([0.1, 0.1, 0.2, 0.3]),
        metric=choose_from(["euclidean", "manhattan", "chebyshev"]),
        alpha=choose_from([0.5, 0.7, 0.75, 0.8, 0.9, 1.0]),
    )


def format_variables(variables: Mapping[str, Any]) -> str:
    """Format `variables`. Tuples hold features, frozensets samples, and x, y and z one sample.

    >>> format_variables({"B": (0, 2), "x": 0, "N(x)": frozenset({0, 1}), "GI": Fraction(4, 9)})
    'B = {a, c}, x = x1, N(x) = {x1, x2}, GI = 4/9'
    """
    return ", ".join(f"{name} = {_format_value(name, value)}" for name, value in variables.items())


def _format_value(name: str, value: Any) -> str:
    if name in _SAMPLE_VARIABLES:
        return format_sample(value)
    if isinstance(value, tuple):
        return _format_features(value)
    if isinstance(value, frozenset):
        return format_samples(value)
    if isinstance(value, float):
        return format_decimal(value, 3, trim=True)
    if isinstance(value, Fraction) and value.denominator > _MAX_DISPLAYED_DENOMINATOR:
        return format_decimal(value, 4)
    return str(value)


def _format_features(features: tuple[Any, ...]) -> str:
    names = ("class" if feature is CLASS else ascii_lowercase[feature] for feature in features)
    return "{" + ", ".join(names) + "}"
