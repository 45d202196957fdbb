from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_selection import SelectKBest
from sklearn.neighbors import KNeighborsClassifier

from nrsref import METHODS, Cancelled, InputError, granulation
from nrsref.evaluation import compare

QUICK_OPTIONS = {"methods": "hangi", "baselines": "none", "folds": 2, "classifiers": "tree"}


@pytest.fixture
def count_reused_cells(iris, tmp_path):
    """Return a function that runs a cached comparison, and returns how many cells it reused."""

    def run_comparison(table=iris, **options):
        return compare(table, cache=tmp_path / "cells", **QUICK_OPTIONS | options).reused_cell_count

    return run_comparison


def test_interrupted_comparison_resumes(wine, tmp_path):
    def cancel_halfway(activity, fraction):
        if fraction >= 0.5:
            raise Cancelled

    options = QUICK_OPTIONS | {"methods": "hangi,nrs", "baselines": "anova"}
    with pytest.raises(Cancelled):
        compare(wine, cache=tmp_path, progress=cancel_halfway, **options)
    resumed = compare(wine, cache=tmp_path, **options)
    assert (resumed.reused_cell_count, resumed.computed_cell_count) == (2, 4)
    for label, expected in compare(wine, **options).tables["wine"].results.items():
        assert resumed.tables["wine"].results[label].to_dict() == expected.to_dict()
    assert compare(wine, cache=tmp_path, **options).to_dict() == resumed.to_dict()


def test_cells_are_reused_only_if_nothing_relevant_changed(iris, count_reused_cells):
    assert count_reused_cells() == 0
    assert count_reused_cells() == 2
    assert count_reused_cells(replace(iris, source="renamed.csv")) == 2

    values = iris.values.copy()
    values[7, 2] = 1.51
    labels = iris.labels.copy()
    labels[7] = 2
    changes = [
        {"table": replace(iris, values=values)},
        {"table": replace(iris, labels=labels)},
        {"radius": 0.16},
        {"ties": "relevance"},
        {"methods": "hancgi"},
        {"noise": 0.01},
        {"seed": 1},
        {"folds": 3},
        {"classifiers": "svm"},
        {"radii": [0.1], "inner_folds": 2},
        {"radii": [0.2], "inner_folds": 2},
        {"radii": [0.2], "inner_folds": 3},
        {"radii": [0.2], "inner_folds": 3, "by": "h"},
        {"groups": np.arange(150) // 3},
        {"groups": np.arange(150) // 5},
        {"include": "petal_width"},
        {"include": "petal_width", "table": replace(iris, names=iris.names[::-1])},
    ]
    assert [count_reused_cells(**change) for change in changes] == [0] * len(changes)


def test_details_and_optimistic_cells_are_reused(iris, tmp_path):
    options = QUICK_OPTIONS | {"baselines": "anova", "details": True, "optimistic": True}
    first, second = (compare(iris, cache=tmp_path, curve_radii=0.3, **options) for _ in range(2))
    assert second.computed_cell_count == 0
    assert second.to_dict() == first.to_dict()


@granulation()
def find_equal_samples(table, subset):
    rows = [tuple(row) for row in table.values[:, list(subset)]]
    return {x: {y for y, other in enumerate(rows) if other == row} for x, row in enumerate(rows)}


@pytest.mark.parametrize(
    ("options", "cached_count"),
    [
        ({"methods": replace(METHODS["hangi"], name="own")}, 0),
        ({"granulation": find_equal_samples, "max_features": 1}, 0),
        ({"methods": SelectKBest(k=1)}, 0),
        ({"classifiers": KNeighborsClassifier()}, 0),
        ({"baselines": [SelectKBest(k=1)]}, 2),
        ({"baselines": [replace(METHODS["mim"], name="own")]}, 2),
    ],
)
def test_results_of_user_code_are_not_cached(iris, tmp_path, options, cached_count):
    result = compare(iris, cache=tmp_path, **QUICK_OPTIONS | options)
    assert result.failure_notes == []
    assert len(list(tmp_path.iterdir())) == cached_count
    assert any(note.startswith("Not cached") for note in result.notes)


def test_corrupt_cell_is_recomputed_and_newer_format_is_rejected(iris, tmp_path):
    compare(iris, cache=tmp_path, **QUICK_OPTIONS)
    cell_path = min(tmp_path.iterdir())
    cell_path.write_text(cell_path.read_text()[:30])
    assert compare(iris, cache=tmp_path, **QUICK_OPTIONS).computed_cell_count == 1
    cell_path.write_text('{"format": "nrsref-cell/3"}')
    with pytest.raises(InputError, match="nrsref-cell/3"):
        compare(iris, cache=tmp_path, **QUICK_OPTIONS)
