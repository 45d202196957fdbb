"""k-nearest and fuzzy granules are those of the reference engine, in blocks of any size."""

from dataclasses import replace
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nrsref
from helpers import both_engines, make_table, scale_examples
from nrsref.api import prepare
from nrsref.fast import DenseNeighborhoodSystem, VectorizedNeighborhoodSystem
from nrsref.fast.config import EngineConfig
from nrsref.fast.counting import nearest
from nrsref.methods import FUZZY_NEIGHBORHOOD, FUZZY_SIMILARITY, Granulation
from nrsref.reference import FuzzyGranuleSystem
from nrsref.scores import is_close
from nrsref.strategies import tables

FUZZY_METHODS = ["fnsije", "fnrs-vp", "fuzzy-conditional-entropy", "fuzzy-rough"]

configs = st.sampled_from([EngineConfig(), EngineConfig(block_size=100, chunk_size=30)])
value_options = st.fixed_dictionaries(
    {"scale": st.sampled_from(["minmax", "none"]), "missing": st.sampled_from(["value", "match"])}
)


def assert_engines_agree(table, method, config, **options):
    with mock.patch.object(VectorizedNeighborhoodSystem, "config", config):
        fast = prepare(table, method, **options)
        reference = prepare(table, method, engine="reference", **options)
        for size in range(len(fast.features) + 1):
            subset = fast.features[:size]
            assert fast.fast_system.granules(subset) == reference.reference_system.granules(subset)
            scores = (fast.score(subset), reference.score(subset))
            assert scores == (None, None) or is_close(*scores)
        results = [search.make_result(search.run()) for search in (fast, reference)]
    assert results[0].selected == results[1].selected
    for fast_step, reference_step in zip(results[0].steps, results[1].steps, strict=True):
        assert all(map(is_close, fast_step.scores, reference_step.scores, strict=True))


@scale_examples(60)
@given(
    tables(max_rows=24, max_features=4),
    st.sampled_from(["euclidean", "manhattan", "chebyshev", 3, 25]),
    st.sampled_from([1, 1, 2, 3, 23]),
    value_options,
    configs,
)
def test_nearest_granules_agree(table, metric, neighbor_count, options, config):
    neighbor_count = min(neighbor_count, table.n_samples - 1)
    options |= {"granulation": "knn", "neighbors": neighbor_count, "metric": metric}
    with mock.patch.object(nearest, "_MIN_WINDOW_SIZE", 1):
        assert_engines_agree(table, "handi", config, **options)


@both_engines
def test_nearest_granules_hold_exact_ties_and_are_not_symmetric(engine):
    # In floats, 0.3 - 0.2 is less than 0.2 - 0.1.
    table = make_table("ynyn", a=[0.1, 0.2, 0.3, 0.9])
    search = prepare(table, "nrs", granulation="knn", neighbors=1, scale="none")
    system = search.fast_system if engine == "fast" else search.reference_system
    assert system.granules((0,)) == {0: {0, 1}, 1: {0, 1, 2}, 2: {1, 2}, 3: {2, 3}}


@both_engines
@pytest.mark.parametrize("neighbor_count", [0, 3])
def test_neighbors_must_be_below_the_row_count_after_dropping(engine, neighbor_count):
    table = make_table("ynyn", a=[0.1, 0.2, 0.3, None])
    options = {"granulation": "knn", "neighbors": neighbor_count, "missing": "drop"}
    with pytest.raises(nrsref.InputError) as error:
        nrsref.select(table, "nrs", engine=engine, **options)
    assert error.value.parameter == "neighbors"


@pytest.mark.parametrize("method", ["fnsije", "fuzzy-rough", "joint-entropy", "mrmr", "nsuncmi"])
def test_measures_that_do_not_suit_nearest_granules_are_refused(method):
    with pytest.raises(nrsref.InputError) as error:
        nrsref.select(nrsref.load("iris"), method, granulation="knn")
    assert error.value.parameter == "granulation"


def compute_hamming_degrees(table, x, subset):
    """Return 1 / (1 + the features on which y differs from x), for those y that differ on < 3."""
    columns = [table.get_column(feature) for feature in subset]
    counts = [sum(column[x] != column[y] for column in columns) for y in range(table.n_samples)]
    return {y: Fraction(1, 1 + count) for y, count in enumerate(counts) if count < 3}


class HammingSystem(FuzzyGranuleSystem):
    def fuzzy_granule(self, x, subset):
        return compute_hamming_degrees(self.table, x, self.to_indices(subset))


class FastHammingSystem(DenseNeighborhoodSystem):
    def compute_memberships(self, rows, subset):
        granules = [compute_hamming_degrees(self.table, x, subset) for x in rows]
        return np.array(
            [[N.get(y, 0) for y in range(self.table.n_samples)] for N in granules], float
        )

    def compute_exact_memberships(self, x, subset):
        return compute_hamming_degrees(self.table, x, subset)


HAMMING = Granulation(
    name="hamming",
    description="similar rows",
    reference=HammingSystem,
    fast=FastHammingSystem,
    options=(),
    has_memberships=True,
)


@pytest.mark.parametrize("granulation", [FUZZY_SIMILARITY, FUZZY_NEIGHBORHOOD, HAMMING])
@scale_examples(30)
@given(tables(max_rows=8, max_features=3), st.sampled_from(FUZZY_METHODS), value_options, configs)
def test_fuzzy_measures_agree_on_any_fuzzy_granulation(granulation, table, name, options, config):
    method = replace(nrsref.METHODS[name], granulation=granulation)
    if "radius" in granulation.options:
        options["radius"] = 0.5
    assert_engines_agree(table, method, config, **options)


def test_a_gap_of_exactly_sigma_is_outside_the_support():
    table = make_table("yny", a=[0.1, 0.2, 0.3])
    assert prepare(table, "fuzzy-rough").fast_system.granules((0,)) == {0: {0}, 1: {1}, 2: {2}}
