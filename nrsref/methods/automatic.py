"""Options that a method derives from the table, without a classifier."""

from dataclasses import dataclass

import numpy as np

from nrsref.search.guarded import GuardedGainSearch
from nrsref.table import DecisionTable


@dataclass(frozen=True, kw_only=True)
class AutomaticOptions:
    """How a method chooses its radius and prefilter when the caller sets none.

    Attributes
    ----------
    strategy : GuardedGainSearch
        Runs at each radius, and compares the runs.
    radii : tuple of float
        The radii to try, in ascending order. The first wins a tie.
    max_rows : int
        A taller table chooses the radius on this many rows.
    wide_prefilter : str
        The prefilter of a table with more features than `max_features` and than twice its rows.
    max_features : int
        The feature count up to which no table counts as wide.
    """

    strategy: GuardedGainSearch
    radii: tuple[float, ...]
    max_rows: int
    wide_prefilter: str
    max_features: int

    def choose_prefilter(self, table: DecisionTable) -> str | None:
        """Return the prefilter for `table`, or None if it is not wide."""
        is_wide = table.n_features > max(self.max_features, 2 * table.n_samples)
        return self.wide_prefilter if is_wide else None

    def sample_rows(self, table: DecisionTable) -> DecisionTable:
        """Return the rows of `table` on which to choose the radius: all, if it is not tall."""
        if table.n_samples <= self.max_rows:
            return table
        # Evenly spaced rows of the sorted table are a sample that no row order can change.
        # Classes are sorted by size, not by name, and first, which stratifies the sample.
        class_sizes = np.bincount(table.labels)[table.labels]
        order = np.lexsort([*table.values.T[::-1], class_sizes])
        offsets = np.arange(self.max_rows) * table.n_samples // self.max_rows
        return table.take(order[offsets])
