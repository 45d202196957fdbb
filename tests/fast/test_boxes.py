"""Boxes and their bit sets give the granules, intersections and searches of the reference."""

from contextlib import contextmanager
from fractions import Fraction
from unittest import mock

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import nrsref
from helpers import scale_examples
from nrsref.fast import FuzzyScorer, threads
from nrsref.fast.config import EngineConfig
from nrsref.fast.counting import boxes, costs
from nrsref.fast.distance.boxes import find_open_boxes, rank_table
from nrsref.fast.fuzzy_neighborhood import VectorizedFuzzyNeighborhoodSystem
from nrsref.oracle import assert_agrees, compute_answer
from nrsref.progress import ignore_progress
from nrsref.reference import NeighborhoodSystem, fnsije
from nrsref.strategies import cases

FUZZY_METHODS = ("fnsije", "fnrs", "fnrs-vp", "fuzzy-conditional-entropy")
DEFAULT_CONFIG = EngineConfig()

# A tiny max_count_array_size turns off the cache of bit sets, and scores one candidate at a time.
configs = st.builds(
    EngineConfig,
    block_size=st.sampled_from([DEFAULT_CONFIG.block_size, 24]),
    chunk_size=st.sampled_from([DEFAULT_CONFIG.chunk_size, 100, 7]),
    leaf_size=st.sampled_from([DEFAULT_CONFIG.leaf_size, 2]),
    max_count_array_size=st.sampled_from([DEFAULT_CONFIG.max_count_array_size, 1]),
)


@contextmanager
def use_drawn_strategy(data):
    """Draw the block sizes, the word size, threads, and which rounds count classes by boxes."""
    max_subset_size = data.draw(st.sampled_from([100, 100, 0, -1]))
    with (
        mock.patch.object(VectorizedFuzzyNeighborhoodSystem, "config", data.draw(configs)),
        mock.patch.object(
            VectorizedFuzzyNeighborhoodSystem,
            "is_box_counter_cheaper",
            lambda _, request, __: len(request.subset) <= max_subset_size,
        ),
        mock.patch.object(boxes, "_WORD_DTYPES", [data.draw(st.sampled_from(boxes._WORD_DTYPES))]),
        mock.patch.object(costs, "MIN_PARALLEL_NS", data.draw(st.sampled_from([1e8] * 7 + [0]))),
        threads(2),
    ):
        yield


def make_systems(table, **options):
    parameters = nrsref.METHODS["fnsije"].make_parameters(**options)
    reference = NeighborhoodSystem(table, **vars(parameters))
    return reference, VectorizedFuzzyNeighborhoodSystem(table, parameters)


def count_expected_intersections(reference, subset):
    granules = fnsije.fuzzy_granules(reference, subset)
    decision = fnsije.fuzzy_decision(reference)
    return [[fnsije.intersection_size(granules[x], FD) for FD in decision] for x in granules]


def list_box_members(ranked_table, feature, window):
    ranks = ranked_table.ranks[feature]
    is_last = ranks == ranked_table.rank_counts[feature] - 1
    is_member = (window[0] <= ranks) & (ranks < window[1])
    return np.flatnonzero(is_member | (is_last & ranked_table.has_wildcard[feature])).tolist()


@scale_examples(100)
@given(case=cases(FUZZY_METHODS, vector_set=2), data=st.data())
def test_searches_agree(case, data):
    table, method, options = case
    with use_drawn_strategy(data):
        assert_agrees(compute_answer, table, method, **options)


@scale_examples(100)
@given(case=cases(("fnsije",)), data=st.data())
def test_class_counts_and_intersections_agree(case, data):
    table, _, options = case
    with use_drawn_strategy(data):
        reference, system = make_systems(table, **options)
        assume(reference.features)
        subset = tuple(data.draw(st.lists(st.sampled_from(reference.features), unique=True)))
        supports = fnsije.support(fnsije.fuzzy_granules(reference, subset)).values()
        expected_counts = [[len(N & D) for D in reference.classes] for N in supports]
        assert system.count_classes(subset).tolist() == expected_counts
        intersections = FuzzyScorer(system).count_intersections(subset)
        assert intersections.tolist() == count_expected_intersections(reference, subset)


@scale_examples(50)
@given(case=cases(("fnsije",)), radius_error=st.sampled_from([2.0**-52, 1.0]), data=st.data())
def test_open_boxes_exclude_a_sample_on_the_radius(case, radius_error, data):
    """With a `radius_error` of 1, the exact tier finds every window by bisection."""
    table, _, options = case
    reference, system = make_systems(table, **options)
    assume(reference.features and reference.radius)
    feature = data.draw(st.sampled_from(reference.features))
    samples = sorted(reference.universe)
    gaps = [[reference.gap(x, y, feature) for x in samples] for y in samples]
    radii = [
        data.draw(st.sampled_from([gap for gap in (*row, reference.radius) if gap])) for row in gaps
    ]
    radii = [min(Fraction(radius), reference.radius) for radius in radii]
    open_boxes = find_open_boxes(
        system.predicate.quantized,
        np.array(samples),
        np.array(radii, dtype=float),
        radius_error,
        radii.__getitem__,
    )
    ranked_table = rank_table(system.predicate)
    for y in samples:
        expected = [x for x in samples if gaps[y][x] < radii[y]]
        assert list_box_members(ranked_table, feature, open_boxes[:, feature, y]) == expected


@pytest.mark.parametrize(
    ("noise", "radius", "extends_class_counts"),
    [(0.03, 0.2, True), (0.6, 0.2, False), (0.6, 0.7, True), (1.0, 0.6, False)],
)
def test_full_words_agree_with_and_without_the_class_counts(noise, radius, extends_class_counts):
    rng = np.random.default_rng(0)
    values = rng.integers(0, 11, (270, 2))
    labels = np.where(rng.random(270) < noise, rng.integers(0, 3, 270), values[:, 0] > 8)
    reference, system = make_systems(
        nrsref.DecisionTable.from_arrays(values, labels), radius=radius
    )
    scorer = FuzzyScorer(system)
    expected = count_expected_intersections(reference, (1,))
    assert scorer.count_intersections((1,)).tolist() == expected
    assert scorer._get_counter(ignore_progress)._extends_class_counts == extends_class_counts


def test_a_search_counts_under_all_features_once():
    count_boxes = boxes.BoxCounter.count_candidates
    with (
        mock.patch.object(VectorizedFuzzyNeighborhoodSystem, "is_box_counter_cheaper"),
        mock.patch.object(
            boxes.BoxCounter, "count_candidates", autospec=True, side_effect=count_boxes
        ) as spy,
    ):
        # At this radius every granule is pure, so there are no other boxes than the supports.
        nrsref.select(nrsref.load("wine"), "fnsije", radius=0.1, max_features=2)
    assert [len(call.args[1]) for call in spy.call_args_list].count(12) == 1
