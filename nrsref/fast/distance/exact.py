"""The exact tier: differences as integer numerators over one denominator for each feature."""

import threading
from fractions import Fraction
from functools import lru_cache

import numpy as np

from nrsref.fast.arrays import Array, deduplicate_keys, iter_slices
from nrsref.fast.config import EngineConfig
from nrsref.table import DecisionTable

# No two decimals of 15 digits are the same float, so one that round-trips is the shortest.
_MAX_SHORT_DIGITS = 15
# The shortest decimal of a float has at most 17 significant digits.
_MAX_DIGITS = 17
_MAX_STORED_PLACES = 18
# The difference of two such integers fits int64.
_MAX_STORED_INTEGER = 4e18
_POWERS_OF_TEN = (10 ** np.arange(_MAX_SHORT_DIGITS + 1)).astype(float)
_PROBE_SAMPLE_COUNT = 4
_GCD_PROBE_COUNT = 16
# Between this and its inverse, a factor times any int64 fraction is a normal float64.
_MIN_FLOAT_SCALE_FACTOR = 1e-250
_UNSET = -1


@lru_cache(1 << 14)
def _parse_decimal(value: float) -> tuple[int, int]:
    """Return the shortest decimal of `value` as (digits, k), which means digits / 10^k."""
    mantissa, _, exponent = repr(value).partition("e")
    integer_part, _, fraction_part = mantissa.removesuffix(".0").partition(".")
    return int(integer_part + fraction_part), len(fraction_part) - int(exponent or 0)


def _convert_to_integer(value: float, decimal_places: int) -> int:
    """Return the shortest decimal of `value` times 10^decimal_places, which must be an integer."""
    digits, value_places = _parse_decimal(value)
    integer: int = digits * 10 ** (decimal_places - value_places)
    return integer


def has_short_decimals(columns: Array, denominator: Array) -> Array:
    """Return, for each of the `columns`, whether 15 digits over `denominator` represent it.

    `denominator` holds float64 powers of ten, and may add a leading axis by broadcasting.
    """
    with np.errstate(over="ignore"):
        integers = np.rint(columns * denominator)
    round_trips = integers / denominator == columns
    return np.asarray((round_trips & (np.abs(integers) < _POWERS_OF_TEN[-1])).all(axis=-2))


class RationalColumns:
    """The exact values of a table. A feature is converted on first use. This is thread-safe.

    Most features are stored as int64 numerators. An "unstored" feature has too many digits for
    int64, or too many distinct long decimals to convert them all for a few ambiguous pairs. Its
    values are converted to Python integers one at a time.

    Parameters
    ----------
    table : DecisionTable
    minima : ndarray of shape (feature_count,), dtype float64
    is_nominal_or_missing : ndarray of shape (feature_count,), dtype bool
    is_scaled : bool
        Whether each numeric feature is divided by its range.
    missing_matches : bool
        Whether a missing value has difference 0 from every value.
    config : EngineConfig
    """

    def __init__(
        self,
        table: DecisionTable,
        minima: Array,
        is_nominal_or_missing: Array,
        *,
        is_scaled: bool,
        missing_matches: bool,
        config: EngineConfig,
    ) -> None:
        self._table = table
        self._minima = minima
        self._is_scaled = is_scaled
        self._missing_matches = missing_matches
        self._max_eager_conversions = max(config.max_eager_conversions, table.n_samples // 4)
        self._max_block_features = config.chunk_size // table.n_samples
        # Rows are assigned in order of use, so the pages of unused rows are never touched.
        self._numerators = np.empty((table.n_features, table.n_samples), dtype=np.int64)
        self._stored_row_count = 0
        self._row_indices = np.full(table.n_features, _UNSET)
        self._denominators = np.ones(table.n_features, dtype=object)
        self._stored_denominators = np.ones(table.n_features, dtype=np.int64)
        # Set only for unstored features.
        self._decimal_places = np.full(table.n_features, _UNSET)
        self._is_nominal_or_missing = is_nominal_or_missing
        self._lock = threading.Lock()

    def get_denominators(self, features: Array) -> Array:
        """Return the denominators of `features`, as Python integers in an array of that shape."""
        self._ensure_converted(features)
        denominators: Array = self._denominators[features]
        return denominators

    def _ensure_converted(self, features: Array) -> None:
        with self._lock:
            unconverted = features[self._row_indices.take(features) == _UNSET]
            if len(unconverted):
                unconverted = np.flatnonzero(np.bincount(unconverted))
                for block in iter_slices(len(unconverted), self._max_block_features):
                    self._convert_features(unconverted[block])

    def get_column(self, feature: int) -> tuple[list[int], int]:
        """Return each sample's difference from the minimum of the numeric `feature`.

        The result is the numerators, with 0 for a missing value, and their denominator.
        """
        features = np.array([feature])
        (denominator,) = self.get_denominators(features)
        decimal_places = int(self._decimal_places[feature])
        if decimal_places == _UNSET:
            return self._numerators[self._row_indices[feature]].tolist(), denominator
        minimum = _convert_to_integer(float(self._minima[feature]), decimal_places)
        values = self._get_imputed_values(features)[0].tolist()
        numerators = [_convert_to_integer(value, decimal_places) - minimum for value in values]
        return numerators, denominator

    def scale_columns(self, features: Array, scale_factor: Fraction) -> Array:
        """Multiply the exact columns of `get_column` by `scale_factor`.

        Parameters
        ----------
        features : ndarray of shape (column_count,), dtype intp
        scale_factor : Fraction

        Returns
        -------
        ndarray of shape (column_count, sample_count), dtype float64
            Within 5 roundings of 2^-53, relatively.
        """
        self._ensure_converted(features)
        columns = np.empty((len(features), self._table.n_samples))
        is_stored = self._decimal_places[features] == _UNSET
        is_stored &= _MIN_FLOAT_SCALE_FACTOR < scale_factor < 1 / _MIN_FLOAT_SCALE_FACTOR
        if is_stored.any():
            stored_features = features[is_stored]
            factors = float(scale_factor) / self._stored_denominators[stored_features, None]
            columns[is_stored] = self._numerators[self._row_indices[stored_features]] * factors
        for index in np.flatnonzero(~is_stored).tolist():
            numerators, denominator = self.get_column(int(features[index]))
            multiplier = scale_factor.numerator
            divisor = scale_factor.denominator * denominator
            columns[index] = [numerator * multiplier / divisor for numerator in numerators]
        return columns

    def compute_differences(self, x: Array, y: Array, features: Array) -> tuple[Array, Array]:
        """Compute the exact difference of each pair on the corresponding feature.

        Parameters
        ----------
        x, y, features : ndarray of integers
            Indices that broadcast together.

        Returns
        -------
        numerators : ndarray of the broadcast shape
        denominators : ndarray of the shape of `features`
            Both have dtype int64, or hold Python integers if a feature is unstored.
        """
        self._ensure_converted(features)
        row_offsets = self._row_indices.take(features) * self._table.n_samples
        x_numerators = self._numerators.take(row_offsets + x)
        numerators = np.abs(x_numerators - self._numerators.take(row_offsets + y))
        if (self._decimal_places.take(features) != _UNSET).any():
            denominators = self._denominators.take(features)
            numerators = numerators.astype(object)
            self._fill_unstored_differences(numerators, x, y, features)
        else:
            denominators = self._stored_denominators.take(features)
        if not self._is_nominal_or_missing.take(features).any():
            return numerators, denominators

        is_categorical, is_different = self.compare_categories(x, y, features)
        return np.where(is_categorical, is_different * denominators, numerators), denominators

    def compare_categories(self, x: Array, y: Array, features: Array) -> tuple[Array, Array]:
        """Apply the rule for nominal and missing values, whose difference is 0 or 1.

        Parameters
        ----------
        x, y, features : ndarray of integers
            Indices that broadcast together.

        Returns
        -------
        is_categorical : ndarray of the broadcast shape, dtype bool
            Whether the feature is nominal or either value is missing.
        is_different : ndarray of the broadcast shape, dtype bool
            Where `is_categorical`, whether the difference is 1.
        """
        x_values = self._table.values[x, features]
        y_values = self._table.values[y, features]
        is_any_missing = np.isnan(x_values) | np.isnan(y_values)
        is_missing_different = np.isnan(x_values) ^ np.isnan(y_values)
        is_missing_different &= not self._missing_matches
        is_different = np.where(is_any_missing, is_missing_different, x_values != y_values)
        return is_any_missing | self._table.is_nominal[features], is_different

    def _fill_unstored_differences(
        self, numerators: Array, x: Array, y: Array, features: Array
    ) -> None:
        """Overwrite the elements of the object array `numerators` whose feature is unstored."""
        decimal_places = self._decimal_places.take(features)
        is_unstored = np.broadcast_to(decimal_places != _UNSET, numerators.shape)
        x_values = np.nan_to_num(self._table.values[x, features])
        y_values = np.nan_to_num(self._table.values[y, features])
        operands = (
            np.broadcast_to(array, numerators.shape)[is_unstored].tolist()
            for array in (x_values, y_values, decimal_places)
        )
        numerators[is_unstored] = [
            abs(_convert_to_integer(x_value, exponent) - _convert_to_integer(y_value, exponent))
            for x_value, y_value, exponent in zip(*operands, strict=True)
        ]

    def _get_imputed_values(self, features: Array) -> Array:
        """Return float64 values of shape (len(features), sample_count).

        A missing value is replaced by the feature's minimum, and a nominal one by 0.
        """
        columns = self._table.values.T[features]
        if self._is_nominal_or_missing.take(features).any():
            np.fmax(columns, self._minima[features, None], out=columns)
            columns[self._table.is_nominal[features]] = 0
        return columns

    def _convert_features(self, features: Array) -> None:
        """Convert short decimals in bulk, and the other features one at a time."""
        columns = self._get_imputed_values(features)
        # The first samples give a lower bound of the decimal places, which is usually enough.
        probes = np.ascontiguousarray(columns[:, :_PROBE_SAMPLE_COUNT].T)
        passes_probe = has_short_decimals(probes, _POWERS_OF_TEN[:, None, None])
        decimal_places = passes_probe.argmax(axis=0)
        is_pending = np.ones(len(features), dtype=bool)
        (indices,) = passes_probe.any(axis=0).nonzero()
        while len(indices):
            candidates = columns[indices]
            powers = _POWERS_OF_TEN[decimal_places[indices]]
            is_short = has_short_decimals(candidates.T, powers)
            if is_short.any():
                integers = np.rint(candidates[is_short] * powers[is_short, None]).astype(np.int64)
                short_indices = indices[is_short]
                self._store_numerators(
                    features[short_indices], integers, decimal_places[short_indices]
                )
                is_pending[short_indices] = False
            indices = indices[~is_short & (decimal_places[indices] < _MAX_SHORT_DIGITS)]
            decimal_places[indices] += 1
            indices = indices[passes_probe[decimal_places[indices], indices]]
        if is_pending.any():
            self._convert_long_features(features[is_pending], columns[is_pending])

    def _convert_long_features(self, features: Array, columns: Array) -> None:
        """Store each feature of long decimals if that is cheap, or else mark it as unstored."""
        sorted_columns = np.sort(columns, axis=1)
        is_distinct = np.ones(columns.shape, dtype=bool)
        np.greater(sorted_columns[:, 1:], sorted_columns[:, :-1], out=is_distinct[:, 1:])
        is_stored = np.count_nonzero(is_distinct, axis=1) <= self._max_eager_conversions
        if is_stored.any():
            # Features with few distinct values often share them, which makes the others cheap too.
            distinct_count = len(np.unique(sorted_columns[is_distinct]))
            is_stored |= distinct_count <= self._max_eager_conversions * len(features)
            is_stored[is_stored] = self._try_store_long_features(
                features[is_stored], columns[is_stored]
            )
        if not is_stored.all():
            self._mark_as_unstored(features[~is_stored], sorted_columns[~is_stored])

    def _try_store_long_features(self, features: Array, columns: Array) -> Array:
        """Store the `features` whose numerators fit int64, and return them as a boolean mask."""
        # Hashing removes most duplicates faster than sorting does.
        representatives, inverse = deduplicate_keys([columns.ravel().view(np.int64)])
        distinct_values, codes = np.unique(columns.take(representatives), return_inverse=True)
        codes = codes.take(inverse).reshape(columns.shape)
        digits, value_places = np.array([*map(_parse_decimal, distinct_values.tolist())]).T
        places = value_places.take(codes)
        decimal_places = places.max(axis=1, initial=0)
        max_magnitudes = _MAX_STORED_INTEGER * 10.0**-decimal_places
        fits: Array = np.abs(columns).max(axis=1) < max_magnitudes
        if not self._is_scaled:
            fits &= decimal_places <= _MAX_STORED_PLACES
        # Where a feature fits, only a 0 can need a larger power.
        powers = 10 ** np.arange(_MAX_STORED_PLACES + 1)
        integers = digits.take(codes) * powers.take(decimal_places[:, None] - places, mode="clip")
        self._store_numerators(features[fits], integers[fits], decimal_places[fits])
        return fits

    def _mark_as_unstored(self, features: Array, sorted_columns: Array) -> None:
        """Record the denominators and decimal places of `features`, but no numerators."""
        min_magnitudes = np.abs(sorted_columns).min(axis=1, where=sorted_columns != 0, initial=1)
        # This is one more decimal place than 17 digits need, in case the logarithm rounds up.
        all_decimal_places = (_MAX_DIGITS - np.floor(np.log10(min_magnitudes))).astype(int)
        extremes = zip(
            all_decimal_places.tolist(), sorted_columns[:, [0, -1]].tolist(), strict=True
        )
        self._denominators[features] = [
            max(_convert_to_integer(maximum, places) - _convert_to_integer(minimum, places), 1)
            if self._is_scaled
            else 10**places
            for places, (minimum, maximum) in extremes
        ]
        self._decimal_places[features] = all_decimal_places
        # Any valid row marks a feature as converted. Its content is never used.
        self._row_indices[features] = 0

    def _store_numerators(self, features: Array, integers: Array, decimal_places: Array) -> None:
        """Store `integers / 10^decimal_places` (int64, a row for each feature) in lowest terms."""
        numerators = integers - integers.min(axis=1, keepdims=True)
        if self._is_scaled:
            denominators = np.maximum(numerators.max(axis=1), 1)
        else:
            denominators = 10**decimal_places
        # Greatest common divisors are slow, and a few samples usually show that there is none.
        divisors = np.gcd(np.gcd.reduce(numerators[:, :_GCD_PROBE_COUNT], axis=1), denominators)
        (indices,) = (divisors > 1).nonzero()
        if len(indices):
            divisors[indices] = np.gcd(
                np.gcd.reduce(numerators[indices], axis=1), divisors[indices]
            )
            numerators[indices] //= divisors[indices, None]
            denominators //= divisors

        start = self._stored_row_count
        self._stored_row_count += len(features)
        self._numerators[start : self._stored_row_count] = numerators
        self._stored_denominators[features] = denominators
        self._denominators[features] = denominators.tolist()
        self._row_indices[features] = np.arange(start, self._stored_row_count)
