"""Small tables and utilities that the tests of several packages share."""

from dataclasses import replace
from itertools import product

import pytest
from hypothesis import settings

from nrsref import DecisionTable
from nrsref.methods import METHODS
from nrsref.methods.scorers import SubsetFunctionScorer
from nrsref.reference import NeighborhoodSystem

DEFAULT_EXAMPLE_COUNT = 25

both_engines = pytest.mark.parametrize("engine", ["fast", "reference"])


def scale_examples(count):
    """Run `count` Hypothesis examples by default, and proportionally more in a longer profile."""
    return settings(max_examples=count * settings.default.max_examples // DEFAULT_EXAMPLE_COUNT)


def make_table(classes, **columns):
    return DecisionTable.from_arrays(columns, list(classes), id="none")


def make_bonje_system(**options):
    """Return Table 1 of the bonje paper at its radius.

    The granules under a are {0, 1, 2}, {0, 1, 2}, {0, 1, 2, 3} and {2, 3}. Under c they are {0}
    and three times {1, 2, 3}.
    """
    table = make_table(
        "YYNN", a=[0.12, 0.21, 0.31, 0.61], b=[0.41, 0.15, 0.11, 0.13], c=[0.61, 0.14, 0.26, 0.23]
    )
    return NeighborhoodSystem(table, **{"radius": 0.3, "scale": "none", **options})


def make_xor_table():
    """Return a table whose class is a xor b. `twin` duplicates a, and `noise` is irrelevant."""
    a, b, noise = map(list, zip(*product([0, 1], repeat=3), strict=True))
    classes = ["yn"[u ^ v] for u, v in zip(a, b, strict=True)]
    return make_table(classes, a=a, b=b, twin=a, noise=noise)


def make_scripted_method(name, scores):
    """Return the method `name` with its scores replaced by `scores`, keyed like "ac" for (0, 2)."""

    def make_scorer(system):
        return SubsetFunctionScorer(
            lambda subset: scores["".join("abcd"[feature] for feature in sorted(subset))]
        )

    method = METHODS[name]
    return replace(method, measure=replace(method.measure, reference=make_scorer, fast=make_scorer))
