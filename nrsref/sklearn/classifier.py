"""`NeighborhoodClassifier`: the neighborhood classifier, NEC, as a scikit-learn estimator."""

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import validation

from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.neighborhood_vote import DEFAULT_WIDTH, NeighborhoodVote
from nrsref.readers.frames import convert_to_raw_table
from nrsref.readers.raw_table import RawColumn
from nrsref.sklearn.inputs import encode_labels, validate_features, validate_training_data
from nrsref.table import DecisionTable
from nrsref.text import quote_truncated

_UNSEEN_CATEGORY_CODE = -1


@dataclass(eq=False, repr=False)
class NeighborhoodClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The neighborhood classifier of Hu, Yu and Xie (2008), for numeric and nominal features.

    With d the distances from a new sample to the training samples, the radius is
    min d + width (max d - min d). The commonest class within it wins, and the first on a tie.
    Numeric features are min-max scaled on the training samples. Every column is a feature.

    Parameters
    ----------
    width : float
        From 0, for the nearest samples only, to 1, for all of them.
    metric : {"euclidean", "manhattan", "chebyshev"} or int
        The distance, or Minkowski's p.
    missing : {"value", "match"}
        A missing cell is a distinct value, or matches every value.
    nominal : sequence of int or str, optional
        The indices or names of numeric columns to treat as nominal. Text and unordered categorical
        columns always are.

    Attributes
    ----------
    classes_ : ndarray of shape (class_count,)
        The sorted labels.
    is_nominal_ : ndarray of bool, shape (feature_count,)
        Whether each feature is nominal.

    Examples
    --------
    >>> X = [[0.1, "red"], [0.2, None], [0.9, "blue"]]
    >>> NeighborhoodClassifier().fit(X, ["a", "a", "b"]).predict([[0.8, "blue"]]).tolist()
    ['b']
    """

    width: float = DEFAULT_WIDTH
    _: KW_ONLY
    metric: str | int = "euclidean"
    missing: str = "value"
    nominal: Sequence[int | str] | None = None

    def fit(self, X: Any, y: Any) -> Self:
        """Store the training samples.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (sample_count, feature_count)
            The features. NaN, None and `pd.NA` are missing cells.
        y : array-like of shape (sample_count,)
            The class labels.

        Returns
        -------
        self
        """
        X, y = validate_training_data(self, X, y)
        classes, labels = encode_labels(y)
        # The table only decides the column types, so any two classes serve.
        table = DecisionTable.from_arrays(
            X, labels == 0, nominal=() if self.nominal is None else self.nominal, id="none"
        )
        columns = convert_to_raw_table(X).columns
        is_nominal = table.is_nominal | [column.has_text for column in columns]
        self._category_codes = {
            feature: {text: code for code, text in enumerate(columns[feature].factorized.texts)}
            for feature in np.flatnonzero(is_nominal).tolist()
        }
        self._vote = NeighborhoodVote(
            self._encode_columns(columns),
            labels,
            is_nominal,
            width=self.width,
            metric=self.metric,
            missing=self.missing,
        )
        self.classes_ = classes
        self.is_nominal_ = is_nominal
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the share of each class in each sample's neighborhood.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (sample_count, feature_count)
            The features. A category that `fit` did not see differs from all others.

        Returns
        -------
        ndarray of shape (sample_count, class_count)
        """
        validation.check_is_fitted(self)
        X = validate_features(self, X, min_sample_count=1)
        validation.validate_data(self, X, skip_check_array=True, reset=False)
        votes = self._vote.count_votes(self._encode_columns(convert_to_raw_table(X).columns))
        return np.asarray(votes / votes.sum(axis=1, keepdims=True))

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the commonest class in each sample's neighborhood.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (sample_count, feature_count)
            As for `predict_proba`.

        Returns
        -------
        ndarray of shape (sample_count,)
        """
        class_indices = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[class_indices])

    def _encode_columns(self, columns: Sequence[RawColumn]) -> NDArray[np.float64]:
        """Return the numbers and category codes of `columns`, with NaN for a missing cell."""
        return np.column_stack(
            [
                _encode_categories(column, self._category_codes[feature])
                if feature in self._category_codes
                else _validate_numbers(column, feature)
                for feature, column in enumerate(columns)
            ]
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags


def _encode_categories(column: RawColumn, code_by_text: dict[str, int]) -> NDArray[np.float64]:
    codes = column.map_cells(lambda text: code_by_text.get(text, _UNSEEN_CATEGORY_CODE), float)
    return np.where(column.missing_mask, math.nan, codes)


def _validate_numbers(column: RawColumn, feature: int) -> NDArray[np.float64]:
    is_invalid = column.text_mask | np.isinf(column.values)
    if is_invalid.any():
        row_index = int(is_invalid.argmax())
        raise InputError(
            f"feature {feature} is numeric, and {quote_truncated(column.get_text(row_index))} in "
            f"row {row_index} of X is not a finite number",
            kind=ErrorKind.INVALID_DATA,
            parameter="X",
        )
    return column.values
