"""The ranks of methods over several tables by one score, and the tests on them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any, NamedTuple

from nrsref import statistics


class RankTestResults(NamedTuple):
    """Whether the mean ranks differ at all, and by how much two of them must differ."""

    friedman: statistics.RankTest
    iman_davenport: statistics.RankTest
    nemenyi: statistics.CriticalDistance

    def to_dict(self) -> dict[str, Any]:
        """Return the tests as plain data."""
        # F is infinite if all tables have the same ranking, and JSON has no infinity.
        return {
            name: {key: None if value == math.inf else value for key, value in asdict(test).items()}
            for name, test in self._asdict().items()
        }


class RankAnalysis:
    """Ranks the `labels` that have any score, on the tables where all of those have one.

    `scores` has each table's scores by label. Higher is better.
    """

    def __init__(
        self, scores: Sequence[Mapping[str, float]], labels: Sequence[str], level: float
    ) -> None:
        self.labels = [label for label in labels if any(label in row for row in scores)]
        self.scores = [
            [row[label] for label in self.labels]
            for row in scores
            if row and len(row) == len(self.labels)
        ]
        self.level = level

    @property
    def columns(self) -> dict[str, tuple[float, ...]]:
        """The scores on the complete tables, by label. Empty if no table is complete."""
        return dict(zip(self.labels, zip(*self.scores, strict=True), strict=False))

    @cached_property
    def ranks(self) -> list[list[float]]:
        """For each complete table, the rank of each of `labels`. The best has rank 1."""
        return statistics.ranks(self.scores) if self.scores else []

    @cached_property
    def mean_ranks(self) -> dict[str, float]:
        """The mean rank over the complete tables, by label."""
        if not self.ranks:
            return {}
        return dict(zip(self.labels, statistics.mean_ranks(self.ranks), strict=True))

    @property
    def labels_by_rank(self) -> list[str]:
        """The labels in order of mean rank, best first."""
        return sorted(self.mean_ranks, key=self.mean_ranks.__getitem__)

    @cached_property
    def tests(self) -> RankTestResults | None:
        """The tests, or None with fewer than two labels or complete tables."""
        if len(self.labels) < 2 or len(self.scores) < 2:
            return None
        return RankTestResults(
            statistics.friedman(self.ranks, self.level),
            statistics.iman_davenport(self.ranks, self.level),
            statistics.nemenyi(len(self.labels), len(self.scores), self.level),
        )

    @property
    def cliques(self) -> list[list[str]]:
        """The maximal groups of labels, best first, in which Nemenyi's test finds no difference."""
        if not self.tests:
            return []
        labels = self.labels_by_rank
        critical_distance = self.tests.nemenyi.critical_distance

        cliques: list[list[str]] = []
        for index, best_label in enumerate(labels):
            group = [
                label
                for label in labels[index:]
                if self.mean_ranks[label] - self.mean_ranks[best_label] <= critical_distance
            ]
            is_maximal = not cliques or group[-1] not in cliques[-1]
            if len(group) > 1 and is_maximal:
                cliques.append(group)
        return cliques
