"""The stored form of a comparison, from which every report is made."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nrsref.domains import ChoiceDomain
from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.arguments import parse_list
from nrsref.evaluation.comparison_ranks import RankAnalysis
from nrsref.evaluation.scoring import METRIC_COLUMNS, METRIC_TITLES, MeanStd
from nrsref.statistics.significance import DEFAULT_LEVEL, LEVEL_DOMAIN

COMPARISON_FORMAT = "nrsref-comparison/2"
RELEASED_FORMAT = "nrsref-comparison/1"

type StoredRecord = Mapping[str, Any]
"""A JSON object in a stored comparison."""


def validate_report_options(
    labels: list[str], rank_by: Any, level: Any, metrics: Any, control: Any
) -> dict[str, Any]:
    """Return the options that change a report and no result, under their stored keys."""
    metric_domain = ChoiceDomain(tuple(METRIC_TITLES))
    metrics = parse_list(METRIC_TITLES if metrics is None else metrics) or [""]
    if control is not None and control not in labels:
        raise InputError(
            f"control must be the label of a method or baseline ({', '.join(labels)}), not "
            f"{control!r}",
            kind=ErrorKind.UNKNOWN_NAME,
            parameter="control",
        )
    return {
        "rank_by": metric_domain.validate("rank_by", rank_by),
        "level": LEVEL_DOMAIN.validate("level", level),
        "metrics": tuple(
            dict.fromkeys(metric_domain.validate("metrics", name) for name in metrics)
        ),
        "control": labels[0] if control is None else control,
    }


def upgrade_comparison(data: StoredRecord) -> dict[str, Any]:
    """Return `data` with the top-level keys of the current format, derived if it is older."""
    if data["format"] == COMPARISON_FORMAT:
        return dict(data)
    if data["format"] != RELEASED_FORMAT:
        raise InputError(
            f"the format is {data['format']!r}, and this version of nrsref reads {RELEASED_FORMAT} "
            f"and {COMPARISON_FORMAT}",
            kind=ErrorKind.INVALID_DATA,
        )
    table = next(iter(data["tables"].values()))
    labels = list(table["results"])
    return {
        **data,
        "classifiers": list(table["results"][labels[0]]["classifiers"]),
        "labels": labels,
        "method_labels": list(table["at_equal_sizes"]),
        "ranking_baseline_labels": list(table["at_equal_sizes"][labels[0]]),
        "level": data["tests"]["nemenyi"]["level"] if data["tests"] else DEFAULT_LEVEL,
        "metrics": list(METRIC_TITLES),
        "control": labels[0],
        "details": False,
        "versions": {},
        "experiment": None,
    }


def get_stored_metric(
    result: StoredRecord, metric: str, classifier: str | None = None
) -> MeanStd | None:
    """Return `metric` of `classifier`, or of the mean of all. None if `result` lacks it."""
    metrics = result if classifier is None else result["classifiers"][classifier]
    key = METRIC_COLUMNS[metric]
    return None if metrics.get(key) is None else MeanStd(metrics[key], metrics[f"{key}_std"])


@dataclass(frozen=True)
class ProtocolView:
    """The results in the upgraded comparison `data` under one protocol."""

    data: StoredRecord
    is_optimistic: bool = False

    @cached_property
    def tables(self) -> dict[str, StoredRecord]:
        """Each table's description and results, by name."""
        return {
            name: {**table, **table["optimistic"]} if self.is_optimistic else table
            for name, table in self.data["tables"].items()
        }

    @property
    def name(self) -> str:
        return "optimistic" if self.is_optimistic else "held-out"

    @property
    def key_prefix(self) -> str:
        return "optimistic-" if self.is_optimistic else ""

    def mark_title(self, title: str) -> str:
        """Return `title`, with a warning if the protocol is optimistic."""
        return f"Optimistic (selected on all rows): {title}" if self.is_optimistic else title

    def get_scores(self, metric: str, classifier: str | None = None) -> list[dict[str, MeanStd]]:
        """Return, for each table, the value of `metric` for each label that has one."""
        return [
            {
                label: score
                for label, result in table["results"].items()
                if (score := get_stored_metric(result, metric, classifier))
            }
            for table in self.tables.values()
        ]

    def analyze_ranks(self, classifier: str | None = None, metric: str = "") -> RankAnalysis:
        """Rank the labels by `metric`, which is by default the comparison's `rank_by`."""
        scores = self.get_scores(metric or self.data["rank_by"], classifier)
        means = [{label: score.mean for label, score in row.items()} for row in scores]
        return RankAnalysis(means, self.data["labels"], self.data["level"])
