"""`NeighborhoodSelector`: a search as a scikit-learn transformer."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Self

import cloudpickle
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import validation

from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.method_selector import MethodSelector
from nrsref.evaluation.searches import run_search
from nrsref.evaluation.tables import resolve_table
from nrsref.evaluation.tuning import run_tuning
from nrsref.methods import DEFAULT_METHOD, Granulation, Method
from nrsref.methods.user_functions import RESERVED_NAMES
from nrsref.parameters import PARAMETER_SPECS
from nrsref.progress import ignore_progress
from nrsref.selection import Result
from nrsref.sklearn.frames import (
    convert_to_array,
    has_temporal_columns,
    is_polars_frame,
    make_zero_row,
    take_columns,
)
from nrsref.sklearn.inputs import encode_labels, validate_training_data
from nrsref.table import DecisionTable

# These can hold closures, which the standard pickler rejects.
_PLUGIN_PARAMETERS = ("method", "granulation")


@dataclass(eq=False, repr=False)
class NeighborhoodSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn selector that searches with neighborhood rough sets.

    Parameters
    ----------
    method : str or Method
        As for `nrsref.select`.
    radius : float or "auto", optional
        As for `nrsref.select`. By default `hangi-loo` chooses it, and other methods use 0.15.
    metric, scale, missing, threshold, alpha, inclusion, beta, max_features : optional
        As for `nrsref.select`. None is the method's default.
    prune, as_printed, ties, prefilter, ks_level, fisher_keep, relieff_keep : optional
        As for `nrsref.select`. None is the method's default.
    discretize, bins, granulation, neighbors, search, include : optional
        As for `nrsref.select`. None is the method's default.
    parameters : mapping, optional
        The values of the parameters that your own measure or granulation declares, by name.
    nominal : sequence of int or str, optional
        The indices or names of columns to treat as nominal features, whatever they hold. Text and
        unordered categorical columns are nominal anyway.
    id : int or str, optional
        The index or name of a column that names the samples, and is no feature. `"none"` makes
        every column a feature. By default identifiers are detected, as `nrsref.load` does.
    split_copies : bool
        Treat rows that were entered twice as independent samples.
    engine : {"fast", "reference"}
        As for `nrsref.select`.
    patient : bool
        As for `nrsref.select`.

    Attributes
    ----------
    selected_ : ndarray of int, shape (selected_count,)
        The indices of the selected features, in order of selection.
    significance_ : ndarray of float, shape (selected_count,)
        How much each of them improved the score. NaN if there is no earlier score, or no step
        added the feature.
    ranking_ : ndarray of int, shape (feature_count,)
        Each feature's position in `selected_`, from 1. The other features share the next rank.
    support_ : ndarray of bool, shape (feature_count,)
        Whether each feature is selected.
    steps_ : tuple of Step
        One for each feature added or removed, with its score, its ties and all candidates.
    stop_ : str
        Why the search stopped.
    radius_ : float
        The radius that was used.
    excluded_features_ : dict
        The index of each column that is no feature, such as an identifier, with the reason.
    notes_ : tuple of str
        Sentences for the user.
    """

    method: str | Method = DEFAULT_METHOD
    _: KW_ONLY
    radius: float | str | None = None
    metric: str | int | None = None
    scale: str | None = None
    missing: str | None = None
    threshold: float | None = None
    alpha: float | None = None
    inclusion: str | None = None
    beta: float | None = None
    max_features: int | None = None
    prune: bool | None = None
    as_printed: bool | None = None
    ties: str | None = None
    prefilter: str | None = None
    ks_level: float | None = None
    fisher_keep: int | None = None
    relieff_keep: int | None = None
    discretize: str | None = None
    bins: int | None = None
    granulation: str | Granulation | None = None
    neighbors: int | None = None
    search: str | None = None
    include: Sequence[int | str] | None = None
    parameters: Mapping[str, Any] | None = None
    nominal: Sequence[int | str] | None = None
    id: int | str | None = None
    split_copies: bool = False
    engine: str = "fast"
    patient: bool = False

    # Like a group splitter, the selector requests routed groups without `set_fit_request`.
    __metadata_request__fit: ClassVar = {"groups": True}

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Select features. If none is selected, a warning gives the cause.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (sample_count, feature_count)
            The features. NaN, None and `pd.NA` are missing cells.
        y : array-like of shape (sample_count,)
            The class labels.
        groups : array-like of shape (sample_count,), optional
            Each row's subject. The folds that choose a radius or a prefix keep a subject together.

        Returns
        -------
        self
        """
        selector = MethodSelector.from_options(self.method, self._get_search_options())
        table = self._make_table(X, y, groups)
        if selector.tuning:
            result = run_tuning(table, selector.search, selector.tuning, ignore_progress).result
        else:
            result = run_search(table, selector.search, {}, ignore_progress)
        self._store_result(result)
        return self

    def transform(self, X: Any) -> Any:
        """Reduce X to the selected columns, in their original order and with their values.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (sample_count, feature_count)
            The features.

        Returns
        -------
        array, sparse matrix or data frame of shape (sample_count, selected_count)
        """
        validation.check_is_fitted(self)
        indices = self.get_support(indices=True).tolist()
        if is_polars_frame(X) or has_temporal_columns(X):
            # scikit-learn would convert the whole frame to one array, and lose its column types.
            # It has no public getter for `set_output`, so a row of zeros shows the output's type,
            # and has the column names validated.
            zero_output = super().transform(make_zero_row(X))
            selected = take_columns(X, indices)
            if hasattr(zero_output, "columns") and (
                is_polars_frame(zero_output) or not is_polars_frame(X)
            ):
                return selected
            return convert_to_array(selected, len(X))
        if isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
            X = np.array(X, dtype=object)  # Numbers must not be converted to text.
        output = super().transform(X)
        if not np.ma.isMaskedArray(X):
            return output
        # A frame has no mask, so NaN replaces a masked cell in it.
        is_frame = hasattr(output, "columns")
        return np.where(X.mask, np.nan, X)[:, indices] if is_frame else X[:, indices]

    def _get_search_options(self) -> dict[str, Any]:
        options = {name: getattr(self, name) for name in (*PARAMETER_SPECS, "engine", "patient")}
        custom_values = {} if self.parameters is None else self.parameters
        if not isinstance(custom_values, Mapping) or not RESERVED_NAMES.isdisjoint(custom_values):
            raise InputError(
                "parameters must map the parameters that a measure or granulation declares to "
                f"their values, and not built-in options; it is {custom_values!r}",
                kind=ErrorKind.INVALID_VALUE,
                parameter="parameters",
            )
        return {**options, **custom_values}

    def _make_table(self, X: Any, y: Any, groups: Any) -> DecisionTable:
        """Validate the arguments of `fit`, and decide the columns' roles as `load` does."""
        X, labels = validate_training_data(self, X, y)
        _, class_indices = encode_labels(labels)
        # Only the numbers themselves show that a target is continuous.
        is_numeric = labels.dtype.kind in "iuf" and not hasattr(y, "cat")
        table = DecisionTable.from_arrays(
            X,
            labels if is_numeric else class_indices,
            nominal=() if self.nominal is None else self.nominal,
            id=self.id,
            groups=groups,
        )
        return resolve_table(table, split_copies=self.split_copies)

    def _store_result(self, result: Result) -> None:
        selected_count = len(result.selected)
        significances = {
            step.feature: step.significance for step in result.steps if step.action == "add"
        }
        self.selected_ = np.array(result.selected, dtype=np.intp)
        self.significance_ = np.array(
            [significances.get(feature) for feature in result.selected], dtype=float
        )
        self.ranking_ = np.full(result.table.n_features, selected_count + 1)
        self.ranking_[self.selected_] = np.arange(1, selected_count + 1)
        self.support_ = self.ranking_ <= selected_count
        self.steps_ = result.steps
        self.stop_ = result.stop
        self.radius_ = result.parameters.radius
        self.excluded_features_ = dict(result.table.excluded_features)
        self.notes_ = (*result.table.notes, *result.notes)
        if not result.selected:
            warnings.warn(f"Nothing is selected: {result.stop_event.diagnosis}.", stacklevel=3)

    def _get_support_mask(self) -> NDArray[np.bool_]:
        """Return `support_`. This is the abstract method of `SelectorMixin`."""
        validation.check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        for name in _PLUGIN_PARAMETERS:
            if isinstance(getattr(self, name), Method | Granulation):
                state[name] = cloudpickle.dumps(state[name])
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name in _PLUGIN_PARAMETERS:
            if isinstance(state.get(name), bytes):
                state = {**state, name: cloudpickle.loads(state[name])}
        super().__setstate__(state)
