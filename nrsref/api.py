"""`select`, and its two halves for callers that observe or steer the search."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from nrsref.decimals import format_shortest
from nrsref.errors import ErrorKind, InputError
from nrsref.messages import format_flag, format_option
from nrsref.methods import DEFAULT_METHOD, Granulation, Method, find_method
from nrsref.parameters import PARAMETER_SPECS, Parameters, is_auto
from nrsref.progress import ActivityCallback
from nrsref.search import Event
from nrsref.selection import Result, Search
from nrsref.table import DecisionTable


def select(
    table: DecisionTable,
    method: str | Method = DEFAULT_METHOD,
    *,
    radius: float | Fraction | str | None = None,
    metric: str | int | None = None,
    scale: str | None = None,
    missing: str | None = None,
    threshold: float | None = None,
    alpha: float | None = None,
    inclusion: str | None = None,
    beta: float | None = None,
    max_features: int | None = None,
    prune: bool | None = None,
    as_printed: bool | None = None,
    ties: str | None = None,
    prefilter: str | None = None,
    ks_level: float | None = None,
    fisher_keep: int | None = None,
    relieff_keep: int | None = None,
    discretize: str | None = None,
    bins: int | None = None,
    granulation: str | Granulation | None = None,
    neighbors: int | None = None,
    search: str | None = None,
    include: Iterable[int | str] | None = None,
    engine: str = "fast",
    progress: ActivityCallback | None = None,
    patient: bool = False,
    **other_options: Any,
) -> Result:
    """Select features from a table.

    An option that is None has the method's default. An option that the method does not take is
    an error.

    Parameters
    ----------
    table : DecisionTable
        The table, from `nrsref.load` or `DecisionTable.from_arrays`.
    method : str or Method
        A key of `nrsref.METHODS`, `"module:name"`, or a `Method`.
    radius : float or "auto", optional
        The largest distance between neighbors: 0 or more, and below 1 for fuzzy granules.
        `hangi-loo` chooses it by its own score if it is None or `"auto"`. For other methods the
        default is 0.15, and `"auto"` chooses it by cross-validation, which needs scikit-learn.
    metric : {"euclidean", "manhattan", "chebyshev"} or int, optional
        The distance, or Minkowski's p from 1 to 1,000.
    scale : {"minmax", "robust", "none"}, optional
        How numeric features are scaled. `"robust"` clips outliers first, and is the default of
        `hangi-loo`. For other methods the default is `"minmax"`.
    missing : {"value", "match", "drop"}, optional
        A missing cell is a distinct value (the default), matches every value, or drops its row.
    threshold : float, optional
        In a gain search, the significance that a feature must exceed. The default is 0, except
        that `hangi-loo` derives it from the table.
    alpha : float, optional
        For `vpnrs` and `fnrs-vp`, the minimum inclusion degree, from 0.5 to 1. The default is 0.95.
    inclusion : {"universe", "ziarko"}, optional
        For `vpnrs`, whether to divide by the size of the universe (the default) or the granule.
    beta : float, optional
        For `mifs`, the weight of redundancy. The default is 0.5.
    max_features : int, optional
        Stop at this many features. Without it, a classifier cuts a ranking.
    prune : bool, optional
        Afterwards, remove each feature whose removal does not worsen the score.
    as_printed : bool, optional
        Follow the paper as printed, where our reading corrects it.
    ties : {"position", "relevance"}, optional
        Break a tie by the lowest feature index (the default), or by the feature's score alone.
    prefilter : {"ks", "fisher", "relieff"}, optional
        First filter the features by the Kolmogorov-Smirnov test, the Fisher score or ReliefF.
    ks_level : float, optional
        The significance level of the `ks` prefilter. The default is 0.05.
    fisher_keep, relieff_keep : int, optional
        How many numeric features the `fisher` or `relieff` prefilter keeps. The default is 200.
    discretize : {"width", "frequency", "mdl"}, optional
        First cut each numeric feature into bins, which then count as categories.
    bins : int, optional
        The number of bins of equal width or frequency. The default is 3.
    granulation : {"ball", "knn"}, "module:name" or Granulation, optional
        Replaces the method's granules.
    neighbors : int, optional
        For `knn` granules, the number of nearest neighbors. The default is 5.
    search : {"forward", "backward", "floating", "exhaustive"}, optional
        Replaces the method's search, which is forward.
    include : iterable of int or str, optional
        Features, by index or name, that the selection must contain.
    engine : {"fast", "reference"}
        Both give the same selection. The reference gives rational scores as fractions.
    progress : callable, optional
        Called with an activity's name and its completed fraction. It may raise `Cancelled`.
    patient : bool
        Run the reference engine even on a job above its limits of time and memory.
    **other_options
        The parameters that a user's measure or granulation declares.

    Returns
    -------
    Result
        The selection and every step. It may be empty, and `notes` then gives the cause.

    Raises
    ------
    InputError
        If the table, the method or an option cannot be used.

    Examples
    --------
    >>> import nrsref
    >>> select(nrsref.load("iris"), "hangi", radius=0.15, max_features=2).selected
    (3, 2)
    """
    options = _extract_options(locals()) | other_options
    prepared = prepare(table, method, engine=engine, progress=progress, patient=patient, **options)
    result = conclude(prepared, prepared.run())
    if is_auto(radius) and not result.is_radius_automatic:
        from nrsref.evaluation.splits import describe_groups

        note = f"Cross-validation chose the radius {format_shortest(result.parameters.radius)}."
        notes = (*result.extra_notes, note, *describe_groups(result.table))
        result = replace(result, extra_notes=tuple(dict.fromkeys(notes)))
    return result


def prepare(
    table: DecisionTable,
    method: str | Method = DEFAULT_METHOD,
    *,
    engine: str = "fast",
    progress: ActivityCallback | None = None,
    patient: bool = False,
    **options: Any,
) -> Search:
    """Return the search that `select` would run, without running it.

    Parameters
    ----------
    table, method, engine, progress, patient
        As for `select`.
    **options
        The other keywords of `select`. `radius="auto"` is resolved here.

    Returns
    -------
    Search
    """
    if not isinstance(table, DecisionTable):
        raise InputError(
            f"select takes a table, not a {type(table).__name__}: make one with nrsref.load "
            "or nrsref.DecisionTable.from_arrays",
            kind=ErrorKind.INVALID_VALUE,
            parameter="table",
        )
    method = find_method(method)
    # nrsref.evaluation is imported only when needed, because it slows the start of a command.
    if is_auto(options.get("radius")) and method.automatic_options is None:
        from nrsref.evaluation.tuning import choose_radius

        del options["radius"]
        method.make_parameters(**options)
        options["radius"] = choose_radius(
            table, method, options, engine=engine, progress=progress, patient=patient
        )
    parameters = method.make_parameters(**options)
    search = Search(table, method, parameters, engine=engine, progress=progress, patient=patient)
    if search.needs_prefix:
        from nrsref.evaluation.prefix import require_classifier

        require_classifier()
    return search


def conclude(search: Search, events: Iterable[Event]) -> Result:
    """Turn the events of a finished run into its result.

    Parameters
    ----------
    search : Search
        The search from `prepare`.
    events : iterable
        The events of `search.run()`, or of several runs joined end to end.

    Returns
    -------
    Result
        For a ranking without `max_features`, the prefix on which a classifier does best.
    """
    result = search.make_result(events)
    if not (search.needs_prefix and result.selected):
        return result
    from nrsref.evaluation.prefix import select_best_prefix

    return select_best_prefix(result, search.progress)


def format_select_arguments(method: Method, parameters: Parameters) -> list[str]:
    """Return the arguments of `nrsref select` that repeat a run. Quote them with `shlex.join`.

    >>> bonje = find_method("bonje")
    >>> format_select_arguments(bonje, bonje.make_parameters(radius=0.3, prune=True))
    ['--method', 'bonje', '--radius', '0.3', '--prune']
    """
    # as_printed changes other defaults, but is itself off by default.
    defaults = replace(method.make_parameters(as_printed=parameters.as_printed), as_printed=False)
    arguments = ["--method", method.name]
    for name, value in method.get_effective_options(parameters).items():
        if value == defaults.get_value(name) and name != "radius":
            continue
        if isinstance(value, bool):
            arguments.append(format_option(name, value).command_line)
        else:
            arguments += [format_flag(name), _format_value(value)]
    return arguments


def _format_value(value: object) -> str:
    if isinstance(value, float):
        return format_shortest(value)
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return value.name if isinstance(value, Granulation) else str(value)


def _extract_options(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return the search options among a function's `arguments`, omitting those that are None."""
    return {name: arguments[name] for name in PARAMETER_SPECS if arguments[name] is not None}
