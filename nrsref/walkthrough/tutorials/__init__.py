"""Tutorials: annotated searches for the papers' worked examples and for the introductory tour."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from nrsref.walkthrough.tutorials import bonje, fnsije, gini, nsuncmi, tour, vpnrs
from nrsref.walkthrough.tutorials.builder import Tutorial, apply_tutorial

EXAMPLE_TUTORIALS: dict[str, Tutorial] = {
    "bonje-example": bonje.iter_frames,
    "vpnrs-example": vpnrs.iter_frames,
    "gini-example": gini.iter_frames,
}
"""By the name of a bundled table. Each is valid only under that table's bundled options."""


class GuidedExample(NamedTuple):
    """A `tutorial` of our own, on the bundled table `table_name` with the keywords `options`."""

    title: str
    table_name: str
    options: Mapping[str, Any]
    tutorial: Tutorial


GUIDED_EXAMPLES = {
    "fnsije-example": GuidedExample(
        "Fuzzy granules and FNSIJE, on four samples",
        fnsije.TABLE_NAME,
        fnsije.OPTIONS,
        fnsije.iter_frames,
    ),
    "nsuncmi-example": GuidedExample(
        "Relevance, redundancy and interaction, on Iris",
        nsuncmi.TABLE_NAME,
        nsuncmi.OPTIONS,
        nsuncmi.iter_frames,
    ),
}
"""By the name that opens each in place of a table."""

__all__ = ["EXAMPLE_TUTORIALS", "GUIDED_EXAMPLES", "Tutorial", "apply_tutorial", "tour"]
