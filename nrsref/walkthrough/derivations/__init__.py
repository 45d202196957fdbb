"""Derivations: how a score follows from the granules. Each paper has one module.

A derivation displays the score that an engine computed, and never computes its own. Importing this
package registers those of the built-in measures. Any other measure has a generic derivation,
unless its module uses `register_derivation`.
"""

from nrsref.walkthrough.derivations import (  # noqa: F401
    bonje,
    fnsije,
    fuzzy_rough,
    gini,
    leave_one_out,
    nsuncmi,
    rivals,
    vpnrs,
)
from nrsref.walkthrough.derivations.base import CriterionContext, Derivation, DerivationContext
from nrsref.walkthrough.derivations.registry import get_derivation_function, register_derivation

__all__ = [
    "CriterionContext",
    "Derivation",
    "DerivationContext",
    "get_derivation_function",
    "register_derivation",
]
