"""Vector sets. Set 1 is frozen, so a program that passes it keeps passing in every release.

Set 2 adds the methods and options that set 1 lacks, and runs only on request.
"""

from collections.abc import Mapping
from typing import Any

from nrsref.domains import IntegerDomain
from nrsref.methods import METHODS

LATEST_SET = 2

SET_1_METHODS = (
    *("hangi", "hancgi", "bonje", "nsuncmi", "vpnrs", "fnsije", "fnsije-ks"),
    *("nrs", "hanmi", "handi", "hansi", "fnrs"),
    *("mim", "mifs", "mrmr", "jmi", "jmim", "mri", "cmim", "iwfs", "fim", "igis", "fcbf"),
)
SET_1_OPTIONS = (
    *("radius", "metric", "scale", "missing", "threshold", "alpha", "inclusion", "beta"),
    *("max_features", "prune", "as_printed", "ties", "prefilter", "ks_level", "fisher_keep"),
)
_SET_2_VALUES = (("scale", "robust"), ("prefilter", "relieff"))


def validate_vector_set(vector_set: Any) -> int:
    """Return `vector_set`, or raise `InputError` if there is no such set."""
    return int(IntegerDomain(1, LATEST_SET).validate("vector_set", vector_set))


def list_set_methods(vector_set: int) -> tuple[str, ...]:
    """Return the names of the built-in methods in `vector_set`."""
    return SET_1_METHODS if validate_vector_set(vector_set) == 1 else tuple(METHODS)


def is_set_1_option(name: str, value: Any) -> bool:
    """Return whether a case of set 1 can give the option `name` this `value`."""
    return name in SET_1_OPTIONS and (name, value) not in _SET_2_VALUES


def find_case_set(case: Mapping[str, Any]) -> int:
    """Return the first set that can hold `case`. A user's own method can be in any set."""
    is_new_method = case["method"] in METHODS and case["method"] not in SET_1_METHODS
    has_new_option = not all(is_set_1_option(*item) for item in case["parameters"].items())
    return LATEST_SET if is_new_method or has_new_option else 1
