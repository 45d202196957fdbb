"""The results of selecting and testing in each fold."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple

from nrsref.evaluation.grids import GridSetting
from nrsref.evaluation.scoring import METRIC_COLUMNS, ClassifierScores, FoldCounts, MeanStd
from nrsref.rendering.frames import make_frame
from nrsref.scorer import Subset


class FoldSelection(NamedTuple):
    """One training fold's features in order of selection, its tuned setting, and the time taken."""

    features: Subset
    setting: GridSetting
    seconds: float


class FoldResult(NamedTuple):
    """One training fold's selection, and its counts on the held-out rows."""

    selection: FoldSelection
    counts: FoldCounts


@dataclass(frozen=True)
class CrossValidationResult:
    """The results of one selector in all folds.

    Attributes
    ----------
    selections : tuple of FoldSelection
        For each fold, the selected `features`, the tuned `setting` and the `seconds` taken.
    scores : ClassifierScores
        The held-out accuracies.
    """

    selections: tuple[FoldSelection, ...]
    scores: ClassifierScores

    @property
    def subsets(self) -> tuple[Subset, ...]:
        """The features that each fold selected."""
        return tuple(selection.features for selection in self.selections)

    @property
    def size(self) -> MeanStd:
        """The number of selected features."""
        return MeanStd.from_values([len(subset) for subset in self.subsets])

    @property
    def seconds(self) -> float:
        """The mean time of one selection, including its tuning."""
        return fmean(selection.seconds for selection in self.selections)

    @property
    def settings(self) -> list[dict[str, Any]]:
        """The setting that each fold tuned, and the radius that a method chose itself, if any."""
        return [dict(selection.setting) for selection in self.selections]

    def to_dict(self) -> dict[str, Any]:
        """Return the accuracies and sizes as plain data. Times are omitted, as they vary."""
        return {**self.scores.to_dict(), "size": self.size.mean, "size_std": self.size.std}

    def to_frame(self) -> Any:
        """Return a `pandas.DataFrame` with a row for each fold and classifier.

        It has the fold's metrics, its subset, each tuned option and the selection's `seconds`.
        """
        return make_frame(
            {
                "fold": index,
                "classifier": classifier,
                **{
                    column: counts.compute_metric(metric, classifier)
                    for metric, column in METRIC_COLUMNS.items()
                },
                "size": len(selection.features),
                "subset": selection.features,
                **selection.setting,
                "seconds": selection.seconds,
            }
            for index, (selection, counts) in enumerate(
                zip(self.selections, self.scores.fold_counts, strict=True)
            )
            for classifier in self.scores.classifiers
        )


def combine_folds(fold_results: Iterable[FoldResult]) -> CrossValidationResult:
    """Combine one selector's `fold_results`."""
    selections, fold_counts = zip(*fold_results, strict=True)
    return CrossValidationResult(selections, ClassifierScores(fold_counts))


@dataclass(frozen=True, repr=False)
class StabilityResult:
    """The agreement between the folds' subsets (gini, "Evaluation of algorithm stability").

    Attributes
    ----------
    subsets : tuple of tuple of int
        The features that each training fold selected.
    feature_names : tuple of str
        The names of all features of the table.
    notes : tuple of str
        Sentences for the user.

    Examples
    --------
    >>> result = StabilityResult(((0, 1), (0, 2), (1, 0), (0, 3)), ("a", "b", "c", "d"))
    >>> result.votes, result.selected, result.ratio
    ({0: 4, 1: 2, 2: 1, 3: 1}, (0, 1), 0.5)
    """

    subsets: tuple[Subset, ...]
    feature_names: tuple[str, ...]
    notes: tuple[str, ...] = ()

    @property
    def votes(self) -> dict[int, int]:
        """The number of folds that selected each feature, in descending order. Zero is omitted."""
        # Sorting first breaks ties by feature index.
        features = sorted(feature for subset in self.subsets for feature in subset)
        return dict(Counter(features).most_common())

    @property
    def selected(self) -> Subset:
        """The majority vote: the features that at least half of the folds selected."""
        fold_count = len(self.subsets)
        return tuple(feature for feature, count in self.votes.items() if 2 * count >= fold_count)

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the features in `selected`."""
        return tuple(self.feature_names[feature] for feature in self.selected)

    @property
    def ratio(self) -> float | None:
        """The fraction of the features with a vote that have a majority. None without a vote."""
        return len(self.selected) / len(self.votes) if self.votes else None

    def to_dict(self) -> dict[str, Any]:
        """Return the vote as plain data."""
        return {
            "ratio": self.ratio,
            "selected": list(self.selected),
            "names": list(self.names),
            "votes": [
                {"feature": feature, "name": self.feature_names[feature], "votes": count}
                for feature, count in self.votes.items()
            ],
            "subsets": [list(subset) for subset in self.subsets],
        }

    def to_frame(self) -> Any:
        """Return a `pandas.DataFrame` with a row for each feature that has a vote."""
        majority = set(self.selected)
        votes = self.to_dict()["votes"]
        records = (vote | {"majority": vote["feature"] in majority} for vote in votes)
        return make_frame(records, ["feature", "name", "votes", "majority"])

    def _repr_html_(self) -> str:
        from nrsref.evaluation.reports.notebook import render_stability

        return render_stability(self)

    def __repr__(self) -> str:
        return f"<Stability: ratio {self.ratio}, {list(self.names)}>"
