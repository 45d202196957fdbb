"""The result of tuning."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from nrsref.evaluation.grids import GridSetting, ParameterGrid
from nrsref.evaluation.scoring import (
    ClassifierScores,
    beats_majority,
    compute_threshold_free_score,
    tabulate_metrics,
)
from nrsref.methods import Granulation, Method
from nrsref.parameters import Parameters
from nrsref.rendering.frames import make_frame
from nrsref.scorer import Subset
from nrsref.selection import Result

TUNING_FORMAT = "nrsref-tuning/1"
_ACCURACY_WEIGHT = 0.618
# Scores that differ only by rounding error tie.
_SCORE_DECIMAL_PLACES = 12


def compute_index_h(accuracy: float, subset_size: float, feature_count: int) -> float:
    """Return h = (1 - 0.618)(1 - r) + 0.618 c (vpnrs section 5.3).

    r is `subset_size` / `feature_count`, and c is `accuracy`.

    >>> round(compute_index_h(accuracy=0.9, subset_size=3, feature_count=12), 4)
    0.8427
    """
    reduction = 1 - subset_size / feature_count
    return (1 - _ACCURACY_WEIGHT) * reduction + _ACCURACY_WEIGHT * accuracy


def serialize_options(method: Method, parameters: Parameters) -> dict[str, Any]:
    """Return the options of `method` that apply, as plain data."""
    return {
        name: value.name if isinstance(value, Granulation) else value
        for name, value in method.get_effective_options(parameters).items()
    }


@dataclass(frozen=True)
class TuningTrial:
    """The cross-validation of one setting.

    Attributes
    ----------
    setting : mapping
        The value of each tuned option.
    subsets : tuple of tuple of int
        The features selected in each fold.
    feature_count : int
        The number of features in the table.
    scores : ClassifierScores
        The held-out accuracies.
    """

    setting: GridSetting
    subsets: tuple[Subset, ...]
    feature_count: int
    scores: ClassifierScores

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of features selected in each fold."""
        return tuple(map(len, self.subsets))

    @property
    def mean_size(self) -> float:
        """The mean number of selected features."""
        return fmean(self.sizes)

    def get_score(self, by: str) -> float:
        """Return the value of a tuning criterion.

        Parameters
        ----------
        by : {"accuracy", "balanced", "h", "auc"}
            The criterion. Only a tuning by `"auc"` records the AUC; otherwise that gives the
            balanced accuracy.

        Returns
        -------
        float
        """
        if by == "h":
            return compute_index_h(self.scores.accuracy().mean, self.mean_size, self.feature_count)
        if by == "auc":
            return compute_threshold_free_score(self.scores)
        return self.scores.get_accuracy(by).mean

    def to_dict(self) -> dict[str, Any]:
        """Return the trial as plain data."""
        auc = self.scores.get_metric("auc")
        return {
            "setting": dict(self.setting),
            "size": self.mean_size,
            "h": self.get_score("h"),
            **({"auc": auc.mean} if auc else {}),
            **self.scores.to_dict(),
        }


def is_informative(trial: TuningTrial, criterion: str) -> bool:
    """Return whether the accuracy in `criterion` shows that `trial` beats the majority class."""
    kind = "balanced" if criterion == "balanced" else "accuracy"
    return criterion == "auc" or beats_majority(trial.scores, kind)


def rank_trials(trials: Sequence[TuningTrial], criterion: str) -> list[TuningTrial]:
    """Sort `trials`, best first: by `criterion`, then by size, then in their given order.

    Trials that do not beat the majority class follow the others, and those that select nothing
    come last.
    """

    def get_sort_key(trial: TuningTrial) -> tuple[bool, bool, float, float]:
        score = round(trial.get_score(criterion), _SCORE_DECIMAL_PLACES)
        return trial.mean_size == 0, not is_informative(trial, criterion), -score, trial.mean_size

    return sorted(trials, key=get_sort_key)


@dataclass(frozen=True, repr=False, kw_only=True)
class TuningResult:
    """What `tune` returns.

    Attributes
    ----------
    grid : mapping
        The values that were tried, by option.
    by : {"accuracy", "balanced", "h", "auc"}
        The criterion that was maximized: `"auc"` if no setting beat the majority class.
    seed : int
        The seed of the folds and the classifiers.
    trials : tuple of TuningTrial
        One for each setting. The first option of `grid` varies fastest.
    best : TuningTrial
        The recommended trial.
    result : Result
        The selection on the whole table under the recommended setting.
    optimistic : tuple of TuningTrial
        If requested, the same settings with the features selected before cross-validation.
    notes : tuple of str
        Sentences for the user.
    """

    grid: ParameterGrid
    by: str
    seed: int
    trials: tuple[TuningTrial, ...]
    best: TuningTrial
    result: Result
    optimistic: tuple[TuningTrial, ...]
    notes: tuple[str, ...]

    @property
    def setting(self) -> dict[str, Any]:
        """The recommended value of each tuned option, as keywords for `nrsref.select`."""
        return dict(self.best.setting)

    @property
    def fold_count(self) -> int:
        """The number of folds that were used."""
        return len(self.best.sizes)

    def to_dict(self) -> dict[str, Any]:
        """Return plain data in the format `nrsref-tuning/1`."""
        result = self.result
        return {
            "format": TUNING_FORMAT,
            "method": result.method.name,
            "parameters": serialize_options(result.method, result.parameters),
            "by": self.by,
            "folds": self.fold_count,
            "seed": self.seed,
            "setting": self.setting,
            "selected": list(result.selected),
            "names": list(result.names),
            "best": self.best.to_dict(),
            "trials": [trial.to_dict() for trial in self.trials],
            "optimistic": [trial.to_dict() for trial in self.optimistic] or None,
            "notes": list(self.notes),
        }

    def to_frame(self) -> Any:
        """Return a `pandas.DataFrame` with a row for each trial: its setting, metrics and size."""
        records = [
            {
                **trial.setting,
                **tabulate_metrics(trial.scores),
                "h": trial.get_score("h"),
                "size": trial.mean_size,
                "best": trial is self.best,
            }
            for trial in self.trials
        ]
        for record, trial in zip(records, self.optimistic, strict=False):
            record[f"optimistic_{self.by}"] = trial.get_score(self.by)
        return make_frame(records)

    def _repr_html_(self) -> str:
        from nrsref.evaluation.reports.notebook import render_tuning

        return render_tuning(self)

    def __repr__(self) -> str:
        return f"<Tuning of {self.result.method.name}: {self.setting}, {list(self.result.names)}>"
