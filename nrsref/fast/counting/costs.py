"""The planner's cost model. It holds every cost constant of the engine.

Costs are estimated nanoseconds on one core. They choose kernels and thread counts and scale the
progress reports, so they affect the running time but never a result. A "test" is the comparison
of one ordered pair on one feature.
"""

import math
from functools import partial

import numpy as np

from nrsref.fast.arrays import Array, divide_rounding_up
from nrsref.fast.counting.kernels import rectangles, tiles
from nrsref.fast.counting.kernels.histograms import UniqueRows
from nrsref.fast.counting.request import CountRequest, LabelPartition, RequiredCounts
from nrsref.fast.distance.minkowski import MinkowskiPredicate
from nrsref.fast.distance.predicate import RadiusPredicate
from nrsref.fast.distance.quantization import WORD_SIZE
from nrsref.fast.parallel import ParallelExecutor
from nrsref.progress import ProgressCallback
from nrsref.scorer import Subset

# Below this, threads mostly wait for the GIL.
MIN_PARALLEL_NS = 3e7

# No other kernel can save much on a pair list that costs less than this.
MIN_PLANNED_ROUND_NS = 5e5

# Partial distances of a dense block.
CHEBYSHEV_NS_PER_PAIR = 0.5
CHEBYSHEV_NS_PER_TEST = 0.2
MINKOWSKI_NS_PER_PAIR = 1.2
MINKOWSKI_NS_PER_TEST = 1.5
GRAM_NS_PER_TEST = 0.05
MISMATCH_NS_PER_TEST = 0.15

# Ordered pairs that the k-d tree cannot exclude ("scanned pairs"), as multiples of ...
SCANNED_PAIRS_PER_CACHED_PAIR = 4.0
SCANNED_PAIRS_PER_PAIR_ON_TWO_FEATURES = 1.3

# Searching for candidate pairs, and caching them.
PAIR_SEARCH_DISTANCE_FACTOR = 3.0
PAIR_SEARCH_NS_PER_PAIR = 12.0
PAIR_REFINEMENT_NS_PER_PAIR = 12.0
PRUNING_TRIAL_NS_PER_PAIR = 55.0
# Up to this many chunks of pairs, a search costs little more than estimating their number.
MAX_EAGER_SEARCH_CHUNKS = 4

PAIR_LIST_NS_PER_PAIR = 28.0
PAIR_LIST_NS_PER_TEST = 0.58
PAIR_LIST_NS_PER_SCATTER = 0.75
PAIR_LIST_NS_PER_RUN_ADDITION = 0.15
PAIR_LIST_NS_PER_RUN = 3300.0
PAIR_LIST_NS_PER_COUNT = 0.5
# With so many features, threads divide the features and not the chunks.
MIN_FEATURE_PARALLEL_FEATURES = 128

# The kernel holds thresholds for all pairs.
MAX_RECTANGLE_SAMPLES = 1024
RECTANGLES_NS_PER_PAIR = 180.0
RECTANGLES_NS_PER_TEST = 0.38
RECTANGLES_NS_PER_SENTINEL_TEST = 0.2
RECTANGLES_NS_PER_COUNT = 0.5
RECTANGLES_NS_PER_RECTANGLE = 42_000.0

TILES_NS_PER_PAIR = 4.0
TILES_NS_PER_TEST = 0.34
TILES_NS_PER_LEAF = 200_000.0
TILES_NS_PER_FILTERED_LEAF = 200_000.0
TILES_NS_PER_BOX_TEST = 25.0
TILES_NS_PER_VALUE = 120.0
TILES_NS_PER_COUNT = 28.0
TILES_PADDING_COLUMNS_PER_LABEL = WORD_SIZE // 2

# A long round of tiles looks for samples that are near a whole leaf under every candidate, if
# this fraction of the neighbor pairs would survive all candidates together.
MIN_INTERIOR_ROUND_NS = 2e8
MAX_INTERIOR_FEATURES = 32
MIN_INTERIOR_FRACTION = 0.4
INTERIOR_COST_FACTOR = 0.22

LABEL_RUNS_NS_PER_TEST = 0.4
LABEL_RUNS_NS_PER_VALUE = 80.0
LABEL_RUNS_NS_PER_COUNT = 1.2
LABEL_RUNS_NS_PER_TILE = 200_000.0

WINDOWS_NS_PER_ROUND = 800_000.0
WINDOWS_NS_PER_VALUE = 34.0
WINDOWS_NS_PER_COUNT = 1.4

WITNESSES_NS_PER_BLOCK = 260_000.0
WITNESSES_NS_PER_PAIR = 1.3
WITNESSES_NS_PER_NEAR_TEST = 0.9
WITNESSES_NS_PER_SEARCH = 60.0
WITNESSES_NS_PER_SEARCH_TEST = 0.47
# Outliers have no near witness. Their share is this times that of the pairs which a feature cuts.
WITNESSES_OUTLIER_FACTOR = 0.09
WITNESSES_PROBE_SIZE = 20

# The bounds and the scores of the top candidates may cost this fraction of a full round.
MAX_BOUNDING_FRACTION = 0.8
BOUNDING_NS_PER_ROUND = 400_000.0
MIN_BOUNDED_FEATURES = 128
# Scores are bounded only after a round whose best loss was at most this fraction of the mean.
MAX_SAMPLED_LOSS_RATIO = 0.5
# A second sample is this much larger than what would abandon the average candidate.
SAMPLE_GROWTH_MARGIN = 1.5

# Histograms are considered only if every other plan costs at least this.
MIN_HISTOGRAM_ROUND_NS = 1e7
# Grouping the rows may cost this fraction of the possible saving, plus a fixed allowance.
HISTOGRAM_SETUP_FRACTION = 0.5
HISTOGRAM_SETUP_ALLOWANCE_NS = 1e6
HISTOGRAM_SETUP_NS_PER_ROW_PAIR = 1.0
HISTOGRAM_SETUP_NS_PER_LINK = 40.0
HISTOGRAM_SETUP_NS_PER_LINK_AND_FEATURE = 5.0
HISTOGRAM_NS_PER_FEATURE = 100_000.0
HISTOGRAM_NS_PER_VALUE = 20.0
HISTOGRAM_NS_PER_COUNT = 3.0
HISTOGRAM_NS_PER_WINDOW = 0.8
HISTOGRAM_NS_PER_WINDOW_TERM = 1 / 30
HISTOGRAM_NS_PER_BIN = 2.0
HISTOGRAM_NS_PER_LINK = 1.5
HISTOGRAM_NS_PER_LINKED_COUNT = 0.1

# Counting the groups of duplicates may cost this fraction of the best other plan.
MERGED_ROWS_SETUP_FRACTION = 0.03
MERGED_ROWS_NS_PER_VALUE = 80.0
MERGED_ROWS_NS_PER_PAIR = 0.6
MERGED_ROWS_NS_PER_COUNT = 0.05
# A candidate is assumed to multiply the pairs of groups by at least this.
MERGED_ROWS_MIN_GROWTH = 2.0

BITSET_NS_PER_TEST = 0.5
BITSET_NS_PER_WORD = 1.0

FUZZY_DECISION_NS_PER_TEST = 1.0

BOXES_NS_PER_SUBSET_WORD = 0.6
BOXES_NS_PER_CANDIDATE_WORD = 1.8
# Counting the bits of a word takes as long as looking up and intersecting this many bytes.
BOXES_WORD_OVERHEAD_BYTES = 10
# Ranking a value and building its bit sets, divided by the few rounds that every search has.
BOXES_NS_PER_RANKED_VALUE = 40.0
# The cheapest of the ball's kernels under Chebyshev, for comparison with boxes.
CHEBYSHEV_BALL_NS_PER_ROUND = 500_000.0
CHEBYSHEV_BALL_NS_PER_SAMPLE = 500.0
CHEBYSHEV_BALL_NS_PER_COUNT = 2.0
# The tests that remain after witnesses and abandoned candidates.
CHEBYSHEV_BALL_WITNESS_FRACTION = 0.3


def make_executor(on_progress: ProgressCallback, cost: float) -> ParallelExecutor:
    """Return an executor for work of `cost`, with threads if they are worth starting."""
    return ParallelExecutor(on_progress, cost, is_parallel=cost >= MIN_PARALLEL_NS)


def _estimate_distance_cost(predicate: RadiusPredicate, subset: Subset) -> float:
    """Estimate the partial distance on `subset` of one pair in a dense block."""
    if not isinstance(predicate, MinkowskiPredicate):
        return CHEBYSHEV_NS_PER_PAIR + len(subset) * CHEBYSHEV_NS_PER_TEST
    features = np.array(subset, dtype=np.intp)
    if predicate.uses_gram_matrix(features):
        return MINKOWSKI_NS_PER_PAIR + len(subset) * GRAM_NS_PER_TEST
    if predicate.counts_mismatches(features):
        return MINKOWSKI_NS_PER_PAIR + len(subset) * MISMATCH_NS_PER_TEST
    return MINKOWSKI_NS_PER_PAIR + len(subset) * MINKOWSKI_NS_PER_TEST


def estimate_pair_search_cost(
    request: CountRequest, pair_count: float, scanned_pair_count: float
) -> float:
    """Estimate finding `pair_count` candidate pairs among `scanned_pair_count`."""
    first_features = request.subset[: request.predicate.config.initial_feature_batch_size]
    distance_cost = scanned_pair_count * _estimate_distance_cost(request.predicate, first_features)
    cost = distance_cost * PAIR_SEARCH_DISTANCE_FACTOR + pair_count * PAIR_SEARCH_NS_PER_PAIR
    # Only one order of each pair is tested.
    return cost / 2


def estimate_pair_list_cost(
    request: CountRequest, feature_count: int, pair_count: float, row_count: int
) -> float:
    """Estimate the pair list kernel on `pair_count` listed pairs, without the search for them."""
    width = divide_rounding_up(feature_count, WORD_SIZE) * WORD_SIZE
    run_count = min(pair_count, row_count * request.partition.label_count)
    addition_cost = min(
        pair_count * width * PAIR_LIST_NS_PER_SCATTER,
        pair_count * width * PAIR_LIST_NS_PER_RUN_ADDITION + run_count * PAIR_LIST_NS_PER_RUN,
    )
    count_cost = PAIR_LIST_NS_PER_COUNT * row_count * request.partition.label_count * width
    test_cost = pair_count * (PAIR_LIST_NS_PER_PAIR + PAIR_LIST_NS_PER_TEST * width)
    return test_cost + addition_cost + count_cost


def estimate_row_sample_cost(
    request: CountRequest, feature_count: int, pair_count: float, row_count: int
) -> float:
    """Estimate finding and testing the `pair_count` pairs in `row_count` granules."""
    scanned_pair_count = row_count * request.partition.sample_count
    search_cost = 2 * estimate_pair_search_cost(request, pair_count, scanned_pair_count)
    return search_cost + estimate_pair_list_cost(request, feature_count, pair_count, row_count)


def estimate_rectangles_cost(request: CountRequest, feature_count: int) -> float:
    """Estimate the rectangle kernel."""
    predicate, partition, required_counts, _ = request
    pair_count = partition.other_label_pair_count / 2
    if not required_counts.skips_same_class:
        pair_count = partition.sample_count * (partition.sample_count + rectangles.MAX_HEIGHT) / 2
    row_block_count = partition.sample_count / rectangles.MAX_HEIGHT + partition.label_count
    rectangle_cost = RECTANGLES_NS_PER_RECTANGLE * row_block_count * partition.label_count / 2
    # The tests are bound by memory traffic.
    test_cost = RECTANGLES_NS_PER_TEST * max(predicate.quantized.dtype.itemsize / 2, 1)
    if predicate.quantized.uses_sentinels.any():
        test_cost += RECTANGLES_NS_PER_SENTINEL_TEST
    pair_cost = RECTANGLES_NS_PER_PAIR + test_cost * feature_count
    count_cost = RECTANGLES_NS_PER_COUNT * partition.sample_count * partition.label_count
    return pair_count * pair_cost + rectangle_cost + count_cost * feature_count


def estimate_tiles_cost(
    request: CountRequest,
    feature_count: int,
    pair_count: float,
    scanned_pair_count: float,
    filters_columns: bool = False,
) -> float:
    """Estimate the tile kernel. The pair counts are those of a `PairEstimate`."""
    if not feature_count:
        return 0.0
    predicate, partition, _, subset = request
    sample_count = partition.sample_count
    distance_cost = _estimate_distance_cost(predicate, subset)
    test_cost = 0.0
    if filters_columns:
        test_cost = scanned_pair_count * distance_cost
        scanned_pair_count = min(scanned_pair_count, math.sqrt(pair_count * scanned_pair_count))
    padding_count = TILES_PADDING_COLUMNS_PER_LABEL * partition.label_count * sample_count
    pair_cost = TILES_NS_PER_PAIR + TILES_NS_PER_TEST * feature_count + distance_cost
    test_cost += (scanned_pair_count + padding_count) * pair_cost
    scanned_fraction = scanned_pair_count / sample_count**2
    updated_counts = scanned_fraction * sample_count * partition.label_count * feature_count
    test_cost += TILES_NS_PER_COUNT * updated_counts
    # Only one order of each pair is tested.
    test_cost /= 2
    leaf_size = tiles.choose_leaf_size(request, feature_count)
    leaf_count = int(np.ceil(partition.sizes / leaf_size).sum())
    leaf_cost = TILES_NS_PER_LEAF + TILES_NS_PER_BOX_TEST * sample_count
    leaf_cost += filters_columns * TILES_NS_PER_FILTERED_LEAF
    return test_cost + leaf_count * leaf_cost + TILES_NS_PER_VALUE * sample_count * feature_count


def should_filter_columns(
    request: CountRequest, feature_count: int, pair_count: float, scanned_pair_count: float
) -> bool:
    """Return whether the tile kernel is faster with `filters_columns`."""
    estimate = partial(estimate_tiles_cost, request, feature_count, pair_count, scanned_pair_count)
    return len(request.subset) > 1 and estimate(True) < estimate(False)


def estimate_label_runs_cost(request: CountRequest, feature_count: int) -> float:
    """Estimate the label run kernel."""
    predicate, partition, _, subset = request
    config = predicate.config
    sample_count = partition.sample_count
    pair_cost = LABEL_RUNS_NS_PER_TEST * feature_count + _estimate_distance_cost(predicate, subset)
    value_cost = LABEL_RUNS_NS_PER_VALUE + LABEL_RUNS_NS_PER_COUNT * partition.label_count
    tile_count = divide_rounding_up(partition.sample_count, config.leaf_size)
    tile_count *= divide_rounding_up(sample_count, config.tile_width)
    sample_cost = partition.sample_count * pair_cost + value_cost * feature_count
    return sample_count * sample_cost + tile_count * LABEL_RUNS_NS_PER_TILE


def estimate_witnesses_cost(
    request: CountRequest, features: Array, pair_count: float, is_partial: bool
) -> float:
    """Estimate the witness kernel, with `pair_count` ordered neighbor pairs across classes."""
    predicate, partition, _, subset = request
    config = predicate.config
    feature_count = len(features)
    # A search is for one class in the granule of one sample.
    search_count = max(partition.sample_count * (partition.label_count - 1), 1)
    scanned_pair_count = max(partition.other_label_pair_count, 1)
    block_count = partition.label_count + 2 * scanned_pair_count / config.block_size
    cost = block_count * WITNESSES_NS_PER_BLOCK
    cost += scanned_pair_count * (
        WITNESSES_NS_PER_PAIR + _estimate_distance_cost(predicate, subset)
    )

    witness_count = config.partial_witness_count if is_partial else config.witness_count
    live_count = min(search_count, pair_count)
    cost += live_count * witness_count * feature_count * WITNESSES_NS_PER_NEAR_TEST
    if is_partial:
        return cost
    if subset:
        # Assume that a candidate keeps as many pairs as each selected feature did.
        cut_rate = 1 - min(pair_count / scanned_pair_count, 1) ** (1 / len(subset))
        tested_count = min(witness_count, pair_count / search_count)
        outlier_fraction = WITNESSES_OUTLIER_FACTOR * cut_rate * math.sqrt(partition.label_count)
        search_fraction = max(cut_rate**tested_count, outlier_fraction)
    else:
        search_fraction = _probe_search_fraction(request, features, witness_count)
    class_size = scanned_pair_count / search_count
    search_cost = WITNESSES_NS_PER_SEARCH + WITNESSES_NS_PER_SEARCH_TEST * class_size
    return float(cost + live_count * search_fraction * feature_count * search_cost)


def _probe_search_fraction(request: CountRequest, features: Array, witness_count: int) -> float:
    """Estimate how often `witness_count` samples of other classes are all too far on a feature."""
    quantized = request.predicate.quantized
    order = request.partition.order
    samples = order[:: divide_rounding_up(len(order), WITNESSES_PROBE_SIZE)]
    features = features[:: divide_rounding_up(len(features), WITNESSES_PROBE_SIZE)]
    values = quantized.int_values[samples[:, None], features]
    uses_sentinels = bool(quantized.uses_sentinels[features].any())
    differences = quantized.compute_differences(values[:, None], values[None], uses_sentinels)
    labels = request.partition.labels.take(samples)
    is_other = (labels[:, None] != labels)[:, :, None]
    cut_counts = np.count_nonzero((differences > quantized.scaled_radius) & is_other, axis=1)
    cut_rates = cut_counts / np.maximum(is_other.sum(axis=1), 1)
    return float(np.mean(cut_rates**witness_count))


def is_bounding_worthwhile(bounding_cost: float, full_cost: float) -> bool:
    """Return whether to spend `bounding_cost` in order to skip most of a round of `full_cost`."""
    return bounding_cost + BOUNDING_NS_PER_ROUND <= MAX_BOUNDING_FRACTION * full_cost


def estimate_windows_cost(partition: LabelPartition, feature_count: int) -> float:
    """Estimate the window kernel."""
    value_cost = WINDOWS_NS_PER_VALUE + WINDOWS_NS_PER_COUNT * partition.label_count
    return WINDOWS_NS_PER_ROUND + feature_count * partition.sample_count * value_cost


def _estimate_histogram_overhead(partition: LabelPartition) -> float:
    """Estimate the cost of one feature that does not depend on the unique rows."""
    value_cost = HISTOGRAM_NS_PER_VALUE + HISTOGRAM_NS_PER_COUNT * partition.label_count
    return HISTOGRAM_NS_PER_FEATURE + partition.sample_count * value_cost


def compute_max_unique_row_pairs(
    request: CountRequest, feature_count: int, pair_count: float, possible_saving: float
) -> float:
    """Return how many pairs of unique rows are affordable, to save up to `possible_saving`."""
    partition = request.partition
    budget = max(possible_saving, 0) * HISTOGRAM_SETUP_FRACTION + HISTOGRAM_SETUP_ALLOWANCE_NS
    budget -= MERGED_ROWS_NS_PER_VALUE * partition.sample_count * len(request.subset)
    budget -= feature_count * _estimate_histogram_overhead(partition)
    link_fraction = pair_count / partition.sample_count**2
    link_cost = (
        HISTOGRAM_SETUP_NS_PER_LINK + HISTOGRAM_SETUP_NS_PER_LINK_AND_FEATURE * feature_count
    )
    row_pair_cost = HISTOGRAM_SETUP_NS_PER_ROW_PAIR + link_fraction * link_cost
    row_pair_cost += _estimate_distance_cost(request.predicate, request.subset)
    # Only the links are stored, but their padding can multiply their number.
    stored_fraction = min(max(4 * link_fraction, 1 / 4), 1)
    max_row_pairs = request.predicate.config.max_count_array_size / stored_fraction
    return min(budget / row_pair_cost, max_row_pairs)


def estimate_histograms_cost(
    request: CountRequest, unique_rows: UniqueRows, distinct_counts: Array
) -> float:
    """Estimate the histogram kernel. The result is infinite if it would exceed the memory limit.

    `distinct_counts` has the number of distinct values of each candidate feature.
    """
    partition = request.partition
    threshold_count = len(unique_rows.thresholds)
    bin_counts = unique_rows.row_count * partition.label_count * distinct_counts.astype(float)
    max_array_size = threshold_count * max(bin_counts.max(), float(distinct_counts.max()) ** 2)
    if max_array_size > request.predicate.config.max_count_array_size:
        return math.inf
    window_costs = HISTOGRAM_NS_PER_WINDOW + HISTOGRAM_NS_PER_WINDOW_TERM * distinct_counts
    window_cost = bin_counts @ (HISTOGRAM_NS_PER_BIN + threshold_count * window_costs)
    # Few of the combinations of a unique row and a value occur.
    row_count = unique_rows.row_count
    cell_counts = np.minimum(row_count * np.sqrt(distinct_counts), partition.sample_count)
    link_cost = HISTOGRAM_NS_PER_LINK + HISTOGRAM_NS_PER_LINKED_COUNT * partition.label_count
    gather_cost = cell_counts.sum() * unique_rows.adjacency.shape[1] * link_cost
    overhead = len(distinct_counts) * _estimate_histogram_overhead(partition)
    return float(overhead + window_cost + gather_cost)


def compute_max_group_pairs(request: CountRequest, feature_count: int, other_cost: float) -> float:
    """Return how many pairs of groups the subset may have, for merged rows to beat `other_cost`."""
    value_count = request.partition.sample_count * (feature_count + len(request.subset))
    if value_count * MERGED_ROWS_NS_PER_VALUE > MERGED_ROWS_SETUP_FRACTION * other_cost:
        return 0
    return other_cost / (MERGED_ROWS_MIN_GROWTH * MINKOWSKI_NS_PER_PAIR * feature_count)


def estimate_merged_rows_cost(request: CountRequest, group_counts: list[int]) -> float:
    """Estimate the merged row kernel, given the number of groups under each candidate."""
    predicate, partition, _, subset = request
    pair_cost = _estimate_distance_cost(predicate, subset)
    pair_cost += MERGED_ROWS_NS_PER_PAIR + MERGED_ROWS_NS_PER_COUNT * partition.label_count
    value_cost = MERGED_ROWS_NS_PER_VALUE * partition.sample_count
    return sum(pair_cost * group_count**2 + value_cost for group_count in group_counts)


def estimate_bitsets_cost(sample_count: int, feature_count: int) -> float:
    """Estimate the bit set kernel on all pairs of `feature_count` features."""
    word_count = sample_count // 64 + 2
    granule_cost = sample_count * BITSET_NS_PER_TEST
    intersection_cost = feature_count * word_count * BITSET_NS_PER_WORD
    return sample_count * feature_count * (granule_cost + intersection_cost)


def estimate_fuzzy_decision_cost(row_count: int, sample_count: int, feature_count: int) -> float:
    """Estimate summing the memberships in `row_count` fuzzy granules."""
    return FUZZY_DECISION_NS_PER_TEST * row_count * sample_count * feature_count


def estimate_boxes_cost(word_count: int, subset_size: int, feature_count: int) -> float:
    """Estimate a `BoxCounter` whose bit sets have `word_count` words, over all samples."""
    return word_count * (
        BOXES_NS_PER_SUBSET_WORD * subset_size + BOXES_NS_PER_CANDIDATE_WORD * feature_count
    )


def estimate_class_boxes_cost(request: CountRequest, feature_count: int, is_ranked: bool) -> float:
    """Estimate `request` on a `BoxCounter`, for which the table may have to be ranked first."""
    predicate, partition, _, subset = request
    word_count = partition.sample_count * int(np.ceil(partition.sizes / 64).sum())
    unranked_count = 0 if is_ranked else predicate.quantized.int_values.size
    ranking_cost = BOXES_NS_PER_RANKED_VALUE * unranked_count
    return ranking_cost + estimate_boxes_cost(word_count, len(subset), feature_count)


def estimate_chebyshev_ball_cost(
    request: CountRequest, features: Array, pair_count: float, scanned_pair_count: float
) -> float:
    """Estimate the cheapest of the ball's kernels under Chebyshev, without making their plans.

    Only a single subset pays for the search among `scanned_pair_count`, since rounds share it.
    """
    predicate, partition, required_counts, subset = request
    cost = pair_count * CHEBYSHEV_NS_PER_TEST * (len(subset) + len(features))
    if required_counts is RequiredCounts.OCCURRING_CLASSES:
        cost *= CHEBYSHEV_BALL_WITNESS_FRACTION
    if not subset:
        cost = min(cost, estimate_windows_cost(partition, len(features)))
    elif len(features) == 1:
        # The search has a leaf for each class, at least.
        leaf_cost = TILES_NS_PER_LEAF + TILES_NS_PER_BOX_TEST * partition.sample_count
        cost += scanned_pair_count * CHEBYSHEV_NS_PER_PAIR + partition.label_count * leaf_cost
    else:
        cost += pair_count * PAIR_REFINEMENT_NS_PER_PAIR

    quantized = predicate.quantized
    if cost > MIN_HISTOGRAM_ROUND_NS and quantized.is_on_grid[[*subset, *features]].all():
        subset_counts = quantized.count_distinct_values(np.array(subset, dtype=np.intp))
        row_count = min(math.prod(subset_counts.tolist()), partition.sample_count)
        bin_count = partition.label_count * int(quantized.count_distinct_values(features).sum())
        row_cost = HISTOGRAM_SETUP_NS_PER_ROW_PAIR * row_count + HISTOGRAM_NS_PER_WINDOW * bin_count
        cost = min(cost, row_count * row_cost)

    count_cost = CHEBYSHEV_BALL_NS_PER_COUNT * partition.label_count * len(features)
    sample_cost = CHEBYSHEV_BALL_NS_PER_SAMPLE + count_cost
    return CHEBYSHEV_BALL_NS_PER_ROUND + partition.sample_count * sample_cost + cost
