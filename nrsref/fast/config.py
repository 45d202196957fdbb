"""Block sizes and memory limits of the engine."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class EngineConfig:
    """How the work is divided. No count depends on these values, as the tests show with tiny ones.

    A "test" is the comparison of one pair of samples on one feature.
    """

    block_size: int = 1 << 20
    """Tests in one numpy call: enough to amortize the call's overhead."""
    chunk_size: int = 1 << 16
    """Pairs, or float64 values, that are processed together."""
    ambiguous_batch_size: int = 1 << 14
    """Ambiguous tests that are resolved together, so that their temporaries fit the CPU cache."""
    float_probe_stride: int = 64
    """One in this many ambiguous tests is sampled, to check whether the float tier decides any."""
    leaf_size: int = 96
    """Samples in a leaf of the k-d tree. At most 255, so that a leaf's count fits a byte."""
    max_leaf_size: int = 250
    """The same for the tiles of a tall table, where fewer and longer calls suit threads."""
    tile_width: int = 2040
    """Columns in a tile: a multiple of 8, and at most 8 * 255."""
    min_run_size: int = 1 << 14
    """Mean tests of one sample and label, from which a numpy call for each such run pays off."""
    max_run_length: int = 255
    """Booleans that are summed in one byte."""
    witness_count: int = 12
    """Near neighbors of one class that are tested before the whole class is searched."""
    partial_witness_count: int = 3
    """The same where no search follows, because the result is only to bound the scores."""
    pilot_row_count: int = 12
    """Granules that are counted under all candidates, to bound the scores of other measures."""
    top_candidate_count: int = 32
    """Candidates with the best bounds, which are scored in full to set the score to beat."""
    initial_feature_batch_size: int = 8
    """Features that are tested on all pairs, before the others are tested on the survivors."""
    max_feature_batch_size: int = 1 << 14
    """Candidate features that one kernel call counts."""
    max_count_array_size: int = 1 << 23
    """Counts that are scored at a time, unless a single candidate has more."""
    max_count_bytes: int = 320 << 20
    """Memory for the counts of one batch, if it has to exceed `max_count_array_size`."""
    max_group_count_bytes: int = 16 << 20
    """Memory for the byte counters of one batch, which replace wider counters where they fit."""
    max_cached_pairs: int = 8_000_000
    """Listed pairs that are kept from one round to the next, at 16 bytes each."""
    shared_pruning_trials: int = 6
    """Consecutive pruning trials that share one set of cached pairs."""
    max_eager_conversions: int = 32
    """Distinct long decimals that a feature may have, for all to be converted to integers."""
