"""`nrsref reducts`."""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator, Sequence

from nrsref.api import format_select_arguments, prepare
from nrsref.cli.data import add_data_arguments, read_table
from nrsref.cli.options import add_search_arguments, get_search_options
from nrsref.cli.progress import show_progress
from nrsref.messages import to_command_line
from nrsref.reducts import (
    DiscernibilityEntry,
    ReductList,
    list_discernibility_entries,
    list_reducts,
)
from nrsref.reducts.discernibility import has_discernibility_matrix
from nrsref.reducts.problem import DEFAULT_MAX_SUBSETS, DEFAULT_TIMEOUT_SECONDS
from nrsref.rendering import TableBlock, make_table, render_text
from nrsref.scorer import Subset
from nrsref.selection import Search
from nrsref.selection.report import format_score
from nrsref.table import DecisionTable
from nrsref.text import escape_control_characters, format_count

_MAX_DEFAULT_MATRIX_SAMPLES = 12
_MAX_DEFAULT_MATRIX_FEATURES = 20
_MAX_DEFAULT_REDUCTS = 200


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_search_arguments(parser)
    add_data_arguments(parser)
    parser.add_argument(
        "--max-subsets",
        type=int,
        metavar="N",
        help=f"consider at most this many subsets (default: {DEFAULT_MAX_SUBSETS:,})",
    )
    parser.add_argument(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help=f"search for at most this long (default: {DEFAULT_TIMEOUT_SECONDS})",
    )
    parser.add_argument(
        "--matrix", action="store_true", help="print the discernibility matrix of a large table too"
    )
    parser.add_argument(
        "--all",
        action="store_true",
        help=f"print every reduct, and not only the first {_MAX_DEFAULT_REDUCTS}",
    )
    parser.add_argument("--json", action="store_true", help="print the whole result as JSON")


def run(args: argparse.Namespace) -> int:
    table = read_table(args)
    with show_progress() as progress:
        search = prepare(table, progress=progress, **get_search_options(args))
        entries = list_discernibility_entries(search) if _shows_matrix(search, args) else None
        _warn_of_limits(search, args)
        reducts = list_reducts(search, args.max_subsets, args.timeout)

    notes = [to_command_line(note) for note in reducts.notes]
    if args.json:
        matrix = None if entries is None else [entry._asdict() for entry in entries]
        print(json.dumps(reducts.to_dict() | {"notes": notes, "discernibility": matrix}))
    else:
        lines = _iter_report_lines(reducts, entries, None if args.all else _MAX_DEFAULT_REDUCTS)
        print("\n".join(map(escape_control_characters, lines)))
    sys.stdout.flush()
    for note in [*map(to_command_line, reducts.selection.notes), *notes]:
        print(f"note: {escape_control_characters(note)}", file=sys.stderr)
    return 0


def _shows_matrix(search: Search, args: argparse.Namespace) -> bool:
    return bool(args.matrix) or (
        search.table.n_samples <= _MAX_DEFAULT_MATRIX_SAMPLES
        and len(search.features) <= _MAX_DEFAULT_MATRIX_FEATURES
        and has_discernibility_matrix(search)
    )


def _warn_of_limits(search: Search, args: argparse.Namespace) -> None:
    """Say before a long search that it may not finish."""
    free_count = len(search.features) - len(search.included)
    is_limited_by_caller = args.max_subsets or search.parameters.max_features
    scores_subsets = search.method.measure.scores_subsets
    if scores_subsets and 2**free_count > DEFAULT_MAX_SUBSETS and not is_limited_by_caller:
        print(
            f"note: {free_count:,} features have too many subsets to try all, so the list may end "
            "incomplete. --max-features, --prefilter or --ignore makes the search smaller.",
            file=sys.stderr,
        )


def _iter_report_lines(
    reducts: ReductList, entries: Sequence[DiscernibilityEntry] | None, max_count: int | None
) -> Iterator[str]:
    selection = reducts.selection
    method = selection.method
    yield f"{method.name}: {method.title}; {method.better} is better"
    _flag, _name, *option_arguments = format_select_arguments(method, selection.parameters)
    yield " ".join(option_arguments)
    if entries:
        yield ""
        yield "Discernibility matrix:"
        yield from render_text([_make_matrix_table(selection.table, entries)]).splitlines()
    if reducts:
        yield ""
        yield from render_text([_make_reduct_table(reducts, max_count)]).splitlines()
        if max_count and len(reducts) > max_count:
            yield f"... and {len(reducts) - max_count:,} more, which --all or --json prints"
        if any(reducts):
            yield ""
            yield from render_text([_make_count_table(reducts)]).splitlines()

    yield ""
    yield f"All features score {format_score(reducts.full_score)}."
    yield _describe_sizes(reducts)
    core = "unknown" if reducts.core is None else _join_names(selection.table, reducts.core)
    yield f"Core: {core}"
    yield f"Selection: {_join_names(selection.table, reducts.greedy.selected)}"
    yield _describe_standing(reducts)


def _join_names(table: DecisionTable, subset: Subset) -> str:
    return ", ".join(table.names[feature] for feature in subset) or "(empty)"


def _make_matrix_table(table: DecisionTable, entries: Sequence[DiscernibilityEntry]) -> TableBlock:
    rows = [
        [
            table.get_sample_name(entry.x),
            table.get_sample_name(entry.y),
            _join_names(table, entry.features),
            "" if entry.is_required else "neither is in the positive region",
        ]
        for entry in entries
    ]
    return make_table(["x", "y", "features", ""], rows, left_aligned=range(4))


def _make_reduct_table(reducts: ReductList, max_count: int | None) -> TableBlock:
    rows = [
        [str(number), str(len(reduct)), _join_names(reducts.selection.table, reduct)]
        for number, reduct in enumerate(reducts[:max_count], start=1)
    ]
    return make_table(["reduct", "size", "features"], rows, left_aligned=(2,))


def _make_count_table(reducts: ReductList) -> TableBlock:
    names = reducts.selection.table.names
    rows = [
        [names[feature], f"{count:,}", f"{count / len(reducts):.0%}"]
        for feature, count in Counter(reducts.counts).most_common()
        if count
    ]
    return make_table(["feature", "reducts", "share"], rows)


def _describe_sizes(reducts: ReductList) -> str:
    description = format_count(len(reducts), "reduct")
    if size_counts := Counter(map(len, reducts)):
        sizes = ", ".join(f"{count:,} of size {size}" for size, count in size_counts.items())
        description += f": {sizes}"
    if reducts.complete:
        return f"{description}."
    return f"INCOMPLETE: {description}. Sizes from {reducts.max_size + 1} on are not listed."


def _describe_standing(reducts: ReductList) -> str:
    greedy = reducts.greedy
    if greedy.selected in reducts:
        standing = f"It is reduct {reducts.index(greedy.selected) + 1}"
    elif greedy.is_reduct:
        standing = "It is a reduct"
    elif not greedy.is_sufficient:
        standing = "It is not a reduct: it scores worse than all features"
    elif greedy.is_reduct is None:
        standing = "It scores as well as all features, but may not be minimal"
    elif reducts.rejected_count:
        standing = "It is not a reduct: it is not minimal, or scores better than all features"
    else:
        standing = "It is not a reduct: a part of it also scores as well as all features"
    if greedy.excess is None:
        return f"{standing}."
    if not greedy.excess:
        return f"{standing}. It has the size of the smallest."
    difference = format_count(abs(greedy.excess), "feature")
    direction = "more" if greedy.excess > 0 else "fewer"
    return f"{standing}. It has {difference} {direction} than the smallest."
