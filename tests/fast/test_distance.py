"""The error bounds of the integer and float tiers hold against exact fractions."""

from fractions import Fraction
from itertools import product
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nrsref
from helpers import scale_examples
from nrsref.decimals import to_fraction
from nrsref.fast import VectorizedNeighborhoodSystem
from nrsref.fast.config import EngineConfig
from nrsref.fast.distance import minkowski
from nrsref.fast.distance.units import choose_units
from nrsref.oracle import assert_agrees, compute_answer
from nrsref.parameters import Parameters
from nrsref.reference import NeighborhoodSystem
from nrsref.strategies import cases

METRICS = ["euclidean", "manhattan", "chebyshev", 3]
SAMPLE_COUNT = 24

# Each maps uniform random numbers to a column. The float tier is least accurate just below the
# offset at which a feature counts as ill-conditioned.
COLUMN_GENERATORS = {
    "long-decimals": lambda uniform: uniform,
    "short-decimals": lambda uniform: uniform.round(2),
    "sevenths": lambda uniform: (uniform * 10).round() / 7,
    "largest-well-conditioned-offset": lambda uniform: 900 + uniform,
    "ill-conditioned-offset": lambda uniform: 1e9 + uniform,
    "ill-conditioned-short-decimals": lambda uniform: (1e9 + uniform).round(3),
    "unequal-ranges": lambda uniform: uniform * [1e-3, 1, 1e3],
    "tiny-range": lambda uniform: uniform * 1e-300,
    "huge-range": lambda uniform: (uniform - 0.5) * 1e300,
}
column_kinds = pytest.mark.parametrize("column_kind", COLUMN_GENERATORS)
scales = pytest.mark.parametrize("scale", ["minmax", "none"])


def make_systems(column_kind, **options):
    values = COLUMN_GENERATORS[column_kind](np.random.default_rng(0).random((SAMPLE_COUNT, 3)))
    table = nrsref.DecisionTable.from_arrays(values, np.arange(SAMPLE_COUNT) % 2)
    system = VectorizedNeighborhoodSystem(table, Parameters(**options))
    return system, NeighborhoodSystem(table, **options)


def list_all_pairs(sample_count):
    return np.divmod(np.arange(sample_count**2), sample_count)


def compute_exact_differences(reference, x, y, feature):
    return [reference.gap(*pair, feature) for pair in zip(x.tolist(), y.tolist(), strict=True)]


def compute_max_error(actual, expected):
    """Return the largest absolute error, without rounding."""
    pairs = zip(actual.tolist(), expected, strict=True)
    return max(abs(Fraction(actual_value) - value) for actual_value, value in pairs)


@column_kinds
@scales
@pytest.mark.parametrize("radius", [0.15, 1e-4], ids=["int16", "int32"])
def test_differences_are_within_the_bounds_of_both_tiers(column_kind, scale, radius):
    system, reference = make_systems(column_kind, radius=radius, scale=scale)
    quantized = system.predicate.quantized
    gap_limit = choose_units(system.statistics, quantized.radius, 2).gap_limit
    x, y = list_all_pairs(SAMPLE_COUNT)
    for feature in system.features:
        exact_differences = compute_exact_differences(reference, x, y, feature)
        expected = [difference * quantized.scale_factor for difference in exact_differences]
        float_differences = quantized.compute_float_differences(x, y, np.array([feature]))
        int_values = quantized.int_values[:, feature]
        int_differences = quantized.compute_differences(int_values[x], int_values[y], False)
        assert int_differences.max() <= quantized.max_difference
        if gap_limit and feature in gap_limit.features:
            max_gap = gap_limit.max_gap * quantized.scale_factor
            expected = [min(difference, max_gap) for difference in expected]
            float_differences = np.minimum(float_differences, float(max_gap))
            int_differences = np.minimum(int_differences, float(max_gap))

        is_on_grid = quantized.is_on_grid[feature]
        is_exact = is_on_grid and system.statistics.exact_denominators[feature] > 0
        float_error = quantized.bound_float_error(np.array([feature]))
        assert float_error <= quantized.float_error * (1 + 2.0**-52)
        float_bound = 0 if is_exact else Fraction(float_error)
        int_bound = float_bound if is_on_grid else 1 + float_bound
        assert compute_max_error(float_differences, expected) <= float_bound
        assert compute_max_error(int_differences, expected) <= int_bound


def test_short_decimals_are_on_the_grid():
    system, _ = make_systems("short-decimals", scale="none")
    assert system.predicate.quantized.is_on_grid.all()


@column_kinds
def test_normalized_columns_are_within_their_bound(column_kind):
    system, reference = make_systems(column_kind)
    columns = system.statistics.normalize_columns(np.array(system.features))
    for feature, column in zip(system.features, columns, strict=True):
        assert compute_max_error(column, reference.values(feature)) <= 2.0**-47


@scale_examples(50)
@given(case=cases(("nrs",)))
def test_the_exact_tier_equals_the_reference(case):
    table, _, options = case
    parameters = nrsref.METHODS["nrs"].make_parameters(**options)
    reference = NeighborhoodSystem(table, **vars(parameters))
    system = VectorizedNeighborhoodSystem(table, parameters)
    x, y = list_all_pairs(system.table.n_samples)
    for feature in range(table.n_features):
        numerators, (denominator,) = system.statistics.rational_columns.compute_differences(
            x, y, np.array([feature])
        )
        actual = [Fraction(numerator, int(denominator)) for numerator in numerators.tolist()]
        assert actual == compute_exact_differences(reference, x, y, feature)


@pytest.mark.parametrize("metric", [*METRICS, 25])
@pytest.mark.parametrize("column_kind", ["long-decimals", "short-decimals", "sevenths"])
def test_thresholds_enclose_the_radius(column_kind, metric):
    """Each radius is the distance of some pair, which puts that pair in the ambiguous zone."""
    _, reference = make_systems(column_kind, metric=metric)
    x, y = list_all_pairs(SAMPLE_COUNT)
    pairs = list(zip(x.tolist(), y.tolist(), strict=True))
    distances = np.array([reference.powered_distance(*pair, (0, 1, 2)) for pair in pairs])
    ambiguous_count = 0
    for sample in range(1, SAMPLE_COUNT):
        radius = reference.distance(0, sample, (0, 1, 2))
        system, _ = make_systems(column_kind, metric=metric, radius=radius)
        is_neighbor = distances <= to_fraction(radius) ** (reference.power or 1)

        predicate = system.predicate
        partial_distances = predicate.compute_partial_distances((0, 1), x, y)
        lower, upper = predicate.compute_thresholds(partial_distances, y, is_exact=False)
        values = predicate.quantized.int_values[:, 2]
        differences = np.abs(values[x] - values[y])
        assert predicate.is_candidate_pair(partial_distances)[is_neighbor].all()
        assert is_neighbor[differences <= lower].all()
        assert not is_neighbor[differences > upper].any()
        ambiguous_count += np.count_nonzero((lower < differences) & (differences <= upper))
    assert 0 < ambiguous_count < len(pairs)


def test_the_gram_matrix_is_within_its_bound_at_the_largest_size():
    columns = np.random.default_rng(0).uniform(31_000, 32_000, (minkowski._MAX_GRAM_FEATURES, 6))
    left, right = minkowski._make_gram_factors(columns)
    expected = [
        sum((Fraction(column[x]) - Fraction(column[y])) ** 2 for column in columns.tolist())
        for x, y in product(range(6), repeat=2)
    ]
    assert 0 < compute_max_error((left @ right.T).ravel(), expected) <= minkowski._GRAM_ERROR


def test_the_gram_matrix_with_missing_values_is_within_its_bound_at_the_largest_size():
    rng = np.random.default_rng(0)
    columns = rng.uniform(31_000, 32_000, (minkowski._MAX_GRAM_FEATURES // 3, 6))
    columns[rng.random(columns.shape) < 0.1] = -1
    left, right = minkowski._make_gram_factors(columns)
    expected = [
        sum((Fraction(u) - Fraction(v)) ** 2 for u, v in columns[:, [x, y]] if min(u, v) >= 0)
        for x, y in product(range(6), repeat=2)
    ]
    assert 0 < compute_max_error((left @ right.T).ravel(), expected) <= minkowski._GRAM_ERROR


def test_float32_roots_of_small_integers_round_down_correctly():
    roots = np.arange(1, int(minkowski._MAX_FLOAT32_RADICAND**0.5) + 1)
    for radicands, expected in [(roots**2, roots), (roots**2 - 1, roots - 1)]:
        shifted_roots = np.sqrt(radicands.astype(np.float32)) + np.float32(1)
        assert np.array_equal(shifted_roots.astype(int) - 1, expected)


@pytest.mark.parametrize("power", [3, 4, 10, 50])
def test_logarithmic_roots_are_within_their_bound(power):
    system, _ = make_systems("long-decimals", metric=power)
    predicate = system.predicate
    assert predicate._can_use_float32(is_exact=False)
    remainders = 2 ** np.random.default_rng(0).uniform(-74, 53, 100_000)
    actual = predicate._compute_roots(remainders.astype(np.float32), is_exact=False)
    expected = predicate._compute_roots(remainders, is_exact=False)
    assert 0 < np.abs(actual / expected - 1).max() <= minkowski._LOGARITHMIC_ROOT_ERROR / 2


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("divisor", [7, 255, 3e-30])
def test_long_decimals_within_rounding_error_of_the_radius(metric, divisor):
    integers = np.random.default_rng(0).integers(0, 11, (80, 3))
    integers[:2] = [[0], [10]]
    labels = np.arange(80) % 2
    parameters = Parameters(0.6, metric)
    table = nrsref.DecisionTable.from_arrays(integers / divisor, labels)
    expected = NeighborhoodSystem(table, **vars(parameters)).granules((0, 1, 2))
    assert VectorizedNeighborhoodSystem(table, parameters).granules((0, 1, 2)) == expected

    integer_table = nrsref.DecisionTable.from_arrays(integers, labels)
    integer_granules = VectorizedNeighborhoodSystem(integer_table, parameters).granules((0, 1, 2))
    assert expected != integer_granules, "the last digits must matter"


def assert_counts_equal_reference(system, subset):
    reference = NeighborhoodSystem(system.table, **vars(system.parameters))
    granules = reference.granules(subset)
    expected = [[len(granules[x] & members) for members in reference.classes] for x in granules]
    assert system.granules(subset) == granules
    assert system.count_classes(subset).tolist() == expected


@scale_examples(40)
@given(
    seed=st.integers(0, 2**32),
    power=st.sampled_from([25, 50]),
    radius=st.sampled_from([0.5, 1.0]),
    missing=st.sampled_from(["value", "match"]),
    subset=st.lists(st.integers(0, 4), min_size=1, unique=True).map(tuple),
)
def test_saturated_terms_agree_with_the_reference(seed, power, radius, missing, subset):
    """Differences equal the radius on and off the grid, next to terms that rounding absorbs."""
    column_values = [
        [0, 1, 2],
        [0, 1, 5, 10],
        [0, 5, 10, np.nan],
        [0, 1e-18, 0.1234567891, 0.5, 1],
        [0, 0.49999999999999994, 0.9999999999999999, 1, np.nan],
    ]
    rng = np.random.default_rng(seed)
    values = np.column_stack([rng.permutation(np.resize(column, 16)) for column in column_values])
    table = nrsref.DecisionTable.from_arrays(values, np.arange(16) % 2, nominal=[0])
    system = VectorizedNeighborhoodSystem(table, Parameters(radius, power, missing=missing))
    assert system.predicate._saturates_terms
    assert_counts_equal_reference(system, subset)


def test_a_saturated_term_plus_a_tiny_term_is_not_a_candidate_pair():
    values = [[0, 0], [1, 0], [1, 0.001], [0, 1]]
    table = nrsref.DecisionTable.from_arrays(values, [0, 1, 0, 1], nominal=[0])
    predicate = VectorizedNeighborhoodSystem(table, Parameters(1, 50)).predicate
    distances = predicate.compute_partial_distances((0, 1), np.array([0, 0]), np.array([1, 2]))
    assert predicate.is_candidate_pair(distances).tolist() == [True, False]


@scale_examples(25)
@given(
    seed=st.integers(0, 2**32),
    factors=st.lists(st.sampled_from([1 / 7, 0.05, 0.1, 1 / 255, 1]), min_size=3, max_size=3),
    power=st.sampled_from([1, 2, 3]),
    is_float_tier_useful=st.booleans(),
)
def test_prescaled_integers_agree_with_the_reference(seed, factors, power, is_float_tier_useful):
    """Many pairs have equal differences near the radius, which the exact tier deduplicates."""
    integers = np.random.default_rng(seed).choice([0, 1, 2, 3, 4, 6], (24, 3))
    integers[:2] = [[0], [10]]
    table = nrsref.DecisionTable.from_arrays(integers * factors, np.arange(24) % 2)
    system = VectorizedNeighborhoodSystem(table, Parameters(0.3, power))
    with mock.patch.object(
        system.predicate, "_is_float_tier_useful", return_value=is_float_tier_useful
    ):
        assert_counts_equal_reference(system, (0, 1, 2))


@pytest.mark.parametrize(("radius", "expected"), [(0.5, False), (0.6, True)])
def test_the_float_tier_is_skipped_only_if_it_decides_no_sampled_pair(radius, expected):
    table = nrsref.DecisionTable.from_arrays([[0], [1 / 7], [2 / 7]], [0, 1, 0])
    predicate = VectorizedNeighborhoodSystem(table, Parameters(radius, 3)).predicate
    zeros = np.zeros(EngineConfig().float_probe_stride ** 2, dtype=np.intp)
    assert predicate._is_float_tier_useful(zeros, zeros + 1, (), zeros) is expected


@scale_examples(40)
@given(
    seed=st.integers(0, 2**32),
    metric=st.sampled_from(METRICS),
    radius=st.sampled_from([0.3, 0.5, 1.0]),
    width=st.sampled_from([1e7, 1e9, 1e13]),
    missing=st.sampled_from(["value", "match"]),
    method=st.sampled_from(["nrs", "hangi", "bonje", "fnsije"]),
)
def test_shortened_gaps_agree_with_the_reference(seed, metric, radius, width, missing, method):
    """The first two features have distant clusters, within which many pairs are on the radius."""
    rng = np.random.default_rng(seed)
    values = rng.integers(0, 8, (20, 5)) / 10
    values[:, :2] += width * (rng.permutation(40).reshape(20, 2) % 3)
    values[:2, :2] = [[0], [3 * width]]
    values[:, 2] = rng.integers(0, 2, 20)
    values[:, 3] = rng.random(20)
    values[2 + rng.integers(0, 18, 2), [1, 4]] = np.nan
    table = nrsref.DecisionTable.from_arrays(values, np.arange(20) % 2, nominal=[2])
    options = {"radius": radius, "scale": "none", "missing": missing}
    system = VectorizedNeighborhoodSystem(table, Parameters(metric=metric, **options))
    units = choose_units(system.statistics, to_fraction(radius), system.parameters.power)
    assert units.gap_limit.features.tolist() == [0, 1]
    for subset in [(0,), (1,), (0, 4), (2, 1), (3, 4, 0, 1)]:
        assert_counts_equal_reference(system, subset)
    if method != "fnsije":
        assert_agrees(compute_answer, table, method, metric=metric, **options)
    elif radius < 1:
        assert_agrees(compute_answer, table, method, **options)


@given(seed=st.integers(0, 2**32))
def test_ranks_order_values_that_differ_only_in_their_last_bits(seed):
    choices = [0.0, -0.0, 5e-324, -1.0, 1.0, *(1 + np.arange(1, 4) * 2.0**-52), 1.7e308, np.nan]
    values = np.random.default_rng(seed).choice(choices, (12, 6))
    table = nrsref.DecisionTable.from_arrays(values, np.arange(12) % 2)
    ranks = VectorizedNeighborhoodSystem(table, Parameters(0)).statistics.compute_ranks().values
    for column, actual in zip(table.values.T, ranks.T, strict=True):
        is_present = ~np.isnan(column)
        _, expected = np.unique(column[is_present], return_inverse=True)
        assert actual[is_present].tolist() == expected.tolist()


@scale_examples(40)
@given(
    seed=st.integers(0, 2**32),
    metric=st.sampled_from(METRICS),
    radius=st.sampled_from([0.5, 1.0, 1.5, 2.0]),
    missing=st.sampled_from(["value", "match"]),
    nominal_count=st.integers(0, 4),
)
def test_sentinel_differences_agree_with_the_reference(
    seed, metric, radius, missing, nominal_count
):
    rng = np.random.default_rng(seed)
    values = rng.choice([0, 1, 2, 3, 4, np.nan], (20, 4))
    values[:5] = np.arange(5)[:, None]
    table = nrsref.DecisionTable.from_arrays(
        values, np.arange(20) % 2, nominal=range(nominal_count)
    )
    system = VectorizedNeighborhoodSystem(table, Parameters(radius, metric, missing=missing))
    for subset in [(0,), (3, 0), (0, 1, 2, 3)]:
        assert_counts_equal_reference(system, subset)
