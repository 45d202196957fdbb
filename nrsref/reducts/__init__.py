"""The core and all reducts of a method that scores subsets."""

from nrsref.reducts.discernibility import DiscernibilityEntry, list_discernibility_entries
from nrsref.reducts.listing import compute_core, is_reduct, list_reducts
from nrsref.reducts.result import GreedyStanding, ReductList

__all__ = [
    "DiscernibilityEntry",
    "GreedyStanding",
    "ReductList",
    "compute_core",
    "is_reduct",
    "list_discernibility_entries",
    "list_reducts",
]
