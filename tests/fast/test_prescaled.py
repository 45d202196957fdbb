"""Integer columns that were scaled before saving give the granules of the reference engine."""

from fractions import Fraction
from itertools import combinations
from unittest import mock

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import nrsref
from helpers import scale_examples
from nrsref.fast import VectorizedNeighborhoodSystem
from nrsref.fast.counting import costs, planner
from nrsref.fast.distance.corrected import CorrectedGridPredicate
from nrsref.fast.distance.grids import is_near_grid_distance
from nrsref.oracle import assert_agrees, compute_answer
from nrsref.parameters import Parameters
from nrsref.reference import NeighborhoodSystem

SAMPLE_COUNT = 30
ALL_FEATURES = (0, 1, 2, 3)


def apply_min_max_scaler(integers):
    """Repeat the arithmetic of scikit-learn's `MinMaxScaler`."""
    scale = 1 / np.ptp(integers, axis=0)
    return integers * scale + (0 - integers.min(axis=0) * scale)


def divide_by_range(integers):
    return (integers - integers.min(axis=0)) / np.ptp(integers, axis=0)


def round_to_15_digits(values):
    return np.vectorize(lambda value: float(f"{value:.15g}"))(values)


SCALERS = {
    "sevenths": lambda integers: integers / 7,
    "min-max-scaler": apply_min_max_scaler,
    "range": divide_by_range,
    "15-digits": lambda integers: round_to_15_digits(divide_by_range(integers)),
    "symmetric": lambda integers: 2 * divide_by_range(integers) - 1,
    "z-scores": lambda integers: (integers - integers.mean(axis=0)) / integers.std(axis=0),
}


def generate_integers(seed, ranges, minima=0):
    """Return columns that span `ranges`, with most values close enough for many ties."""
    rng = np.random.default_rng(seed)
    integers = (rng.integers(0, 4, (SAMPLE_COUNT, 4)) + rng.integers(0, 20, 4)) % ranges
    integers[0] = 0
    integers[1] = ranges
    return integers + minima


def make_table(values, **options):
    return nrsref.DecisionTable.from_arrays(values, np.arange(len(values)) % 3, **options)


def assert_granules_equal_reference(system):
    reference = NeighborhoodSystem(system.table, **vars(system.parameters))
    for subset in [(0,), (3,), (1, 2), (0, 1, 2), ALL_FEATURES]:
        granules = reference.granules(subset)
        expected = [[len(granules[x] & members) for members in reference.classes] for x in granules]
        assert system.granules(subset) == granules
        assert system.count_classes(subset).tolist() == expected


@st.composite
def prescaled_cases(draw):
    """Draw a table and its options. Some columns have missing values, categories or reals."""
    seed = draw(st.integers(0, 2**32))
    ranges = draw(st.sampled_from([10, 15, 20, [20, 10, 5, 15], [15, 6, 1, 12], [20, 7, 255, 20]]))
    minima = draw(st.sampled_from([0, 1, [0, 3, 4, 8]]))
    values = SCALERS[draw(st.sampled_from(list(SCALERS)))](generate_integers(seed, ranges, minima))
    rng = np.random.default_rng(seed)
    variant = draw(st.sampled_from(["plain", "plain", "missing", "nominal", "real", "perturbed"]))
    if variant == "missing":
        values[2:][rng.random(values[2:].shape) < 0.1] = np.nan
    elif variant == "nominal":
        values[:, 1] = rng.integers(0, 2, SAMPLE_COUNT)
    elif variant == "real":
        values[:, 2] = rng.choice(rng.random(5) ** 4, SAMPLE_COUNT)
    elif variant == "perturbed":
        values[2::3, 0] = np.nextafter(values[2::3, 0], 1)
    options = {
        "radius": draw(st.sampled_from([0.15, 0.2, 0.25, 0.3, 0.1 + 0.2, 1 / 3, 0.4, 1.0])),
        "metric": draw(st.sampled_from(["euclidean", "euclidean", "manhattan", "chebyshev", 3])),
        "scale": draw(st.sampled_from(["minmax", "minmax", "none"])),
        "missing": draw(st.sampled_from(["value", "match"])),
    }
    return make_table(values, nominal=[1] if variant == "nominal" else []), options


@scale_examples(60)
@given(case=prescaled_cases())
def test_granules_agree(case):
    table, options = case
    assert_granules_equal_reference(VectorizedNeighborhoodSystem(table, Parameters(**options)))


@pytest.fixture(params=planner.KernelName)
def preferred_kernel(request):
    """Use a kernel wherever it applies."""
    select_cheapest = planner.select_plan

    def select_plan(plans):
        return plans.get(request.param) or select_cheapest(plans)

    with (
        mock.patch.object(planner, "select_plan", select_plan),
        mock.patch.object(costs, "MIN_HISTOGRAM_ROUND_NS", 0),
    ):
        yield


@given(case=prescaled_cases(), method=st.sampled_from(["nrs", "hangi", "bonje"]))
def test_searches_agree(preferred_kernel, case, method):
    table, options = case
    assert_agrees(compute_answer, table, method, **options)


@given(case=prescaled_cases(), method=st.sampled_from(["fnsije", "nsuncmi"]))
def test_chebyshev_searches_agree(case, method):
    table, options = case
    assume(options["radius"] < 1)
    del options["metric"]
    assert_agrees(compute_answer, table, method, **options)


@pytest.mark.parametrize(
    ("scaler", "ranges", "minima", "metric", "is_exact"),
    [
        ("sevenths", 20, 0, "euclidean", True),
        ("sevenths", 20, 0, "manhattan", True),
        ("min-max-scaler", 20, 0, "euclidean", True),
        ("min-max-scaler", 20, [0, 3, 4, 8], "euclidean", False),
        ("range", 15, 0, "euclidean", True),
        ("range", [20, 10, 5, 15], 0, "manhattan", True),
        ("15-digits", 15, 0, "euclidean", True),
    ],
)
@scale_examples(6)
@given(seed=st.integers(0, 2**32), radius=st.sampled_from([0.2, 0.4]))
def test_corrected_thresholds_decide_the_ties(
    scaler, ranges, minima, metric, is_exact, seed, radius
):
    integers = generate_integers(seed, ranges, minima)
    # Every grid point occurs in the last column, so that the table has long decimals.
    integers[-14:, 3] = integers[0, 3] + np.arange(1, 15)
    table = make_table(SCALERS[scaler](integers))
    system = VectorizedNeighborhoodSystem(table, Parameters(radius, metric))
    predicate = system.predicate
    assert isinstance(predicate, CorrectedGridPredicate)
    assert predicate.is_subset_exact((0, 1, 2)) is is_exact

    granules = NeighborhoodSystem(table, radius=radius, metric=metric).granules(ALL_FEATURES)
    x, y = np.divmod(np.arange(SAMPLE_COUNT**2), SAMPLE_COUNT)
    is_neighbor = np.array(
        [member in granules[sample] for sample, member in zip(x, y, strict=True)]
    )
    distances = predicate.compute_partial_distances((0, 1, 2), x, y)
    lower, upper = predicate.compute_thresholds(distances, y, is_exact)
    values = predicate.quantized.int_values[:, 3]
    differences = np.abs(values[x] - values[y])
    assert is_neighbor[differences <= lower].all()
    assert not is_neighbor[differences > (lower if is_exact else upper)].any()

    all_samples = np.arange(SAMPLE_COUNT)
    block = predicate.compute_partial_distances((0, 1, 2), all_samples[:, None], all_samples[None])
    assert np.array_equal(block.ravel(), distances), "the Gram matrix must be exact"
    assert_granules_equal_reference(system)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev"])
@scale_examples(4)
@given(
    seed=st.integers(0, 2**32),
    method=st.sampled_from(["nrs", "hangi", "bonje"]),
    minima=st.sampled_from([0, [0, 3, 4, 8]]),
)
def test_corrections_next_to_a_real_feature(preferred_kernel, metric, seed, method, minima):
    """The real feature repeats its values, so pairs also tie on subsets that contain it."""
    rng = np.random.default_rng(seed)
    integers = generate_integers(seed, 20, minima)
    integers[-14:, 3] = integers[0, 3] + np.arange(1, 15)
    values = apply_min_max_scaler(integers)
    values[:, 1] = rng.permutation(np.resize([0, 1, *rng.random(2) / 10], SAMPLE_COUNT))
    table = make_table(values)
    system = VectorizedNeighborhoodSystem(table, Parameters(0.15, metric))
    assert system.predicate.quantized.magnification
    assert system.predicate.quantized.is_on_grid.any()
    assert not system.predicate.quantized.is_on_grid[1]
    assert_granules_equal_reference(system)
    assert_agrees(compute_answer, table, method, radius=0.15, metric=metric)


@pytest.mark.parametrize("method", ["fnsije", "nsuncmi"])
@scale_examples(8)
@given(seed=st.integers(0, 2**32), radius=st.sampled_from([0.15, 0.3, 0.5]))
def test_fuzzy_searches_agree_on_a_corrected_grid(method, seed, radius):
    integers = generate_integers(seed, 20)
    integers[-14:, 3] = np.arange(1, 15)
    table = make_table(integers / 7)
    system = VectorizedNeighborhoodSystem(table, Parameters(radius, "chebyshev"))
    assert system.predicate.quantized.magnification
    assert_agrees(compute_answer, table, method, radius=radius)


def test_the_second_order_term_excludes_a_pair_whose_first_order_terms_cancel():
    """The differences are (0.3, 0.4), and that plus (4, -3) * 1e-16."""
    values = [[0, 0], [0.3000000000000004, 0.3999999999999997], [0.6, 0.6], [0.9, 1], [1, 0.1]]
    system = VectorizedNeighborhoodSystem(make_table(values), Parameters(0.5))
    assert isinstance(system.predicate, CorrectedGridPredicate)
    assert system.granule(0, (0, 1)).tolist() == [0]
    assert system.granule(3, (0, 1)).tolist() == [2, 3]
    assert system.count_classes((0, 1)).sum(axis=1)[[0, 3]].tolist() == [1, 2]


@pytest.mark.parametrize("scaler", ["sevenths", "min-max-scaler", "range", "15-digits"])
def test_corrections_are_the_exact_offsets_from_the_grid(scaler):
    table = make_table(SCALERS[scaler](generate_integers(0, 15)))
    corrections = VectorizedNeighborhoodSystem(table, Parameters()).statistics.get_corrections(15)
    reference = NeighborhoodSystem(table)
    for feature in ALL_FEATURES:
        coordinates = [15 * value for value in reference.values(feature)]
        offsets = [float(value - round(value)) / corrections.quantum for value in coordinates]
        assert corrections.values[:, feature].tolist() == pytest.approx(offsets, abs=1e-9)
        cells = set(zip(map(round, coordinates), map(round, offsets), strict=True))
        for (first_point, first), (second_point, second) in combinations(cells, 2):
            assert abs(first - second) <= corrections.max_difference
            assert abs(first - second) <= corrections.max_slope * abs(first_point - second_point)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "chebyshev", 3])
@pytest.mark.parametrize("scaler", SCALERS)
def test_the_grid_alone_decides_if_no_distance_is_near_the_radius(scaler, metric):
    table = make_table(SCALERS[scaler](generate_integers(0, 15)))
    system = VectorizedNeighborhoodSystem(table, Parameters(0.15, metric))
    assert system.predicate.is_subset_exact(ALL_FEATURES)
    assert system.predicate.quantized.scale_factor == 15
    assert_granules_equal_reference(system)


@pytest.mark.parametrize(
    ("radius", "power", "expected"),
    [(3, 2, True), (2.25, 2, False), (5**0.5, 2, True), (5**0.5, 1, False), (1e-13, 1, True)],
)
def test_is_near_grid_distance(radius, power, expected):
    assert is_near_grid_distance(Fraction(radius), 1e-12, power) is expected


@pytest.mark.parametrize("scale", ["minmax", "none"])
def test_only_features_exactly_on_their_grid_have_exact_denominators(scale):
    columns = [[0, 0.1, 0.3, 1], [0, 0.1, 0.1 + 0.2, 1], [0, 0.1, 0.3000000000001, 1]]
    table = make_table(np.transpose([*columns, [0, 0.1, 0.30000000001, 1]]))
    statistics = VectorizedNeighborhoodSystem(table, Parameters(scale=scale)).statistics
    assert statistics.grid_denominators.tolist() == [10, 10, 10, 0]
    assert statistics.exact_denominators.tolist() == [10, 0, 0, 0]
