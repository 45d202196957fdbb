"""Seeded, stratified splits and samples of a table's rows, which keep each group in one fold."""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.dependencies import import_sklearn
from nrsref.messages import Message, format_option
from nrsref.table import DecisionTable
from nrsref.text import format_count, join_truncated, quote_truncated

# Choosing a radius or a prefix takes hundreds of fits, and an SVM's cost is quadratic in the rows.
MAX_TUNING_ROWS = 2000


class TrainTestSplit(NamedTuple):
    """The indices of the training rows and of the held-out rows."""

    train: NDArray[np.intp]
    test: NDArray[np.intp]


def get_fold_groups(table: DecisionTable) -> NDArray[np.intp] | None:
    """Return an index from 0 for each row, shared by rows that must be in one fold.

    Those are the rows of one group, and copies of one row. None means that there are no such rows.
    """
    partitions = [groups for groups in (table.groups, table.copy_groups) if groups is not None]
    if not partitions:
        return None
    groups = partitions[0] if len(partitions) == 1 else _join_partitions(*partitions)
    # Numbering the groups by their first rows makes the folds independent of the groups' names.
    _, first_indices, codes = np.unique(groups, return_index=True, return_inverse=True)
    if len(first_indices) == table.n_samples:
        return None
    return np.unique_inverse(first_indices[codes]).inverse_indices


def _join_partitions(first: NDArray[np.intp], second: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return the finest partition that separates no two rows which `first` or `second` joins."""
    import_sklearn()  # It depends on scipy, and the error names the extra.
    from scipy.sparse import coo_array, csgraph

    second_nodes = second + first.max() + 1
    node_count = second_nodes.max() + 1
    graph = coo_array((np.ones(len(first)), (first, second_nodes)), shape=(node_count, node_count))
    _, components = csgraph.connected_components(graph, directed=False)
    return np.asarray(components[first], dtype=np.intp)


def store_fold_groups(table: DecisionTable) -> DecisionTable:
    """Record the copies in `table.groups`: after noise or sampling they cannot be detected."""
    return table if table.copy_groups is None else replace(table, groups=get_fold_groups(table))


def make_splits(
    table: DecisionTable, fold_count: int, seed: int, repeat_count: int = 1
) -> list[TrainTestSplit]:
    """Return the splits of scikit-learn's shuffled `StratifiedKFold`, repeat by repeat.

    A class with fewer than `fold_count` samples is held out in as many folds as it has samples.
    If every class is that small, the number of folds is the size of the largest class.

    If `table` has groups or copies, the groups are split in place of the rows, each under its
    rarest class. `StratifiedGroupKFold` is not used, because it shuffles only groups that tie, so
    its repeats can be equal, and it loops in Python over every group and fold.
    """
    groups = get_fold_groups(table)
    if groups is None:
        max_class_size = int(np.bincount(table.labels).max())
        fold_count = min(fold_count, max(max_class_size, 2))
        return _split_stratified(table.labels, fold_count, seed, repeat_count)
    if not groups.any():
        raise InputError(
            t"{table.source}: the rows to split are all in one group. Cross-validation needs "
            t"{format_option('groups')} with 2 or more groups, or 3 if each fold tunes a setting "
            t"or cuts a ranking",
            kind=ErrorKind.INVALID_DATA,
            parameter="groups",
        )

    strata = _find_rarest_classes(table.labels, groups)
    splits = []
    for split in _split_stratified(strata, min(fold_count, len(strata)), seed, repeat_count):
        is_held_out = np.isin(groups, split.test)
        splits.append(TrainTestSplit(np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)))
    return splits


def _split_stratified(
    strata: NDArray[np.intp], fold_count: int, seed: int, repeat_count: int
) -> list[TrainTestSplit]:
    """Split the indices of `strata`. If no stratum has `fold_count` members, do not stratify."""
    model_selection = import_sklearn("model_selection")
    if np.bincount(strata).max() >= fold_count:
        splitter_type = model_selection.RepeatedStratifiedKFold
    else:
        splitter_type = model_selection.RepeatedKFold
    splitter = splitter_type(n_splits=fold_count, n_repeats=repeat_count, random_state=seed)
    with warnings.catch_warnings():
        # `describe_splits` reports small classes by name, and labels are always classes.
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        return [TrainTestSplit(*indices) for indices in splitter.split(strata, strata)]


def _find_rarest_classes(labels: NDArray[np.intp], groups: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return, for each group, that one of its classes which has the fewest rows in `labels`."""
    order = np.lexsort([labels, np.bincount(labels)[labels]])
    _, first_indices = np.unique(groups[order], return_index=True)
    return labels[order[first_indices]]


def describe_groups(table: DecisionTable) -> list[str]:
    """Return notes on the rows of `table` that `make_splits` keeps in one fold."""
    notes = []
    if table.groups is not None:
        notes.append(f"Each of the {len(np.unique(table.groups)):,} groups stays in one fold.")
    if table.copy_groups is not None:
        copy_count = table.n_samples - len(np.unique(table.copy_groups))
        copies = format_count(copy_count, "copy", "copies")
        notes.append(
            Message(
                t"Found {copies} of other rows. A row and its copies stay in one fold; "
                t"{format_option('split_copies', True)} treats them as independent samples."
            )
        )
    return notes


def describe_splits(table: DecisionTable, requested_fold_count: int, fold_count: int) -> list[str]:
    """Return notes on the classes of `table` that have fewer samples, or groups, than folds."""
    groups = get_fold_groups(table)
    if groups is None:
        unit = "sample"
        labels = table.labels
        shortage = f"No class has {requested_fold_count} samples"
    else:
        unit = "group"
        labels, _ = np.unique([table.labels, groups], axis=1)
        shortage = f"There are only {fold_count} groups"
    class_sizes = dict(zip(table.class_names, np.bincount(labels).tolist(), strict=True))
    small_classes = [
        f"{quote_truncated(name)} ({size})"
        for name, size in class_sizes.items()
        if 1 < size < fold_count
    ]
    singletons = [quote_truncated(name) for name, size in class_sizes.items() if size == 1]

    notes = []
    if fold_count < requested_fold_count:
        notes.append(f"{shortage}, so there are {fold_count} folds.")
    if small_classes:
        notes.append(
            f"Too few {unit}s to be held out in every fold: {join_truncated(small_classes)}."
        )
    if singletons:
        notes.append(
            f"A class of one {unit} is never predicted when held out: {join_truncated(singletons)}."
        )
    return notes


def subsample_stratified(table: DecisionTable, max_rows: int, seed: int) -> DecisionTable:
    """Draw at most `max_rows` rows without replacement, preserving class proportions.

    The rows keep their order and groups, and every class keeps a row if `max_rows` is at least the
    class count. A `table` that has at most `max_rows` rows is returned itself.
    """
    if table.n_samples <= max_rows:
        return table

    shuffled_indices = np.random.default_rng(seed).permutation(table.n_samples)
    # Row i of a class with k rows gets the sort key i / k, so every prefix is stratified.
    sort_keys = np.empty(table.n_samples)
    for label in range(len(table.class_names)):
        class_indices = shuffled_indices[table.labels[shuffled_indices] == label]
        sort_keys[class_indices] = np.arange(len(class_indices)) / len(class_indices)

    selected_indices = np.argsort(sort_keys, kind="stable")[:max_rows]
    return store_fold_groups(table).take(np.sort(selected_indices))
