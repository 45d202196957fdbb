"""The rule of the neighborhood classifier, NEC (Hu, Yu and Xie 2008)."""

import numpy as np
from numpy.typing import NDArray

from nrsref.domains import ChoiceDomain, RealDomain
from nrsref.evaluation.encoding import RangeScaler
from nrsref.parameters import Parameters

DEFAULT_WIDTH = 0.1
_WIDTH_DOMAIN = RealDomain(0, 1)
_MISSING_DOMAIN = ChoiceDomain(("value", "match"))
_MAX_BLOCK_GAPS = 2**19
# A sample that is on the boundary, but for rounding error, is inside.
_RELATIVE_TOLERANCE = 1e-12


class NeighborhoodVote:
    """Counts the classes of the training samples that are near a new sample.

    With d its distances to the training samples, the radius is min d + `width` (max d - min d).
    Numeric features are min-max scaled on the training rows. `train_values` is encoded as
    `DecisionTable.values` is, and `metric` and `missing` are as for `nrsref.select`.
    """

    def __init__(
        self,
        train_values: NDArray[np.float64],
        train_labels: NDArray[np.intp],
        is_nominal: NDArray[np.bool_],
        *,
        width: float = DEFAULT_WIDTH,
        metric: str | int = "euclidean",
        missing: str = "value",
    ) -> None:
        self._width: float = _WIDTH_DOMAIN.validate("width", width)
        self._power = Parameters(metric=metric).power
        self._missing_gap = float(_MISSING_DOMAIN.validate("missing", missing) == "value")
        self._is_nominal = is_nominal
        self._scaler = RangeScaler(train_values)
        self._train_values = self._scale_values(train_values)
        self._class_masks = train_labels == np.arange(train_labels.max() + 1)[:, None]

    def count_votes(self, values: NDArray[np.float64]) -> NDArray[np.intp]:
        """Return each row's neighbor count by class, of shape (sample_count, class_count)."""
        scaled = self._scale_values(values)
        counts = np.empty((len(values), len(self._class_masks)), dtype=np.intp)
        block_size = max(1, _MAX_BLOCK_GAPS // max(1, self._train_values.size))
        for start in range(0, len(values), block_size):
            block = slice(start, start + block_size)
            distances = self._compute_distances(scaled[block])
            minima = distances.min(axis=1, keepdims=True)
            radii = minima + self._width * (distances.max(axis=1, keepdims=True) - minima)
            is_neighbor = distances <= radii * (1 + _RELATIVE_TOLERANCE)
            for label, class_mask in enumerate(self._class_masks):
                counts[block, label] = np.count_nonzero(is_neighbor & class_mask, axis=1)
        return counts

    def _scale_values(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """Scale the known numbers in `values`. Each column of the result is contiguous."""
        is_unscaled = self._is_nominal | np.isnan(values)
        return np.asfortranarray(np.where(is_unscaled, values, self._scaler.scale_values(values)))

    def _compute_distances(self, scaled: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the distances from `scaled`, of shape (sample_count, training_sample_count)."""
        new_cells = scaled.T[:, :, None]
        train_cells = self._train_values.T[:, None, :]
        gaps = np.abs(new_cells - train_cells)
        gaps[self._is_nominal] = np.sign(gaps[self._is_nominal])
        if (is_unknown := np.isnan(gaps)).any():
            has_one_missing = np.isnan(new_cells) ^ np.isnan(train_cells)
            gaps[is_unknown] = self._missing_gap * has_one_missing[is_unknown]

        max_gaps: NDArray[np.float64] = gaps.max(axis=0, initial=0)
        if self._power is None:
            return max_gaps
        # Relative to the largest gap, a high power neither overflows nor underflows.
        gaps /= np.where(max_gaps > 0, max_gaps, 1)
        return np.asarray(max_gaps * np.linalg.norm(gaps, self._power, axis=0))
