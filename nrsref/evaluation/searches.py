"""Running a configured search on a table, under one setting or many."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from nrsref.evaluation.config import SearchConfig
from nrsref.evaluation.grids import GridSetting
from nrsref.evaluation.prefix import PrefixSelector, select_best_prefix
from nrsref.progress import ActivityCallback, ProgressCallback, scale_progress
from nrsref.scorer import Subset
from nrsref.search import RankSearch, ReachSearch, Step
from nrsref.selection import Result, Search
from nrsref.table import DecisionTable


def run_search(
    table: DecisionTable,
    config: SearchConfig,
    setting: GridSetting,
    on_progress: ProgressCallback,
    *,
    is_brief: bool = False,
) -> Result:
    """Return the result that `nrsref.select` gives for `config` and `setting`.

    If `is_brief`, a ranking's result lacks `prefix_accuracies` and the notes on its prefix, which
    saves most of the fits.
    """
    search = _make_search(table, config, setting, _make_heartbeat(on_progress))
    result = search.make_result(search.run())
    if not search.needs_prefix:
        return result
    if not is_brief:
        return select_best_prefix(result, search.progress)
    prefix = _choose_prefix(search, result.selected, PrefixSelector(search.table))
    return replace(result, selected=prefix)


def select_subsets(
    table: DecisionTable,
    config: SearchConfig,
    settings: Sequence[GridSetting],
    on_progress: ProgressCallback,
) -> list[Subset]:
    """Return the selection under each of `settings`, which share the preparation of `table`.

    A training fold can have a single class, and every selection is then empty.
    """
    if len(table.class_names) < 2:
        return [()] * len(settings)

    subsets = []
    prefix_selector = PrefixSelector(config.filter_rows(table))
    max_limit = max(setting.get("max_features") or 0 for setting in settings)
    longest_subsets: dict[tuple[Any, ...], Subset] = {}
    searches = _iter_searches(table, config, settings, on_progress)
    for setting, search in zip(settings, searches, strict=True):
        if search.needs_prefix:
            ranking = _rank_until_error_free(search, prefix_selector)
            subsets.append(_choose_prefix(search, ranking, prefix_selector))
        elif setting.get("max_features") and _is_truncatable(search):
            key = tuple({**setting, "max_features": max_limit}.items())
            if key not in longest_subsets:
                longest_search = search
                if search.limit != max_limit:
                    longest_search = search.vary(max_features=max_limit)
                longest_subsets[key] = _select_subset(longest_search)
            subsets.append(longest_subsets[key][: search.limit])
        else:
            subsets.append(_select_subset(search))
    return subsets


def _iter_searches(
    table: DecisionTable,
    config: SearchConfig,
    settings: Sequence[GridSetting],
    on_progress: ProgressCallback,
) -> Iterator[Search]:
    """Yield the search of each of `settings`. Each reuses the statistics of the one before."""
    search = None
    for index, setting in enumerate(settings):
        progress = _make_heartbeat(scale_progress(on_progress, index, len(settings)))
        if search is None:
            search = _make_search(table, config, setting, progress)
        else:
            search.progress = progress
            search = search.vary(**setting)
        yield search


def _select_subset(search: Search) -> Subset:
    return search.make_result(search.run()).selected


def _is_truncatable(search: Search) -> bool:
    """Return whether `search` selects a prefix of what it would under a higher `max_features`."""
    has_fixed_steps = type(search.method.strategy) in (ReachSearch, RankSearch)
    return has_fixed_steps and not (search.parameters.prune or search.is_radius_automatic)


def _rank_until_error_free(search: Search, prefix_selector: PrefixSelector) -> Subset:
    """Return the ranking of `search`, or its first prefix that no longer one can beat."""
    can_stop_early = _is_truncatable(search)
    events = []
    for event in search.run():
        prefix = event.next_subset if can_stop_early and isinstance(event, Step) else None
        if prefix and prefix_selector.is_error_free(prefix):
            return prefix
        events.append(event)
    return search.make_result(events).selected


def _choose_prefix(search: Search, ranking: Subset, prefix_selector: PrefixSelector) -> Subset:
    if not ranking:
        return ()
    return prefix_selector.choose_prefix(ranking, len(search.included), search.progress).prefix


def _make_search(
    table: DecisionTable, config: SearchConfig, setting: GridSetting, progress: ActivityCallback
) -> Search:
    return Search(
        table,
        config.method,
        config.make_parameters(**setting),
        engine=config.engine,
        progress=progress,
        patient=config.patient,
    )


def _make_heartbeat(on_progress: ProgressCallback) -> ActivityCallback:
    """Return a callback that always reports 0, which lets `on_progress` cancel a search.

    The completed fraction of a search is unknown, because its number of steps is.
    """
    return lambda activity, fraction: on_progress(0.0)
