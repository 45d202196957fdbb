from unittest.mock import Mock

import pytest

import nrsref
from nrsref.errors import InputError
from nrsref.evaluation.config import SearchConfig
from nrsref.evaluation.grids import expand_grid
from nrsref.evaluation.searches import select_subsets
from nrsref.methods import relieff
from nrsref.progress import ignore_progress
from nrsref.selection import Search

LIMITS = (1, 2, 4, 13)


@pytest.mark.parametrize(
    ("method", "options", "grid", "expected_run_count"),
    [
        ("fuzzy-rough", {}, {}, 1),
        ("fuzzy-rough", {"include": [2]}, {}, 1),
        ("mrmr", {}, {"radius": (0.1, 0.3)}, 2),
        ("fuzzy-rough", {"prune": True}, {}, 4),
        ("hangi", {"search": "backward"}, {}, 4),
        ("hangi-loo", {}, {}, 4),
    ],
)
def test_size_limits_share_a_search_only_if_they_truncate_it(
    wine, monkeypatch, method, options, grid, expected_run_count
):
    settings = expand_grid(grid | {"max_features": LIMITS})
    expected = [nrsref.select(wine, method, **options, **setting).selected for setting in settings]
    searches = []
    run = Search.run

    def record_run(search):
        searches.append(search)
        return run(search)

    monkeypatch.setattr(Search, "run", record_run)
    config = SearchConfig.from_options(method, **options)
    assert select_subsets(wine, config, settings, ignore_progress) == expected
    assert len(searches) == expected_run_count


def test_limit_below_the_included_features_is_rejected(wine):
    config = SearchConfig.from_options("fuzzy-rough", include=[0, 1])
    with pytest.raises(InputError, match="more than"):
        select_subsets(wine, config, expand_grid({"max_features": LIMITS}), ignore_progress)


def test_settings_share_the_weights_of_the_relieff_prefilter(wine, monkeypatch):
    table = wine.take(range(0, 178, 4))
    settings = expand_grid({"radius": (0.1, 0.4), "relieff_keep": (2, 5)})
    expected = [
        nrsref.select(table, "hangi", prefilter="relieff", **setting).selected
        for setting in settings
    ]
    compute_weights = Mock(wraps=relieff.compute_relieff_weights)
    monkeypatch.setattr(relieff, "compute_relieff_weights", compute_weights)
    config = SearchConfig.from_options("hangi", prefilter="relieff")
    assert select_subsets(table, config, settings, ignore_progress) == expected
    assert compute_weights.call_count == 1
