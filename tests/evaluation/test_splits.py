from dataclasses import replace

import numpy as np
import pytest

from nrsref import DecisionTable, InputError
from nrsref.evaluation.splits import get_fold_groups, make_splits, subsample_stratified


def test_subsample_keeps_every_class_and_the_proportions():
    labels = [0] * 900 + [1] * 99 + [2]
    table = DecisionTable.from_arrays(np.sqrt(np.arange(1000.0))[:, None], labels)
    sample = subsample_stratified(table, max_rows=100, seed=0)
    assert np.bincount(sample.labels).tolist() == [89, 10, 1]


@pytest.mark.parametrize("fold_count", [3, 12, 20])
def test_each_group_is_held_out_whole_and_once_in_each_repeat(subject_table, fold_count):
    splits = make_splits(subject_table, fold_count, seed=0, repeat_count=2)
    groups = subject_table.groups
    assert len(splits) == 2 * min(fold_count, 12)
    assert all(set(groups[split.train]).isdisjoint(groups[split.test]) for split in splits)
    first, second = np.concatenate([split.test for split in splits]).reshape(2, -1).tolist()
    assert sorted(first) == sorted(second) == list(range(60))
    assert first != second


def test_groups_with_a_rare_class_are_spread_over_the_folds(subject_table):
    labels = np.isin(np.arange(60), [0, 5, 10]).astype(np.intp)
    table = replace(subject_table, labels=labels)
    for seed in range(5):
        assert [labels[split.test].sum() for split in make_splits(table, 3, seed)] == [1, 1, 1]


def test_copy_in_another_group_joins_both_groups(subject_table):
    table = replace(subject_table.take([*range(60), 0]), groups=np.arange(61) // 5)
    groups = get_fold_groups(table)
    assert groups[60] == groups[4] != groups[5]


def test_subsample_remembers_the_copies(copied_table):
    sample = subsample_stratified(copied_table, max_rows=15, seed=0)
    assert sample.copy_groups is None  # It has too few rows to detect them.
    assert len(set(sample.groups)) == len(np.unique(sample.values, axis=0)) < 15


def test_single_group_is_rejected(subject_table):
    with pytest.raises(InputError, match="all in one group") as error:
        make_splits(replace(subject_table, groups=np.zeros(60, dtype=np.intp)), 2, 0)
    assert error.value.parameter == "groups"
