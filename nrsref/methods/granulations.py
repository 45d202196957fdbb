"""Granulations: which samples are in the granule of x, and with what membership."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from nrsref.errors import ErrorKind, InputError
from nrsref.fast import VectorizedNeighborhoodSystem
from nrsref.fast.fuzzy_neighborhood import VectorizedFuzzyNeighborhoodSystem
from nrsref.fast.nearest import VectorizedNearestNeighborSystem
from nrsref.fast.similarity import VectorizedSimilaritySystem
from nrsref.methods.importing import import_object
from nrsref.parameters import Parameters, ParameterSpec
from nrsref.reference import NeighborhoodSystem
from nrsref.reference.fnsije import FuzzyNeighborhoodSystem
from nrsref.reference.fuzzy_rough import FuzzySimilaritySystem
from nrsref.reference.nearest import NearestNeighborSystem
from nrsref.scorer import Subset
from nrsref.table import DecisionTable


@dataclass(frozen=True, eq=False, kw_only=True)
class Granulation:
    """A rule that gives every sample a granule, implemented once for each engine.

    Parameters
    ----------
    name : str
        A short identifier.
    description : str
        A phrase that completes "The granule of x holds ...".
    reference : subclass of NeighborhoodSystem
        The granules as sets.
    fast : subclass of VectorizedNeighborhoodSystem
        The same granules as arrays.
    options : tuple of str
        The fields of `Parameters` that the granulation adds to a method.
    parameters : mapping
        Specs of further options, by name. Their values are in `Parameters.custom`.
    defaults : mapping
        Values that replace the general defaults, also of fields that are not in `options`.
    has_memberships : bool
        Whether the granules are fuzzy sets. Measures of crisp granules then see their supports.
    shrinks : bool
        Whether adding a feature never raises a membership. A monotone measure then never worsens.
    has_fixed_size : bool
        Whether all granules have the same size but for ties, so that their sizes say nothing.
    radius_limit : float
        The exclusive upper bound of the radius.
    """

    name: str
    description: str
    reference: type[NeighborhoodSystem] = field(repr=False)
    fast: type[VectorizedNeighborhoodSystem] = field(repr=False)
    options: tuple[str, ...] = ("radius", "metric")
    parameters: Mapping[str, ParameterSpec] = field(default_factory=dict, repr=False)
    defaults: Mapping[str, Any] = field(default_factory=dict)
    has_memberships: bool = False
    shrinks: bool = False
    has_fixed_size: bool = False
    radius_limit: float = math.inf

    def make_reference_system(
        self, table: DecisionTable, parameters: Parameters, features: Subset | None = None
    ) -> NeighborhoodSystem:
        """Granulate `table` under `parameters`. `features` restricts the set of all features."""
        return self.reference(table, features=features, **vars(parameters))


BALL = Granulation(
    name="ball",
    description="the samples whose distance from x is at most the radius",
    reference=NeighborhoodSystem,
    fast=VectorizedNeighborhoodSystem,
    shrinks=True,
)
"""The crisp neighborhood of a radius and a metric."""

FUZZY_NEIGHBORHOOD = Granulation(
    name="fuzzy neighborhood",
    description="the samples whose largest gap from x is at most the radius, each to degree "
    "1 − gap",
    reference=FuzzyNeighborhoodSystem,
    fast=VectorizedFuzzyNeighborhoodSystem,
    options=("radius",),
    defaults={"metric": "chebyshev"},
    has_memberships=True,
    shrinks=True,
    radius_limit=1,
)
"""The fuzzy neighborhood of the fnsije paper."""

FUZZY_SIMILARITY = Granulation(
    name="fuzzy similarity",
    description="each sample to the degree R: 1 minus the sum of its gaps from x, in standard "
    "deviations, and at least 0",
    reference=FuzzySimilaritySystem,
    fast=VectorizedSimilaritySystem,
    options=(),
    has_memberships=True,
    shrinks=True,
)
"""The similarity relation of fuzzy-rough QuickReduct."""

NEAREST_NEIGHBORS = Granulation(
    name="knn",
    description="x and the samples that are no farther from it than its k-th nearest neighbor",
    reference=NearestNeighborSystem,
    fast=VectorizedNearestNeighborSystem,
    options=("neighbors", "metric"),
    has_fixed_size=True,
)
"""The k nearest samples, and all that tie with the last of them."""

GRANULATIONS = {granulation.name: granulation for granulation in (BALL, NEAREST_NEIGHBORS)}
"""The built-in values of the option `granulation`."""


def find_granulation(granulation: object) -> Granulation:
    """Resolve the option `granulation`: a built-in name, `"module:name"` or a `Granulation`."""
    if isinstance(granulation, str) and granulation in GRANULATIONS:
        return GRANULATIONS[granulation]
    resolved = granulation
    if isinstance(granulation, str):
        resolved = import_object(granulation, "granulation")
    if not isinstance(resolved, Granulation):
        raise InputError(
            f"{granulation!r} is not a granulation: decorate it with @nrsref.granulation()",
            kind=ErrorKind.INVALID_VALUE,
            parameter="granulation",
        )
    return resolved
