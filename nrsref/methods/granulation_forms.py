"""The two forms of a user's granulation, validated, as the systems of the two engines."""

import numbers
import reprlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache, partial
from typing import Any, ClassVar

import numpy as np

from nrsref.decimals import to_fraction
from nrsref.errors import ErrorKind, InputError
from nrsref.fast import DenseNeighborhoodSystem, VectorizedNeighborhoodSystem
from nrsref.fast.arrays import Array
from nrsref.methods.scaled_table import ScaledTable
from nrsref.methods.user_functions import UserFunction
from nrsref.parameters import Parameters
from nrsref.reference import FuzzyGranuleSystem, FuzzySet
from nrsref.reference.system import Features
from nrsref.scorer import Subset

MAX_SET_FORM_SAMPLES = 2_000
"""The largest table for a set form, which takes about a second for each subset at this size."""

MembershipRow = Mapping[int, float | Fraction]
"""One granule: the positive membership of each member."""

# A fuzzy measure alternates between a candidate's subset and all features.
_CACHED_SUBSET_COUNT = 2


@dataclass(frozen=True)
class GranulationForms:
    """A user's functions. Neither is called for the empty subset, which separates no samples."""

    set_form: UserFunction
    numpy_form: UserFunction | None
    is_fuzzy: bool

    def compute_granules(
        self, table: ScaledTable, parameters: Parameters, subset: Subset
    ) -> list[MembershipRow]:
        """Call the set form on the ascending `subset`, and return each sample's granule."""
        if not subset:
            return [dict.fromkeys(table.samples, 1)] * len(table.samples)
        self._check_sample_count(len(table.samples))
        output = self.set_form.call(parameters, subset, table, subset)
        if isinstance(output, Sequence):
            output = dict(enumerate(output))
        if not isinstance(output, Mapping) or output.keys() != set(table.samples):
            raise self.set_form.make_error(
                f"gave {reprlib.repr(output)} for the subset {list(subset)}; it must give a "
                f"mapping with a granule for each sample from 0 to {len(table.samples) - 1}"
            )
        return [self._convert_granule(output[x], x, table.samples, subset) for x in table.samples]

    def compute_block(
        self, table: ScaledTable, parameters: Parameters, subset: Subset, rows: Array
    ) -> Array:
        """Call the numpy form, and return memberships of shape (row_count, sample_count)."""
        shape = (len(rows), len(table.samples))
        if not subset:
            return np.ones(shape, dtype=float if self.is_fuzzy else bool)
        function = self.numpy_form
        assert function is not None
        output = function.call(parameters, subset, table, subset, rows.copy())
        block = function.convert_to_array(output, shape, subset)
        if self.is_fuzzy:
            block = block.astype(np.float64, copy=False)
            if not (block.min() >= 0 and block.max() <= 1):
                index, y = np.argwhere(~((block >= 0) & (block <= 1)))[0]
                raise _make_degree_error(function, float(block[index, y]), rows[index], subset)
        elif block.dtype != bool:
            raise function.make_error(
                f"gave {block.dtype} values for the subset {list(subset)}; it must give booleans, "
                "or be declared with fuzzy=True"
            )
        contains_itself = block[np.arange(len(rows)), rows] > 0
        if not contains_itself.all():
            raise _make_reflexivity_error(function, rows[contains_itself.argmin()], subset)
        return block

    def _check_sample_count(self, sample_count: int) -> None:
        if sample_count <= MAX_SET_FORM_SAMPLES:
            return
        suggestion = "use the fast engine" if self.numpy_form else "give it a numpy form with fast="
        raise InputError(
            f"the set form of {self.set_form.name} takes at most {MAX_SET_FORM_SAMPLES:,} samples, "
            f"and the table has {sample_count:,}; {suggestion}",
            kind=ErrorKind.LIMIT_EXCEEDED,
            parameter="granulation",
        )

    def _convert_granule(
        self, granule: Any, x: int, samples: range, subset: Subset
    ) -> MembershipRow:
        """Validate the set form's `granule` of the sample `x`."""
        is_expected_type = isinstance(granule, Collection) and (
            isinstance(granule, Mapping) == self.is_fuzzy
        )
        if not (is_expected_type and _are_sample_indices(granule, samples)):
            indices = f"sample indices from 0 to {len(samples) - 1}"
            if self.is_fuzzy:
                expected = f"a mapping from {indices} to memberships"
            elif isinstance(granule, Mapping):
                expected = f"a set of {indices}, unless it is declared with fuzzy=True"
            else:
                expected = f"a set of {indices}"
            raise self.set_form.make_error(
                f"gave {reprlib.repr(granule)} as the granule of sample {x} for the subset "
                f"{list(subset)}; it must give {expected}"
            )
        memberships: MembershipRow
        if self.is_fuzzy:
            for degree in granule.values():
                if not (isinstance(degree, float | numbers.Real) and 0 <= float(degree) <= 1):
                    raise _make_degree_error(self.set_form, degree, x, subset)
            memberships = {int(y): degree for y, degree in granule.items() if degree > 0}
        else:
            memberships = dict.fromkeys(map(int, granule), 1)
        if x not in memberships:
            raise _make_reflexivity_error(self.set_form, x, subset)
        return memberships


def _are_sample_indices(members: Iterable[Any], samples: range) -> bool:
    # Booleans are refused because a mask would otherwise pass as the samples 0 and 1.
    member_types = set(map(type, members))
    if bool in member_types or not all(issubclass(t, numbers.Integral) for t in member_types):
        return False
    return bool(min(members, default=0) >= 0 and max(members, default=0) < len(samples))


def _make_degree_error(
    function: UserFunction, degree: object, x: int, subset: Subset
) -> InputError:
    return function.make_error(
        f"gave the membership {degree!r} in the granule of sample {x} for the subset "
        f"{list(subset)}; it must give a number from 0 to 1"
    )


def _make_reflexivity_error(function: UserFunction, x: int, subset: Subset) -> InputError:
    return function.make_error(
        f"left sample {x} out of its own granule for the subset {list(subset)}; every granule "
        "must contain its own sample"
    )


def _cache_granules(
    forms: GranulationForms, table: ScaledTable, parameters: Parameters
) -> Callable[[Subset], list[MembershipRow]]:
    """Return the set form as a function of the subset. The engines ask for a few rows at a time."""
    return lru_cache(_CACHED_SUBSET_COUNT)(partial(forms.compute_granules, table, parameters))


def _convert_to_fuzzy_set(memberships: MembershipRow) -> FuzzySet:
    """Convert each float membership to its shortest decimal, as the fast engine does."""
    return {
        y: degree if isinstance(degree, Fraction) else to_fraction(float(degree))
        for y, degree in memberships.items()
    }


class CustomReferenceSystem(FuzzyGranuleSystem):
    """The reference engine's system. It calls the set form of its subclass's `forms`."""

    forms: ClassVar[GranulationForms]

    @cached_property
    def _get_custom_granules(self) -> Callable[[Subset], list[MembershipRow]]:
        statistics = VectorizedNeighborhoodSystem(self.table, self.parameters).statistics
        return _cache_granules(self.forms, ScaledTable(statistics), self.parameters)

    def fuzzy_granule(self, x: int, subset: Features) -> FuzzySet:
        return _convert_to_fuzzy_set(self._get_memberships(x, subset))

    def granule(self, x: int, subset: Features) -> frozenset[int]:
        return frozenset(self._get_memberships(x, subset))

    def _get_memberships(self, x: int, subset: Features) -> MembershipRow:
        return self._get_custom_granules(tuple(sorted(self.to_indices(subset))))[x]


class CustomFastSystem(DenseNeighborhoodSystem):
    """The fast engine's system. It calls the numpy form of `forms`, or else the set form."""

    forms: ClassVar[GranulationForms]

    @cached_property
    def _scaled_table(self) -> ScaledTable:
        return ScaledTable(self.statistics)

    @cached_property
    def _get_custom_granules(self) -> Callable[[Subset], list[MembershipRow]]:
        return _cache_granules(self.forms, self._scaled_table, self.parameters)

    def compute_memberships(self, rows: Array, subset: Subset) -> Array:
        if self.forms.numpy_form or not subset:
            return self.forms.compute_block(self._scaled_table, self.parameters, subset, rows)
        granules = self._get_custom_granules(subset)
        dtype = float if self.forms.is_fuzzy else bool
        block = np.zeros((len(rows), self.table.n_samples), dtype=dtype)
        for block_row, x in zip(block, rows.tolist(), strict=True):
            block_row[list(granules[x])] = list(granules[x].values())
        return block

    def compute_exact_memberships(self, x: int, subset: Subset) -> FuzzySet:
        if self.forms.numpy_form:
            return super().compute_exact_memberships(x, subset)
        return _convert_to_fuzzy_set(self._get_custom_granules(subset)[x])
