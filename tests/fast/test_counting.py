"""Every kernel, block size and thread count gives the results of the reference engine."""

import importlib
from contextlib import contextmanager
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nrsref
from nrsref.api import prepare
from nrsref.fast import FuzzyScorer, RequiredCounts, VectorizedNeighborhoodSystem, threads
from nrsref.fast.config import EngineConfig
from nrsref.fast.counting import costs, planner
from nrsref.fast.counting.planner import KernelName
from nrsref.fast.distance.predicate import RadiusPredicate
from nrsref.methods import FUZZY_NEIGHBORHOOD
from nrsref.oracle import assert_agrees, compute_answer
from nrsref.parameters import Parameters
from nrsref.progress import ignore_progress
from nrsref.reference import NeighborhoodSystem, fnsije
from nrsref.strategies import cases

DEFAULT_CONFIG = EngineConfig()
METRICS = ["euclidean", "manhattan", "chebyshev", 3]
# The witness kernel finds only which classes occur.
COUNTING_KERNELS = sorted(set(KernelName) - {KernelName.WITNESSES})

configs = st.builds(
    EngineConfig,
    block_size=st.sampled_from([DEFAULT_CONFIG.block_size, 200, 24]),
    ambiguous_batch_size=st.sampled_from([DEFAULT_CONFIG.ambiguous_batch_size, 5]),
    float_probe_stride=st.sampled_from([DEFAULT_CONFIG.float_probe_stride, 2]),
    leaf_size=st.sampled_from([DEFAULT_CONFIG.leaf_size, 3, 2]),
    max_leaf_size=st.sampled_from([DEFAULT_CONFIG.max_leaf_size, 2]),
    tile_width=st.sampled_from([8, 16, DEFAULT_CONFIG.tile_width]),
    max_run_length=st.sampled_from([1, 2, DEFAULT_CONFIG.max_run_length]),
    min_run_size=st.sampled_from([DEFAULT_CONFIG.min_run_size, 0]),
    max_group_count_bytes=st.sampled_from([DEFAULT_CONFIG.max_group_count_bytes, 0]),
    witness_count=st.sampled_from([DEFAULT_CONFIG.witness_count, 2, 1]),
    chunk_size=st.sampled_from([DEFAULT_CONFIG.chunk_size, 40, 7]),
    initial_feature_batch_size=st.sampled_from([1, 2, DEFAULT_CONFIG.initial_feature_batch_size]),
    shared_pruning_trials=st.sampled_from([1, 0, DEFAULT_CONFIG.shared_pruning_trials]),
    max_eager_conversions=st.sampled_from([0, DEFAULT_CONFIG.max_eager_conversions]),
    max_feature_batch_size=st.sampled_from([DEFAULT_CONFIG.max_feature_batch_size, 3, 2]),
    max_count_array_size=st.sampled_from([DEFAULT_CONFIG.max_count_array_size] * 2 + [1]),
    max_count_bytes=st.sampled_from([DEFAULT_CONFIG.max_count_bytes, 0]),
    max_cached_pairs=st.sampled_from([DEFAULT_CONFIG.max_cached_pairs, 20, 0]),
)
# Starting threads is slow, so only one example in eight does.
parallel_thresholds = st.sampled_from([costs.MIN_PARALLEL_NS] * 7 + [0])


@contextmanager
def force_kernel(name):
    """Use the kernel `name` where it applies and the pair list elsewhere. Fail unless it ran."""
    module = importlib.import_module(f"nrsref.fast.counting.kernels.{name}")
    min_histogram_cost = 0 if name == KernelName.HISTOGRAMS else costs.MIN_HISTOGRAM_ROUND_NS

    max_group_pairs = np.inf if name == KernelName.MERGED_ROWS else 0

    def select_plan(plans):
        return plans.get(name, plans[KernelName.PAIR_LIST])

    with (
        mock.patch.object(planner, "select_plan", select_plan),
        mock.patch.object(FUZZY_NEIGHBORHOOD.fast, "is_box_counter_cheaper", lambda *_: False),
        mock.patch.object(costs, "MIN_HISTOGRAM_ROUND_NS", min_histogram_cost),
        mock.patch.object(costs, "compute_max_group_pairs", return_value=max_group_pairs),
        mock.patch.object(costs, "MIN_PLANNED_ROUND_NS", 0),
        mock.patch.object(module, "count_batch", wraps=module.count_batch) as count_batch,
    ):
        yield
    assert count_batch.called, f"the {name} kernel did not run"


@pytest.fixture(params=COUNTING_KERNELS)
def forced_kernel(request):
    """Force a kernel for all examples of a property together, since it applies only to some."""
    with force_kernel(request.param):
        yield


@contextmanager
def use_drawn_config(data):
    with (
        mock.patch.object(VectorizedNeighborhoodSystem, "config", data.draw(configs)),
        mock.patch.object(costs, "MIN_PARALLEL_NS", data.draw(parallel_thresholds)),
        mock.patch.object(costs, "should_filter_columns", return_value=data.draw(st.booleans())),
        mock.patch.object(costs, "MIN_INTERIOR_ROUND_NS", data.draw(st.sampled_from([0, np.inf]))),
        mock.patch.object(costs, "MIN_INTERIOR_FRACTION", 0),
        threads(2),
    ):
        yield


def count_as_candidate(system, subset, required_counts=RequiredCounts.ALL):
    """Return `count_classes(subset)`, computed as a search does: with the pair cache enabled."""
    results = []
    system.make_counter(required_counts).count_candidates(
        subset[:-1],
        np.array(subset[-1:]),
        ignore_progress,
        lambda _, counts: results.append(counts),
    )
    (counts,) = results
    return counts.to_dense(system.partition)[:, :, 0].T


def count_by_reference(reference, subset):
    granules = reference.granules(subset)
    return [[len(granules[x] & members) for members in reference.classes] for x in sorted(granules)]


@pytest.mark.parametrize("missing", ["value", "match"])
@pytest.mark.parametrize("sample_count", [40, 300])
@pytest.mark.parametrize("chunk_size", [DEFAULT_CONFIG.chunk_size, 1])
@pytest.mark.parametrize("radius", [0, 1e-13, 0.2, 0.9999999999999999])
def test_windows_agree_on_ties_and_missing_values(missing, sample_count, chunk_size, radius):
    """The sample counts give both widths of sort keys, and 11 classes fill several words."""
    rng = np.random.default_rng(sample_count)
    steps = rng.integers(0, 36, (sample_count, 6))
    steps[:2] = [[0], [35]]
    # On the grid, nearly on it, and equal but for the last digits.
    values = steps * [1, 0.1, 1 / 7, 1e-3, 1 / 3, 1] + rng.integers(0, 3, steps.shape) * [
        0,
        0,
        0,
        1e-15,
        0,
        1e-12,
    ]
    values[2:][rng.random((sample_count - 2, 6)) < 0.15] = np.nan
    table = nrsref.DecisionTable.from_arrays(values, np.arange(sample_count) % 11, id="none")
    parameters = Parameters(radius=radius, missing=missing)
    reference = NeighborhoodSystem(table, **vars(parameters))
    counts = np.empty((6, sample_count, 11), dtype=int)
    with (
        force_kernel(KernelName.WINDOWS),
        mock.patch.object(
            VectorizedNeighborhoodSystem, "config", EngineConfig(chunk_size=chunk_size)
        ),
    ):
        system = VectorizedNeighborhoodSystem(table, parameters)

        def store_counts(indices, label_counts):
            counts[indices] = label_counts.to_dense(system.partition).T

        counter = system.make_counter(RequiredCounts.ALL)
        counter.count_candidates((), np.arange(6), ignore_progress, store_counts)
    assert counts.tolist() == [count_by_reference(reference, (feature,)) for feature in range(6)]


def test_forcing_a_kernel_that_does_not_apply_fails():
    system = VectorizedNeighborhoodSystem(nrsref.load("wine"), Parameters())
    with pytest.raises(AssertionError, match="windows kernel did not run"), force_kernel("windows"):
        system.count_classes((0, 1))


@pytest.mark.parametrize(
    "methods",
    [
        ("nrs", "hancgi", "hansi", "fnrs"),
        ("hangi", "hanmi", "vpnrs"),
        ("bonje", "handi"),
        ("fnsije",),
        ("nsuncmi", "jmi"),
    ],
    ids="-".join,
)
@given(data=st.data())
def test_searches_agree(forced_kernel, methods, data):
    table, method, options = data.draw(cases(methods))
    with use_drawn_config(data):
        assert_agrees(compute_answer, table, method, **options)


@pytest.mark.parametrize("forced_kernel", [KernelName.WITNESSES], indirect=True)
@pytest.mark.parametrize("method", ["nrs", "hancgi", "hansi"])
@given(data=st.data())
def test_searches_with_witnesses_agree(forced_kernel, method, data):
    table, _, options = data.draw(cases((method,)))
    with use_drawn_config(data):
        assert_agrees(compute_answer, table, method, **options)


@given(case=cases(("nrs",)), data=st.data())
def test_granules_and_counts_agree(forced_kernel, case, data):
    table, _, options = case
    parameters = nrsref.METHODS["nrs"].make_parameters(**options)
    reference = NeighborhoodSystem(table, **vars(parameters))
    subset = tuple(data.draw(st.lists(st.integers(0, table.n_features - 1), unique=True)))
    granules = reference.granules(subset)
    expected_counts = count_by_reference(reference, subset)
    with use_drawn_config(data):
        system = VectorizedNeighborhoodSystem(table, parameters)
        assert system.granules(subset) == granules
        assert system.count_classes(subset).tolist() == expected_counts
        if subset:
            assert count_as_candidate(system, subset).tolist() == expected_counts
            # Windows apply only to a single feature.
            assert system.count_classes(subset[:1]).tolist() == count_by_reference(
                reference, subset[:1]
            )


@given(case=cases(("fnsije",)), data=st.data())
def test_fuzzy_intersections_agree(forced_kernel, case, data):
    table, _, options = case
    parameters = nrsref.METHODS["fnsije"].make_parameters(**options)
    reference = NeighborhoodSystem(table, **vars(parameters))
    if not reference.features:
        return
    subset = tuple(data.draw(st.lists(st.sampled_from(reference.features), unique=True)))
    granules = fnsije.fuzzy_granules(reference, subset)
    decision = fnsije.fuzzy_decision(reference)
    expected = [[fnsije.intersection_size(granules[x], FD) for FD in decision] for x in granules]
    with use_drawn_config(data):
        scorer = FuzzyScorer(FUZZY_NEIGHBORHOOD.fast(table, parameters))
        assert scorer.count_intersections(subset).tolist() == expected


@pytest.mark.parametrize("kernel", [KernelName.PAIR_LIST, KernelName.TILES, KernelName.LABEL_RUNS])
def test_exact_radii_do_not_overwrite_the_work_arrays_of_a_kernel(kernel):
    """Near radius 1, many pairs need an exact radius, which is computed from a granule."""
    values = [
        [1.0, 0.7, 0.82, 0.05, 0.82, 0.07],
        [1.0, 0.7, 0.82, 0.05, 0.82, 0.04],
        [1.0, 0.7, 0.82, 0.2, 0.82, 0.0],
        [0.4, 0.77, 0.7, 0.05, 0.9, np.nan],
        [np.nan, 0.73, 0.82, 0.12, 0.75, np.nan],
        [0.3, 0.7, 0.9, 0.0, 0.82, 0.04],
        [0.4, 0.73, 0.82, np.nan, 0.75, 0.07],
        [1.0, 0.8, 0.7, 0.05, 0.82, np.nan],
        [0.0, 0.8, 0.9, np.nan, 0.9, 0.07],
    ]
    table = nrsref.DecisionTable.from_arrays(np.array(values), [2, 1, 0, 0, 1, 1, 2, 2, 2])
    options = {"missing": "match", "radius": 0.9999999999999999}
    expected = prepare(table, "fnsije", engine="reference", **options).score(range(6))
    with force_kernel(kernel):
        assert prepare(table, "fnsije", **options).score(range(6)) == pytest.approx(expected)


@pytest.mark.parametrize("method", ["fnsije", "hangi", "bonje", "hansi"])
def test_pruning_trials_that_share_pairs_score_as_independent_ones(method):
    wdbc = nrsref.load("wdbc")
    result = nrsref.select(wdbc, method, radius=0.3, prune=True)
    assert len(result.pruning) > 2 * DEFAULT_CONFIG.shared_pruning_trials + 2
    for trial in result.pruning:
        remaining = [feature for feature in trial.subset if feature != trial.feature]
        expected = prepare(wdbc, method, radius=0.3).score(remaining)
        assert trial.score_without == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("method", ["hangi", "nrs"])
@pytest.mark.parametrize("metric", METRICS)
def test_counting_the_interior_without_tests_gives_the_same_steps(metric, method):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(3000, 3)).round(1) * [1, 0.5, 0.1]
    table = nrsref.DecisionTable.from_arrays(values.round(2), values[:, 0] + values[:, 1] > 0.2)
    options = {"radius": 1.5, "scale": "none", "metric": metric}
    with force_kernel(KernelName.PAIR_LIST):
        expected = nrsref.select(table, method, **options)

    interior_counts = []
    must_be_within_radius = RadiusPredicate.must_be_within_radius

    def record_interior(predicate, differences):
        is_interior = must_be_within_radius(predicate, differences)
        interior_counts.append(is_interior.sum())
        return is_interior

    with (
        force_kernel(KernelName.TILES),
        mock.patch.object(costs, "MIN_INTERIOR_ROUND_NS", 0),
        mock.patch.object(costs, "MIN_INTERIOR_FRACTION", 0),
        mock.patch.object(RadiusPredicate, "must_be_within_radius", record_interior),
    ):
        actual = nrsref.select(table, method, **options)
    assert sum(interior_counts) > 0
    assert (actual.selected, actual.stop) == (expected.selected, expected.stop)
    for step, expected_step in zip(actual.rounds, expected.rounds, strict=True):
        assert step.scores == pytest.approx(expected_step.scores, abs=1e-13)


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("value_range", [10, 1010, 10**6 + 10])
def test_default_block_sizes_agree_with_integer_arithmetic(metric, value_range):
    """The table is large enough to fill bytes, tiles and chunks, with many pairs on the radius."""
    rng = np.random.default_rng(value_range)
    values = rng.binomial(10, 0.5, (1300, 3)) * (value_range // 10) + (rng.random((1300, 3)) < 0.1)
    values[:2] = [[0], [value_range]]
    values = values.clip(0, value_range)
    labels = rng.choice(3, 1300, p=[0.88, 0.1, 0.02])
    table = nrsref.DecisionTable.from_arrays(values, labels)
    system = VectorizedNeighborhoodSystem(table, Parameters(0.5, metric))
    power = system.parameters.power

    for subset in [(0,), (2, 0, 1)]:
        differences = np.abs(values[:, None, subset] - values[None, :, subset])
        distances = (differences**power).sum(axis=2) if power else differences.max(axis=2)
        expected = (distances <= (value_range // 2) ** (power or 1)) @ np.eye(3)[labels]
        assert np.array_equal(system.count_classes(subset), expected)

        with (
            force_kernel(KernelName.RECTANGLES),
            mock.patch.object(costs, "MAX_RECTANGLE_SAMPLES", 1300),
        ):
            assert np.array_equal(count_as_candidate(system, subset), expected)
        special_kernels = {KernelName.WINDOWS, KernelName.HISTOGRAMS, KernelName.RECTANGLES}
        kernels = sorted(set(COUNTING_KERNELS) - special_kernels)
        if len(subset) == 1:
            kernels.append(KernelName.WINDOWS)
        # Histograms need features on a grid, and the larger ranges have large prime factors.
        if value_range == 10:
            kernels.append(KernelName.HISTOGRAMS)
        for kernel in kernels:
            with force_kernel(kernel), threads(2):
                assert np.array_equal(count_as_candidate(system, subset), expected)
        with force_kernel(KernelName.WITNESSES), threads(2):
            counts = count_as_candidate(system, subset, RequiredCounts.OCCURRING_CLASSES)
        assert np.array_equal(counts > 0, expected > 0)
