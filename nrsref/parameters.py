"""The options of a search, each declared once.

A field of `Parameters` holds an option's default and its `ParameterSpec`. The specs drive
validation, the command line, the UI's form, tuning and the Hypothesis strategies.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from nrsref.domains import (
    METRIC_POWERS,
    BooleanDomain,
    ChoiceDomain,
    FeatureListDomain,
    IntegerDomain,
    MetricDomain,
    PluginDomain,
    RealDomain,
    ValueDomain,
)


@dataclass(frozen=True, kw_only=True)
class ParameterSpec:
    """The declaration of one option.

    Attributes
    ----------
    domain : ValueDomain
        The type and range.
    default : object
        The value unless a method overrides it. If it is None, the option may be unset.
    help : str
        One line for `--help`, without the default.
    metavar : str or None
        The placeholder for the value in `--help`.
    is_universal : bool
        Whether every method takes the option. Otherwise one of a method's parts must list it.
    requires : tuple or None
        Another option's name, and those of its values under which this option applies.
    is_nullable : bool
        Whether a method's default may be None although `default` is not.
    is_omitted_if_unset : bool
        Whether traces and vectors leave the option out when it is None. This is set for every
        option that version 1 of those formats lacks, so their content stays the same without it.
    grid : str or None
        The default tuning grid: comma-separated numbers and FIRST:LAST:STEP ranges.
    grid_name : str or None
        The keyword through which a caller passes another grid.
    examples : tuple
        The values that the Hypothesis strategies draw, most typical first.
    """

    domain: ValueDomain
    default: Any
    help: str
    metavar: str | None = None
    is_universal: bool = False
    requires: tuple[str, tuple[str, ...]] | None = None
    is_nullable: bool = False
    is_omitted_if_unset: bool = False
    grid: str | None = None
    grid_name: str | None = None
    examples: tuple[Any, ...] = ()


def _declare(default: Any, domain: ValueDomain, **attributes: Any) -> Any:
    """Return a dataclass field that carries a `ParameterSpec`."""
    if isinstance(domain, ChoiceDomain):
        attributes.setdefault("examples", domain.choices)
    if isinstance(domain, BooleanDomain):
        attributes.setdefault("examples", (False, True))
    spec = ParameterSpec(domain=domain, default=default, **attributes)
    return field(default=default, metadata={"spec": spec})


@dataclass(frozen=True)
class Parameters:
    """A validated value for every option. `Method.get_option_names` tells which ones apply.

    Two fields are not options. `custom` holds the values of the parameters that a user's measure or
    granulation declares. `is_radius_automatic` tells a `Search` to replace `radius` by its own
    choice.
    """

    radius: float = _declare(
        0.15,
        RealDomain(),
        help="the largest distance between neighbors: a decimal, or auto",
        metavar="R",
        grid="0.025:1:0.025",
        grid_name="radii",
        examples=(0.0, 0.1, 0.2, 0.3, 0.5, 0.05, 0.25, 0.9, 1.0, 2.0),
    )
    metric: str | int = _declare(
        "euclidean",
        MetricDomain(),
        help="euclidean, manhattan, chebyshev or an integer p",
        metavar="NAME",
        examples=(*METRIC_POWERS, 3, 4, 25),
    )
    scale: str = _declare(
        "minmax",
        ChoiceDomain(("minmax", "robust", "none")),
        help="how each numeric feature is scaled; robust clips outliers first",
        is_universal=True,
    )
    missing: str = _declare(
        "value",
        ChoiceDomain(("value", "match", "drop")),
        help="a missing cell is a distinct value, matches every value, or drops its row",
        is_universal=True,
    )
    threshold: float | None = _declare(
        0.0,
        RealDomain(),
        help="the significance that a feature must exceed to be selected",
        metavar="T",
        is_nullable=True,
        examples=(0.0, 0.1, 0.25, 0.5, 0.01, 0.125, 0.2),
    )
    alpha: float = _declare(
        0.95,
        RealDomain(0.5, 1),
        help="vpnrs, fnrs-vp: the minimum inclusion degree",
        metavar="A",
        grid="0.5:1:0.05",
        grid_name="alphas",
        examples=(1.0, 0.5, 0.75, 0.8, 0.9, 0.875, 0.7, 0.6),
    )
    inclusion: str = _declare(
        "universe",
        ChoiceDomain(("universe", "ziarko")),
        help="vpnrs: divide by the size of the universe, or of the granule",
    )
    beta: float = _declare(
        0.5,
        RealDomain(),
        help="mifs: the weight of redundancy",
        metavar="B",
        examples=(0.0, 1.0, 0.3),
    )
    max_features: int | None = _declare(
        None,
        IntegerDomain(),
        help="stop at this many features",
        metavar="K",
        is_universal=True,
        examples=(1, 2, 3, 8),
    )
    prune: bool = _declare(
        False,
        BooleanDomain(),
        help="afterwards, remove each feature whose removal does not worsen the score",
    )
    as_printed: bool = _declare(
        False,
        BooleanDomain(),
        help="follow the paper as printed, misprints included",
        is_universal=True,
    )
    ties: str = _declare(
        "position",
        ChoiceDomain(("position", "relevance")),
        help="break a tie by the lowest feature index, or by the feature's score alone",
        is_universal=True,
    )
    prefilter: str | None = _declare(
        None,
        ChoiceDomain(("ks", "fisher", "relieff")),
        help="first filter the features: Kolmogorov-Smirnov test, Fisher score or ReliefF",
        is_universal=True,
    )
    ks_level: float = _declare(
        0.05,
        RealDomain(0, 1, is_open=True),
        help="the significance level of the ks prefilter",
        metavar="P",
        requires=("prefilter", ("ks",)),
        grid="0.001,0.005,0.01,0.05,0.1",
        grid_name="ks_levels",
        examples=(0.9, 0.5, 0.999, 0.2),
    )
    fisher_keep: int = _declare(
        200,
        IntegerDomain(),
        help="how many numeric features the fisher prefilter keeps",
        metavar="K",
        requires=("prefilter", ("fisher",)),
        examples=(1, 2, 3),
    )
    relieff_keep: int = _declare(
        200,
        IntegerDomain(),
        help="how many numeric features the relieff prefilter keeps",
        metavar="K",
        requires=("prefilter", ("relieff",)),
        examples=(1, 2, 3),
    )
    discretize: str | None = _declare(
        None,
        ChoiceDomain(("width", "frequency", "mdl")),
        help="first cut each numeric feature into bins: of equal width or frequency, or by MDL",
        is_universal=True,
        is_omitted_if_unset=True,
    )
    bins: int = _declare(
        3,
        IntegerDomain(2, 1000),
        help="the number of bins of equal width or frequency",
        metavar="K",
        requires=("discretize", ("width", "frequency")),
        examples=(2, 3, 4, 10),
    )
    granulation: Any = _declare(  # noqa: RUF009
        None,
        PluginDomain(("ball", "knn")),
        help="replace the method's granules: ball, knn, or module:name for your own",
        metavar="G",
        is_universal=True,
        is_omitted_if_unset=True,
        examples=("ball", "knn"),
    )
    neighbors: int = _declare(
        5,
        IntegerDomain(),
        help="knn: the number of nearest neighbors in a granule",
        metavar="K",
        requires=("granulation", ("knn",)),
        grid="1,2,3,5,7,10,15,20",
        grid_name="neighbor_counts",
        examples=(1, 2, 3),
    )
    search: str | None = _declare(
        None,
        ChoiceDomain(("forward", "backward", "floating", "exhaustive")),
        help="replace the method's search, which is forward",
        is_universal=True,
        is_omitted_if_unset=True,
    )
    include: tuple[int | str, ...] | None = _declare(
        None,
        FeatureListDomain(),
        help="features that the selection must contain",
        metavar="COLS",
        is_universal=True,
        is_omitted_if_unset=True,
    )
    custom: Mapping[str, Any] = field(default_factory=dict, hash=False)
    is_radius_automatic: bool = False

    def __post_init__(self) -> None:
        for name, spec in PARAMETER_SPECS.items():
            value = getattr(self, name)
            if value is not None or not (spec.default is None or spec.is_nullable):
                object.__setattr__(self, name, spec.domain.validate(name, value))

    def get_value(self, name: str) -> Any:
        """Return the value of the option or custom parameter `name`."""
        return self.custom[name] if name in self.custom else getattr(self, name)

    @property
    def power(self) -> int | None:
        """Minkowski's p, or None for the Chebyshev metric."""
        return self.metric if isinstance(self.metric, int) else METRIC_POWERS[self.metric]


PARAMETER_SPECS: dict[str, ParameterSpec] = {
    option.name: option.metadata["spec"] for option in fields(Parameters) if option.metadata
}


def is_auto(value: object) -> bool:
    """Return whether `value` asks for an automatically chosen radius."""
    return isinstance(value, str) and value.lower() == "auto"
