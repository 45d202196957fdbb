"""A granulation that is neither symmetric nor monotone gives the same results on both engines."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given

import nrsref
from helpers import make_xor_table, scale_examples
from nrsref.errors import ErrorKind, InputError
from nrsref.fast import DenseNeighborhoodSystem, FuzzyScorer
from nrsref.fast.config import EngineConfig
from nrsref.methods import FUZZY_NEIGHBORHOOD
from nrsref.methods.granulations import Granulation
from nrsref.parameters import Parameters
from nrsref.reference import NeighborhoodSystem
from nrsref.strategies import cases

NEIGHBOR_COUNT = 4
CRISP_METHODS = [
    name for name, method in nrsref.METHODS.items() if not method.granulation.has_memberships
]


class ReferenceNearestSystem(NeighborhoodSystem):
    """The granule holds x and its nearest samples by Manhattan distance, with ties by index."""

    def granule(self, x, subset):
        def get_sort_key(y):
            return sum(self.gap(x, y, feature) for feature in self.to_indices(subset)), y

        return frozenset([x, *sorted(self.universe, key=get_sort_key)[:NEIGHBOR_COUNT]])


class DenseNearestSystem(DenseNeighborhoodSystem):
    config = EngineConfig(chunk_size=50)

    def compute_memberships(self, rows, subset):
        distances = np.zeros((len(rows), self.table.n_samples), dtype=object)
        for feature in subset:
            numerators, denominator = self.compute_exact_differences(rows, feature)
            distances += numerators.astype(object) * Fraction(1, denominator)
        nearest = np.argsort(distances, axis=1, kind="stable")[:, :NEIGHBOR_COUNT]
        adjacency = np.zeros(distances.shape, dtype=bool)
        np.put_along_axis(adjacency, np.column_stack([rows, nearest]), True, axis=1)
        return adjacency


class DenseFuzzySystem(DenseNeighborhoodSystem):
    """fnsije's fuzzy neighborhood, if the metric is Chebyshev."""

    def compute_memberships(self, rows, subset):
        distances = np.zeros((len(rows), self.table.n_samples))
        for feature in subset:
            distances = np.maximum(distances, self.compute_differences(rows, feature))
        return (1 - distances) * self.compute_ball_adjacency(rows, subset)


NEAREST = Granulation(
    name="nearest",
    description="x and its nearest samples",
    reference=ReferenceNearestSystem,
    fast=DenseNearestSystem,
)


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(1)
    labels = np.arange(18) % 3
    return nrsref.DecisionTable.from_arrays(
        rng.integers(0, 7, (18, 4)) + 3 * labels[:, None], labels
    )


def test_granules_and_counts_equal_the_reference(table):
    reference = ReferenceNearestSystem(table)
    system = DenseNearestSystem(table, Parameters())
    for subset in [(), (2,), (3, 0), (0, 1, 2, 3)]:
        granules = reference.granules(subset)
        assert system.granules(subset) == granules
        assert system.granule(5, subset).tolist() == sorted(granules[5])
        assert system.count_classes(subset).tolist() == [
            [len(granules[x] & members) for members in reference.classes] for x in sorted(granules)
        ]

    granules = reference.granules((0,))
    assert any(x not in granules[y] for x in granules for y in granules[x]), "must be asymmetric"
    assert any(not reference.granule(x, (0, 1)) <= granules[x] for x in granules), "must not shrink"


@pytest.mark.parametrize("name", CRISP_METHODS)
def test_select_agrees_on_both_engines(table, name):
    method = replace(nrsref.METHODS[name], name="nearest", granulation=NEAREST)
    options = {"prune": True} if method.measure.scores_subsets else {"max_features": 4}
    if name == "joint-entropy":
        # The empty subset's mixed granules already reach the target, so no step would be scored.
        method = replace(method, measure=replace(method.measure, empty_score="none"))
    expected = nrsref.select(table, method, engine="reference", **options)
    actual = nrsref.select(table, method, engine="fast", **options)
    assert expected.steps
    assert (actual.selected, actual.stop) == (expected.selected, expected.stop)
    for actual_step, expected_step in zip(actual.steps, expected.steps, strict=True):
        expected_scores = [float(score) for score in expected_step.scores]
        assert list(actual_step.scores) == pytest.approx(expected_scores, abs=1e-12)


@scale_examples(50)
@given(case=cases(("nrs",)))
def test_differences_equal_the_reference_gaps(case):
    table, _, options = case
    parameters = nrsref.METHODS["nrs"].make_parameters(**options)
    reference = NeighborhoodSystem(table, **vars(parameters))
    system = DenseNearestSystem(table, parameters)
    samples = np.arange(system.table.n_samples)
    for feature in range(table.n_features):
        numerators, denominator = system.compute_exact_differences(samples, feature)
        differences = system.compute_differences(samples, feature)
        magnitudes = np.nan_to_num(np.abs(system.table.values[:, feature])).tolist()
        for x, y in np.ndindex(differences.shape):
            expected = reference.gap(x, y, feature)
            assert Fraction(int(numerators[x, y]), denominator) == expected
            bound = Fraction(2.0**-45)
            if parameters.scale == "none":
                bound = Fraction(max(magnitudes[x], magnitudes[y], 2.0**-1022)) / 2**51
            if np.isfinite(differences[x, y]):
                assert abs(Fraction(differences[x, y]) - expected) <= bound
            else:
                assert expected > 1e308


def test_membership_sums_equal_the_reference(table):
    reference = NeighborhoodSystem(table, radius=0.5, metric="chebyshev")
    sums = DenseFuzzySystem(table, reference.parameters).sum_memberships((2, 0))
    for x in reference.universe:
        neighbors = reference.neighbors(x, (0, 2))
        expected = [
            float(sum(1 - distance for y, distance in neighbors.items() if y in members))
            for members in reference.classes
        ]
        assert sums[x].tolist() == pytest.approx(expected, abs=1e-12)


def test_blocks_are_bounded_and_subsets_are_sorted():
    calls = []

    class RecordingSystem(DenseNeighborhoodSystem):
        def compute_memberships(self, rows, subset):
            calls.append((len(rows), subset))
            return np.ones((len(rows), self.table.n_samples), dtype=bool)

    values = np.random.default_rng(0).random((1000, 2))
    table = nrsref.DecisionTable.from_arrays(values, np.arange(1000) % 2)
    fractions = []
    counts = RecordingSystem(table, Parameters()).count_classes((1, 0), fractions.append)
    assert (counts == 500).all()
    assert max(row_count for row_count, _ in calls) * 1000 <= RecordingSystem.config.chunk_size
    assert {subset for _, subset in calls} == {(0, 1)}
    assert fractions == sorted(fractions) and fractions[-1] == 1


@pytest.mark.parametrize(
    ("memberships", "message"),
    [(np.ones((8, 7)), r"shape \(8, 8\), not \(8, 7\)"), (1 - np.eye(8), "its own granule")],
    ids=["wrong-shape", "not-reflexive"],
)
def test_invalid_memberships_are_rejected(memberships, message):
    class InvalidSystem(DenseNeighborhoodSystem):
        def compute_memberships(self, rows, subset):
            return memberships

    with pytest.raises(InputError, match=message) as error:
        InvalidSystem(make_xor_table(), Parameters()).count_classes((0,))
    assert error.value.kind is ErrorKind.USER_CODE


def test_the_fuzzy_scorer_counts_the_same_intersections_on_dense_memberships(table):
    parameters = Parameters(radius=0.4, metric="chebyshev")
    expected = FuzzyScorer(FUZZY_NEIGHBORHOOD.fast(table, parameters))
    actual = FuzzyScorer(DenseFuzzySystem(table, parameters))
    assert np.array_equal(actual.count_intersections((0, 1)), expected.count_intersections((0, 1)))
