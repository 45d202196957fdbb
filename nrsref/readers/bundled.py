"""The catalog of the tables that are installed with nrsref."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nrsref_fixtures

_UCI_LICENSE = "; UCI, CC BY 4.0"


@dataclass(frozen=True)
class BundledTable:
    """A catalog entry. `options` are the keywords of `select` that reproduce a paper's example."""

    name: str
    title: str
    credit: str
    options: Mapping[str, Any] = field(default_factory=dict)

    @property
    def path(self) -> Path:
        """The path of the CSV file."""
        return Path(nrsref_fixtures.__file__).with_name("tables") / f"{self.name}.csv"


def get_bundled_tables() -> dict[str, BundledTable]:
    """Return the catalog entries by name.

    >>> get_bundled_tables()["bonje-example"].options
    {'method': 'bonje', 'radius': 0.3, 'scale': 'none'}
    """
    tables = [
        BundledTable("iris", "Iris flowers", "R. A. Fisher, E. Anderson" + _UCI_LICENSE),
        BundledTable("wine", "Wine cultivars", "M. Forina et al." + _UCI_LICENSE),
        BundledTable(
            "wdbc",
            "Wisconsin diagnostic breast cancer",
            "W. H. Wolberg, W. N. Street, O. L. Mangasarian" + _UCI_LICENSE,
        ),
        BundledTable("glass", "Glass identification", "B. German" + _UCI_LICENSE),
        BundledTable(
            "ionosphere",
            "Radar returns from the ionosphere",
            "V. Sigillito, S. Wing, L. Hutton, K. Baker" + _UCI_LICENSE,
        ),
        BundledTable(
            "sonar", "Sonar: mines and rocks", "R. P. Gorman, T. J. Sejnowski" + _UCI_LICENSE
        ),
        BundledTable(
            "pima", "Pima Indians diabetes", "NIDDK, J. W. Smith et al.; no licence stated"
        ),
        BundledTable(
            "voting",
            "Congressional voting records of 1984",
            "Congressional Quarterly Almanac, J. Schlimmer" + _UCI_LICENSE,
        ),
        BundledTable(
            "bonje-example",
            "Table 1 of the BONJE paper",
            "Xu, Qu, Yuan and Yang (2021)",
            {"method": "bonje", "radius": 0.3, "scale": "none"},
        ),
        BundledTable(
            "vpnrs-example",
            "The granules of the VPNRS paper's Example 1",
            "our own construction, after Chen and Chen (2021)",
            {"method": "vpnrs", "radius": 0.25, "scale": "none"},
        ),
        BundledTable(
            "gini-example",
            "The three cases of the Gini paper's Figure 3",
            "our own construction, after Zhang et al. (2023)",
            {"method": "hangi", "radius": 0.15, "scale": "none"},
        ),
    ]
    return {table.name: table for table in tables}
