"""The result of a comparison, and its stored form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from nrsref.errors import InputError
from nrsref.evaluation.comparison_data import COMPARISON_FORMAT
from nrsref.evaluation.comparison_ranks import RankAnalysis, RankTestResults
from nrsref.evaluation.config import CrossValidationConfig
from nrsref.evaluation.results import CrossValidationResult, FoldSelection, StabilityResult
from nrsref.evaluation.scoring import tabulate_metrics
from nrsref.messages import Message, to_command_line
from nrsref.table import DecisionTable

if TYPE_CHECKING:
    from nrsref.evaluation.reports.comparison_report import ComparisonReport

_EMPTY: Mapping[str, Any] = MappingProxyType({})


class TableResults(NamedTuple):
    """The results on one table. Each mapping is by label.

    `results` has every selector that is not in `failures`, with a ranking baseline at the sizes of
    the first method in it. `at_equal_sizes[method][baseline]` has it at the sizes of `method`.
    The details are `selections`, which are made on all rows, `sweeps`, with a result for each
    setting of a grid, and `ranking_curves`, with one for each size. `source_digest` is of the
    table before any noise was added or row dropped.
    """

    table: DecisionTable
    results: Mapping[str, CrossValidationResult]
    at_equal_sizes: Mapping[str, Mapping[str, CrossValidationResult]]
    notes: tuple[str, ...]
    failures: Mapping[str, InputError] = _EMPTY
    detail_failures: Mapping[str, InputError] = _EMPTY
    selections: Mapping[str, FoldSelection] = _EMPTY
    sweeps: Mapping[str, Sequence[CrossValidationResult]] = _EMPTY
    ranking_curves: Mapping[str, Sequence[CrossValidationResult]] = _EMPTY
    optimistic: TableResults | None = None
    source_digest: str = ""

    def compute_stability_ratio(self, label: str) -> float | None:
        """Return the stability ratio of the selector `label`."""
        return StabilityResult(self.results[label].subsets, self.table.names).ratio

    def list_failure_notes(self, name: str) -> list[str]:
        """Return a sentence for each failure, under the table's `name`."""
        notes: list[str] = [
            Message(t"{name}: {subject}{label} failed: {error}")
            for subject, errors in (("", self.failures), ("a detail of ", self.detail_failures))
            for label, error in errors.items()
        ]
        if self.optimistic:
            notes += self.optimistic.list_failure_notes(f"{name}, optimistic")
        return notes

    def to_dict(self) -> dict[str, Any]:
        """Return the description of the table and the results as plain data."""
        return {
            "samples": self.table.n_samples,
            "features": self.table.n_features,
            "classes": len(self.table.class_names),
            "nominal_features": int(self.table.is_nominal.sum()),
            "missing_cells": int(np.isnan(self.table.values).sum()),
            "sha256": self.source_digest,
            **self._serialize_results(),
            "optimistic": self.optimistic and self.optimistic._serialize_results(),
        }

    def _serialize_results(self) -> dict[str, Any]:
        return {
            "results": {
                label: {
                    **_serialize_result(result),
                    "seconds": result.seconds,
                    "stability": self.compute_stability_ratio(label),
                    "settings": result.settings,
                    "subsets": _serialize_subsets(result, self.table),
                }
                for label, result in self.results.items()
            },
            "at_equal_sizes": {
                method: {
                    baseline: _serialize_result(result) for baseline, result in results.items()
                }
                for method, results in self.at_equal_sizes.items()
            },
            "failures": {label: to_command_line(error) for label, error in self.failures.items()},
            "selections": {
                label: {
                    "features": list(features),
                    "names": [self.table.names[feature] for feature in features],
                    "setting": dict(setting),
                }
                for label, (features, setting, _) in self.selections.items()
            },
            "sweeps": _serialize_curves(self.sweeps),
            "ranking_curves": _serialize_curves(self.ranking_curves),
        }


def _serialize_result(result: CrossValidationResult) -> dict[str, Any]:
    data: dict[str, Any] = result.to_dict() | tabulate_metrics(result.scores)
    for classifier, metrics in data["classifiers"].items():
        metrics |= tabulate_metrics(result.scores, classifier)
    return data


def _serialize_subsets(result: CrossValidationResult, table: DecisionTable) -> Any:
    """Return each fold's features, or None if every fold has all features."""
    return None if result.size.mean == table.n_features else list(map(list, result.subsets))


def _serialize_curves(curves: Mapping[str, Sequence[CrossValidationResult]]) -> dict[str, Any]:
    return {
        label: [
            {"setting": point.settings[0], "size": point.size.mean} | tabulate_metrics(point.scores)
            for point in points
        ]
        for label, points in curves.items()
    }


@dataclass(frozen=True, repr=False, kw_only=True)
class ComparisonResult:
    """What `compare` returns.

    Attributes
    ----------
    tables : mapping
        By table name, a record whose `results` map each label to a `CrossValidationResult`, and
        whose `at_equal_sizes[method][baseline]` is a ranking baseline at the sizes of a method.
        Its `failures` map a label to its error, and `optimistic` is a record of the same kind.
    labels, method_labels, ranking_baseline_labels : tuple of str
        The labels of the methods and then the baselines; of the methods alone; and of the
        baselines that are truncated to a method's size.
    method_options : mapping
        By label, the name and options of each nrsref method, as plain data.
    config : CrossValidationConfig
        The classifiers, folds, repeats, seed and noise.
    rank_by, level, metrics, control, details
        The arguments of `compare`.
    versions : mapping
        The versions of Python and of the packages that computed the results.
    general_notes : tuple of str
        Those of `notes` that are about no one table.
    reused_cell_count, computed_cell_count : int
        How many cells were read from the cache, and how many were computed. A cell is one
        selector on one fold.
    experiment : mapping or None
        The content of an experiment file that repeats the run, if it was started from one.
    """

    tables: Mapping[str, TableResults]
    labels: tuple[str, ...]
    method_labels: tuple[str, ...]
    ranking_baseline_labels: tuple[str, ...]
    method_options: Mapping[str, Mapping[str, Any]]
    config: CrossValidationConfig
    rank_by: str
    level: float
    metrics: tuple[str, ...]
    control: str
    details: bool
    versions: Mapping[str, str]
    general_notes: tuple[str, ...]
    reused_cell_count: int
    computed_cell_count: int
    experiment: Mapping[str, Any] | None = None

    @cached_property
    def _rank_analysis(self) -> RankAnalysis:
        scores = [
            {
                label: score.mean
                for label, result in table.results.items()
                if (score := result.scores.get_metric(self.rank_by))
            }
            for table in self.tables.values()
        ]
        return RankAnalysis(scores, self.labels, self.level)

    @property
    def ranks(self) -> list[list[float]]:
        """For each table without a failure, the rank of each label. The best has rank 1."""
        return self._rank_analysis.ranks

    @property
    def mean_ranks(self) -> dict[str, float]:
        """The mean rank over the tables, by label."""
        return self._rank_analysis.mean_ranks

    @property
    def tests(self) -> RankTestResults | None:
        """The `friedman`, `iman_davenport` and `nemenyi` tests. None with one table or label."""
        return self._rank_analysis.tests

    @property
    def cliques(self) -> list[list[str]]:
        """The maximal groups of labels, best first, in which Nemenyi's test finds no difference."""
        return self._rank_analysis.cliques

    @property
    def failure_notes(self) -> list[str]:
        """A sentence for each method or baseline that failed on a table."""
        tables = self.tables.items()
        return [note for name, table in tables for note in table.list_failure_notes(name)]

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences for the user."""
        notes: list[str] = [
            Message(t"{name}: {note}")
            for name, table in self.tables.items()
            for note in table.notes
        ]
        notes += [*self.general_notes, *self.failure_notes]
        if len(self.ranks) < len(self.tables):
            notes.append(
                f"Means and ranks are over the {len(self.ranks)} of {len(self.tables)} tables on "
                "which no ranked method failed."
            )
        if not self.tests:
            notes.append("The rank tests need two or more tables, and two methods or baselines.")
        return tuple(notes)

    @cached_property
    def report(self) -> ComparisonReport:
        """Every table and figure of the comparison."""
        from nrsref.evaluation.reports.comparison_report import ComparisonReport

        return ComparisonReport(self.to_dict())

    def to_dict(self) -> dict[str, Any]:
        """Return plain data in the format `nrsref-comparison/2`."""
        return {
            "format": COMPARISON_FORMAT,
            **self.config.to_dict(),
            "classifiers": list(self.config.classifiers),
            "labels": list(self.labels),
            "method_labels": list(self.method_labels),
            "ranking_baseline_labels": list(self.ranking_baseline_labels),
            "methods": dict(self.method_options),
            "rank_by": self.rank_by,
            "level": self.level,
            "metrics": list(self.metrics),
            "control": self.control,
            "details": self.details,
            "tables": {name: table.to_dict() for name, table in self.tables.items()},
            "mean_ranks": self.mean_ranks,
            "tests": self.tests.to_dict() if self.tests else None,
            "versions": dict(self.versions),
            "experiment": self.experiment,
            "notes": list(self.notes),
        }

    def to_frame(self) -> Any:
        """Return a `pandas.DataFrame` with a row for each protocol, table, label and classifier."""
        return self.report.to_frame()

    def _repr_html_(self) -> str:
        return self.report._repr_html_()

    def __repr__(self) -> str:
        ranks = ", ".join(f"{label} {rank:.2f}" for label, rank in self.mean_ranks.items())
        return f"<Comparison on {len(self.tables)} tables, mean ranks: {ranks}>"
