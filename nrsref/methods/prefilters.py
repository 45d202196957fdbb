"""Prefilters: tests that remove features before the search."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from nrsref.fast import VectorizedNeighborhoodSystem
from nrsref.fast.measures import filters as fast_filters
from nrsref.methods.measures import Formula
from nrsref.methods.relieff import weigh_features
from nrsref.reference import NeighborhoodSystem, filters
from nrsref.scorer import Subset

TestResults = Sequence[tuple[float, float]]
"""Each tested feature's statistic and critical value. It passes if the first is not smaller."""


@dataclass(frozen=True, kw_only=True)
class Prefilter:
    """A test of each numeric feature, implemented once for each engine.

    Attributes
    ----------
    name, title : str
        The value of the option `prefilter`, and the name in notes.
    description, symbol : str
        A phrase that introduces `formula`, and the name of the statistic in it.
    formula : Formula
        The definition of the statistic.
    options : tuple of str
        The fields of `Parameters` that apply only under this prefilter.
    reference, fast : callable
        Take the engine's system and the features, and return each one's statistic and cutoff.
    cutoff_is_statistic : bool
        Whether the cutoff is one feature's own statistic, so that one tie with it always exists.
    """

    name: str
    title: str
    description: str
    symbol: str
    formula: Formula
    options: tuple[str, ...]
    reference: Callable[[NeighborhoodSystem, Subset], TestResults]
    fast: Callable[[VectorizedNeighborhoodSystem, Subset], TestResults]
    cutoff_is_statistic: bool = False


def _attach_cutoff(statistics: Sequence[float], keep_count: int) -> TestResults:
    """Pair each statistic with the `keep_count`-th largest one.

    Features that tie with the cutoff pass too, so the result does not depend on column order.
    """
    cutoff = min(sorted(statistics, reverse=True)[:keep_count], default=0.0)
    return [(statistic, cutoff) for statistic in statistics]


def _run_reference_ks(system: NeighborhoodSystem, features: Subset) -> TestResults:
    return [filters.ks_test(system, feature, system.parameters.ks_level) for feature in features]


def _run_fast_ks(system: VectorizedNeighborhoodSystem, features: Subset) -> TestResults:
    return fast_filters.run_ks_tests(system, features, system.parameters.ks_level)


def _run_reference_fisher(system: NeighborhoodSystem, features: Subset) -> TestResults:
    shares = [float(filters.fisher_share(system, feature)) for feature in features]
    return _attach_cutoff(shares, system.parameters.fisher_keep)


def _run_fast_fisher(system: VectorizedNeighborhoodSystem, features: Subset) -> TestResults:
    shares = fast_filters.compute_fisher_shares(system, features)
    return _attach_cutoff(shares, system.parameters.fisher_keep)


def _run_reference_relieff(system: NeighborhoodSystem, features: Subset) -> TestResults:
    # The library is the definition, so there is no form on sets.
    fast_system = VectorizedNeighborhoodSystem(system.table, system.parameters)
    return _run_fast_relieff(fast_system, features)


def _run_fast_relieff(system: VectorizedNeighborhoodSystem, features: Subset) -> TestResults:
    weights = weigh_features(system.statistics, features)
    return _attach_cutoff(weights, system.parameters.relieff_keep)


KOLMOGOROV_SMIRNOV = Prefilter(
    name="ks",
    title="Kolmogorov-Smirnov",
    description="A is a class and B the rest (fnsije eq. 31)",
    symbol="TS",
    formula=Formula(
        "TS = max |F_A(v) − F_B(v)|,  critical = √(−ln(level/2) / 2) · √((n1 + n2) / (n1 n2))",
        r"\mathrm{TS} = \max_v |F_A(v) - F_B(v)|,\quad \text{critical} ="
        r" \sqrt{-\tfrac{1}{2}\ln\tfrac{\text{level}}{2}} \sqrt{\tfrac{n_1 + n_2}{n_1 n_2}}",
    ),
    options=("ks_level",),
    reference=_run_reference_ks,
    fast=_run_fast_ks,
)

FISHER = Prefilter(
    name="fisher",
    title="Fisher score",
    description="Variance between classes",
    symbol="share",
    formula=Formula(
        "share = Σ_k n_k (mean_k − mean)² / Σ_x (value − mean)²",
        r"\text{share} = \frac{\sum_k n_k (\mu_k - \mu)^2}{\sum_x (v_x - \mu)^2}",
    ),
    options=("fisher_keep",),
    reference=_run_reference_fisher,
    fast=_run_fast_fisher,
    cutoff_is_statistic=True,
)

RELIEFF = Prefilter(
    name="relieff",
    title="ReliefF",
    description="skrebate's weight, from each sample's 10 nearest hits and misses of each class",
    symbol="W",
    formula=Formula(
        "W = mean gap(x, miss) − mean gap(x, hit)",
        r"W = \operatorname{mean} \mathrm{gap}(x, \text{miss})"
        r" - \operatorname{mean} \mathrm{gap}(x, \text{hit})",
    ),
    options=("relieff_keep",),
    reference=_run_reference_relieff,
    fast=_run_fast_relieff,
    cutoff_is_statistic=True,
)

PREFILTERS = {prefilter.name: prefilter for prefilter in (KOLMOGOROV_SMIRNOV, FISHER, RELIEFF)}
"""The values of the option `prefilter`."""
