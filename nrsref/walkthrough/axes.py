"""Features as float coordinates, for drawing and sorting. No granule depends on these values."""

import sys
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from nrsref.parameters import Parameters
from nrsref.table import DecisionTable

_MAX_FLOAT = sys.float_info.max
_RELATIVE_GAP_ERROR = 2e-14


class FeatureAxis:
    """One feature, mapped linearly to [0, 1].

    `table` must hold the values that the engines scale: after any clipping and discretization.

    Attributes
    ----------
    feature : int
    name : str
    is_nominal : bool
    coordinates : float64 array of shape (sample_count,)
        NaN for a missing cell.
    scaled_values : float64 array of shape (sample_count,)
        The numbers whose differences are the gaps of a numeric feature.
    tick_labels : sequence of str
        Labels at equal intervals from 0 to 1.
    gap_error : float
        A bound on the rounding error of `compute_gaps`.
    """

    def __init__(self, table: DecisionTable, parameters: Parameters, feature: int) -> None:
        column = table.values[:, feature]
        levels = table.levels[feature]
        known_values = column[~np.isnan(column)]
        minimum = float(known_values.min()) if len(known_values) else 0.0
        maximum = float(known_values.max()) if len(known_values) else 0.0
        # Halving first keeps the range finite even if it spans all floats.
        half_range = (maximum / 2 - minimum / 2) or 0.5

        self.feature = feature
        self.name = table.names[feature]
        self.is_nominal = bool(levels)
        self.coordinates: NDArray[np.float64] = (column / 2 - minimum / 2) / half_range
        self.tick_labels: Sequence[str] = (f"{minimum:.4g}", f"{maximum:.4g}")
        if levels:
            self.tick_labels = levels[int(minimum) : int(maximum) + 1]
        elif parameters.discretize:
            self.tick_labels = [f"bin {label}" for label in self.tick_labels]

        is_scaled = parameters.scale != "none"
        self.scaled_values: NDArray[np.float64] = self.coordinates if is_scaled else column
        self._half_scaled_range = 0.5 if is_scaled else half_range
        self._missing_gap = 0.0 if parameters.missing == "match" else 1.0
        self._level_spacing = 0.5 / half_range
        # Subtracting values that are large beside their range amplifies their rounding error.
        amplification = max(1.0, abs(minimum) / half_range, abs(maximum) / half_range)
        self.gap_error = _RELATIVE_GAP_ERROR * amplification * self._half_scaled_range

    def compute_gaps(self, sample: int, coordinates: NDArray[np.float64]) -> NDArray[np.float64]:
        """Return the gap from `sample` to each of `coordinates`, in the units of the radius."""
        origin = self.coordinates[sample]
        differences = np.abs(coordinates - origin)
        if self.is_nominal:
            gaps = (differences > self._level_spacing / 2).astype(float)
        else:
            with np.errstate(all="ignore"):
                gaps = np.minimum(differences * self._half_scaled_range * 2, _MAX_FLOAT)
        is_one_missing = np.isnan(coordinates) != np.isnan(origin)
        missing_gaps = np.where(is_one_missing, self._missing_gap, 0.0)
        return np.asarray(np.where(np.isnan(differences), missing_gaps, gaps))


def make_class_axis(table: DecisionTable) -> FeatureAxis:
    """Return the classes of `table` as a nominal axis, whose index is that of no feature."""
    class_table = replace(
        table,
        values=table.labels[:, None].astype(float),
        names=(table.target,),
        levels=(table.class_names,),
    )
    axis = FeatureAxis(class_table, Parameters(), 0)
    axis.feature = table.n_features
    return axis


def combine_gaps(
    gaps: Sequence[NDArray[np.float64]], power: int | None, shape: tuple[int, ...]
) -> NDArray[np.float64]:
    """Return the Minkowski distances of `gaps`, one array for each feature, broadcast to `shape`.

    A `power` of None gives the Chebyshev distances. Without features, every distance is 0.
    """
    largest_gaps = np.zeros(shape)
    for feature_gaps in gaps:
        largest_gaps = np.maximum(largest_gaps, feature_gaps)
    if power is None or not gaps:
        return largest_gaps
    # Dividing by the largest gap keeps high powers from overflowing.
    divisors = np.where(largest_gaps > 0, largest_gaps, 1)
    with np.errstate(all="ignore"):
        total = sum((feature_gaps / divisors) ** power for feature_gaps in gaps)
        return np.asarray(np.minimum(largest_gaps * total ** (1 / power), _MAX_FLOAT))
