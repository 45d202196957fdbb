"""`find_reducts` and `find_core`."""

from typing import Any

from nrsref.api import prepare
from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_option
from nrsref.methods import DEFAULT_METHOD, Method
from nrsref.reducts import ReductList, compute_core, list_reducts
from nrsref.scorer import Subset
from nrsref.table import DecisionTable


def find_reducts(
    table: DecisionTable,
    method: str | Method = DEFAULT_METHOD,
    *,
    max_subsets: int | None = None,
    timeout: float | None = None,
    allow_incomplete: bool = False,
    **options: Any,
) -> ReductList:
    """Find every minimal subset that scores at least as well as all features.

    Parameters
    ----------
    table : DecisionTable
        The table, from `nrsref.load` or `DecisionTable.from_arrays`.
    method : str or Method
        As for `nrsref.select`. It must score subsets.
    max_subsets : int, optional
        The most subsets to consider. The default is 2 ** 22.
    timeout : float, optional
        The most seconds to search for. The default is 120, or no limit with `patient`.
    allow_incomplete : bool
        At a limit, return the smallest reducts, with `complete` false, and raise no error.
    **options
        The other keywords of `nrsref.select`. `max_features` is a limit on the size, and with
        `include` the reducts are the minimal subsets that have those features.

    Returns
    -------
    ReductList
        Tuples of ascending feature indices, smallest first.

    Raises
    ------
    InputError
        If an argument cannot be used, or the list would be incomplete.

    Examples
    --------
    >>> import nrsref
    >>> reducts = find_reducts(nrsref.load("wine"), "nrs", metric="chebyshev")
    >>> len(reducts), len(reducts[0]), reducts.core
    (121, 7, ())
    """
    reducts = list_reducts(prepare(table, method, **options), max_subsets, timeout)
    if not (reducts.complete or allow_incomplete):
        raise InputError(
            t"{table.source}: {reducts.notes[0]} Raise that limit, or pass "
            t"{format_option('allow_incomplete', True)} to get the {len(reducts):,} that it found",
            kind=ErrorKind.LIMIT_EXCEEDED,
            parameter="allow_incomplete",
        )
    return reducts


def find_core(
    table: DecisionTable,
    method: str | Method = DEFAULT_METHOD,
    *,
    max_subsets: int | None = None,
    timeout: float | None = None,
    **options: Any,
) -> Subset:
    """Find the features that are in every reduct.

    For a monotone measure, the fast engine lists no reduct, and so meets no limit.

    Parameters
    ----------
    table, method, max_subsets, timeout, **options
        As for `find_reducts`.

    Returns
    -------
    tuple of int
        Ascending feature indices.

    Raises
    ------
    InputError
        If an argument cannot be used, or a limit leaves the core unknown.

    Examples
    --------
    >>> import nrsref
    >>> find_core(nrsref.load("iris"), "nrs")
    (0, 1, 2, 3)
    """
    return compute_core(prepare(table, method, **options), max_subsets, timeout)
