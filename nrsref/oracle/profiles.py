"""Profiles: which cases an implementation must pass, and the tolerance on its scores."""

import math
from dataclasses import dataclass
from typing import Any

from nrsref.errors import ErrorKind, InputError
from nrsref.oracle.answers import parse_score
from nrsref.oracle.tags import get_float_unsafe_tags
from nrsref.oracle.vector import GoldenVector
from nrsref.scores import TOLERANCE


@dataclass(frozen=True)
class ScoreTolerance:
    """Scores a and b agree if |a - b| <= max(relative * max(|a|, |b|), absolute)."""

    relative: float = TOLERANCE
    absolute: float = TOLERANCE

    def accepts(self, expected: Any, actual: Any) -> bool:
        """Return whether two serialized scores agree. None agrees only with None."""
        if expected is None or actual is None:
            return expected is actual
        return math.isclose(
            parse_score(expected), parse_score(actual), rel_tol=self.relative, abs_tol=self.absolute
        )


PROFILE_TOLERANCES = {"exact": ScoreTolerance(), "float": ScoreTolerance(1e-9, 1e-9)}


def get_profile_tolerance(profile: str) -> ScoreTolerance:
    """Return the default tolerance of `profile`, or raise `InputError` if it is unknown."""
    if profile not in PROFILE_TOLERANCES:
        raise InputError(
            f"profile must be one of {', '.join(PROFILE_TOLERANCES)}, not {profile!r}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="profile",
        )
    return PROFILE_TOLERANCES[profile]


def is_in_profile(vector: GoldenVector, profile: str) -> bool:
    """Return whether `profile` includes `vector`. `float` omits what rounding could change."""
    return profile == "exact" or get_float_unsafe_tags(vector.resolve_method()).isdisjoint(
        vector.tags
    )
