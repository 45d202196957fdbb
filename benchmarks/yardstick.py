"""The baselines: the dense algorithm in C (`dense.c`), and a loop over scipy's `cdist`."""

import ctypes
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nrsref import DecisionTable

C_METHODS = ("nrs", "hangi", "hancgi", "bonje")
"""The methods of `dense.c`, in the order of its enum."""

_COMPILE_COMMAND = ["gcc", "-O3", "-march=native", "-mprefer-vector-width=256", "-shared", "-fPIC"]

type BaselineRun = Callable[[], list[int]]
"""Runs a prepared baseline, and returns the indices of the features that it selects."""


def prepare_c_baseline(
    table: DecisionTable, method: str, radius: float, step_count: int
) -> BaselineRun:
    """Return a run of `dense.c` for `step_count` steps. Scaling and sorting are not part of it."""
    feature_indices, values = _scale_features(table)
    sample_count, feature_count = values.shape
    class_order = np.argsort(table.labels, kind="stable")
    columns = np.ascontiguousarray(values[class_order].T)
    class_sizes = np.bincount(table.labels)
    class_offsets = np.append(0, class_sizes.cumsum()).astype(np.intc)
    selected = np.zeros(step_count, dtype=np.intc)
    select_features = _compile_library().select_features

    def run_baseline() -> list[int]:
        select_features(
            columns.ctypes,
            sample_count,
            feature_count,
            class_offsets.ctypes,
            len(class_sizes),
            ctypes.c_double(radius),
            C_METHODS.index(method),
            step_count,
            selected.ctypes,
        )
        return feature_indices[selected].tolist()

    return run_baseline


def prepare_cdist_baseline(table: DecisionTable, radius: float, step_count: int) -> BaselineRun:
    """Return a run of `hangi` for `step_count` steps, with a distance matrix for each candidate."""
    from scipy.spatial.distance import cdist

    feature_indices, values = _scale_features(table)
    one_hot_labels = np.eye(len(table.class_names))[table.labels]

    def compute_gini(subset: list[int]) -> float:
        adjacency = cdist(values[:, subset], values[:, subset]) <= radius + 1e-12
        class_counts = adjacency @ one_hot_labels
        proportions = class_counts / class_counts.sum(axis=1, keepdims=True)
        # Rounding makes tied scores equal, so that the lowest index wins as it does in nrsref.
        return round(1 - (proportions**2).sum(axis=1).mean(), 12)

    def run_baseline() -> list[int]:
        selected: list[int] = []
        for _ in range(step_count):
            candidates = (index for index in range(len(feature_indices)) if index not in selected)
            selected.append(min(candidates, key=lambda index: compute_gini([*selected, index])))
        return feature_indices[selected].tolist()

    return run_baseline


@cache
def _compile_library() -> ctypes.CDLL:
    """Compile and load `dense.c`."""
    source_path = Path(__file__).with_name("dense.c")
    with tempfile.TemporaryDirectory() as build_directory:
        library_path = f"{build_directory}/dense.so"
        subprocess.run([*_COMPILE_COMMAND, source_path, "-lm", "-o", library_path], check=True)
        return ctypes.CDLL(library_path)


def _scale_features(table: DecisionTable) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the indices of the non-constant features, and their values scaled to [0, 1].

    The values have shape (sample_count, feature_count). A missing cell becomes 0.
    """
    shifted_values = np.nan_to_num(table.values - np.nanmin(table.values, axis=0))
    value_ranges = shifted_values.max(axis=0)
    feature_indices = np.flatnonzero(value_ranges)
    return feature_indices, shifted_values[:, feature_indices] / value_ranges[feature_indices]
