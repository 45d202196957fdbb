"""Helpers for a Python test suite: the vectors as pytest parameters, and assertions."""

from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from numbers import Integral, Real
from typing import Any

import numpy as np

from nrsref.files import StrPath
from nrsref.methods import DEFAULT_METHOD, Method
from nrsref.oracle.cases import ProtocolCase
from nrsref.oracle.conformance import check_answers
from nrsref.oracle.generation import make_vector
from nrsref.oracle.profiles import ScoreTolerance
from nrsref.oracle.reports import format_failure
from nrsref.oracle.suite import load_vectors
from nrsref.oracle.vector import GoldenVector
from nrsref.selection import Result
from nrsref.table import DecisionTable

Implementation = Callable[[ProtocolCase], Any]
"""Takes a case. Returns an answer, a `Result`, or only the selected feature indices."""


def vector_params(
    methods: Iterable[str | Method] = (),
    tags: Iterable[str] = (),
    *,
    without: Iterable[str] = (),
    profile: str = "exact",
    paths: Iterable[StrPath] = (),
    vector_set: int = 1,
) -> list[Any]:
    """Load golden vectors as arguments for `pytest.mark.parametrize`.

    Parameters
    ----------
    methods, tags, without, profile, paths, vector_set
        The filters of `load_vectors`.

    Returns
    -------
    list
        One `pytest.param` for each vector, named by its id.
    """
    import pytest

    vectors = load_vectors(
        methods, tags, without=without, profile=profile, paths=paths, vector_set=vector_set
    )
    return [pytest.param(vector, id=vector.id) for vector in vectors]


def assert_conforms(
    implementation: Implementation,
    vector: GoldenVector,
    *,
    profile: str = "exact",
    tolerance: float | None = None,
) -> None:
    """Assert that an implementation answers a golden vector correctly.

    Parameters
    ----------
    implementation : callable
        Takes a case. Returns an answer, a `Result`, or only the selected feature indices.
    vector : GoldenVector
        The case and its expected answer.
    profile : {"exact", "float"}
        Sets the default `tolerance`: 1e-12 or 1e-9.
    tolerance : float, optional
        The relative and absolute tolerance on scores.

    Raises
    ------
    AssertionError
        With the first divergence and its likely cause. An `unsupported` answer also fails, so
        that a test cannot pass without checking anything.

    Examples
    --------
    >>> (vector,) = load_vectors(paths=["on-the-radius-1"])
    >>> assert_conforms(lambda case: [0], vector)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    AssertionError: on-the-radius-1 (nrs)
    step 1, candidate 0: the search should have stopped (no_gain), but continues ...
    """
    __tracebackhide__ = True
    score_tolerance = None if tolerance is None else ScoreTolerance(tolerance, tolerance)
    answer = call_implementation(implementation, vector.case)
    (outcome,) = check_answers([vector], [answer], profile, score_tolerance).outcomes
    if outcome.status == "skipped":
        raise AssertionError(f"{vector.id} is unsupported: {outcome.skip_reason}")
    if outcome.status == "failed":
        lines = [f"{vector.id} ({vector.method})", *format_failure(outcome)]
        raise AssertionError("\n".join(lines))


def assert_agrees(
    implementation: Implementation,
    table: DecisionTable,
    method: str | Method = DEFAULT_METHOD,
    *,
    tolerance: float | None = None,
    **options: Any,
) -> None:
    """Assert that an implementation agrees with the reference engine on any table.

    Parameters
    ----------
    implementation : callable
        As for `assert_conforms`.
    table : DecisionTable
        The table, such as one drawn from `nrsref.strategies`.
    method : str or Method
        A key of `nrsref.METHODS`, `"module:name"`, or a `Method`.
    tolerance : float, optional
        The relative and absolute tolerance on scores. The default is 1e-12.
    **options
        The options of `nrsref.select`.

    Raises
    ------
    AssertionError
        With the first divergence and its likely cause.
    """
    __tracebackhide__ = True
    vector = make_vector("case", table, method, with_tags=False, **options)
    assert_conforms(implementation, vector, tolerance=tolerance)


def call_implementation(implementation: Implementation, case: ProtocolCase) -> Any:
    """Return the answer of `implementation` to a copy of `case`, as JSON-compatible data."""
    output = implementation(deepcopy(case))
    answer = _convert_to_json_types(output.to_dict() if isinstance(output, Result) else output)
    return {"selected": answer} if isinstance(answer, list) else answer


def _convert_to_json_types(value: Any) -> Any:
    if value is None or type(value) in (int, float, str, bool):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return _convert_to_json_types(value.tolist())
    if isinstance(value, Mapping):
        return {key: _convert_to_json_types(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset | range):
        return [_convert_to_json_types(item) for item in value]
    if isinstance(value, Real):
        return int(value) if isinstance(value, Integral) else float(value)
    return str(value)
