"""`inspect_subsets`: everything that a paper would print for some subsets of a table."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple, cast

import numpy as np

from nrsref.domains import IntegerDomain, to_list
from nrsref.errors import ErrorKind, InputError
from nrsref.examples.notation import format_sample
from nrsref.examples.settings import PLAIN_METHOD, make_settings
from nrsref.examples.tables import MAX_EXAMPLE_SAMPLES
from nrsref.messages import format_option
from nrsref.methods import METHODS, Granulation, Measure, Method, find_method
from nrsref.progress import ActivityCallback, bind_activity
from nrsref.reference import FuzzyGranuleSystem, NeighborhoodSystem, bonje, nsuncmi, vpnrs
from nrsref.reference.distance_cache import ScaledValue
from nrsref.rendering import Block
from nrsref.scorer import Subset, SubsetScorer
from nrsref.scores import Score
from nrsref.selection import Search
from nrsref.selection.included import resolve_features
from nrsref.table import DecisionTable
from nrsref.walkthrough.explainer import StepExplainer
from nrsref.walkthrough.notation import MAX_SMALL_TABLE_SAMPLES

INSPECTION_FORMAT = "nrsref-inspect/1"
DEFAULT_LISTED_SAMPLES = 10
"""How many samples are listed if the table is not small."""

_MAX_LISTED_FEATURES = 12
_MAX_LISTED_GAPS = 2_000_000

SampleIndices = tuple[int, ...]


class MeasureValue(NamedTuple):
    """A measure of one subset. `name` is a method's, or a function's in `nrsref.reference`."""

    name: str
    title: str
    citation: str
    value: Score


class ClassApproximation(NamedTuple):
    """The two approximations of one class, as ascending sample indices."""

    lower: SampleIndices
    upper: SampleIndices


@dataclass(frozen=True, kw_only=True)
class InspectedSubset:
    """The values of one subset. Matrices and `granules` cover the listed samples only.

    Attributes
    ----------
    features : tuple of int
    distances : list of list of float, or None
        None if the granulation has neither a metric nor a radius.
    memberships : list of list of Fraction, or None
        The degrees of a fuzzy granulation.
    granules : list of tuple of int
    approximations : list of ClassApproximation
        In the order of the table's `class_names`.
    positive_region, boundary_region : tuple of int
    measures : list of MeasureValue
    derivation : list of Block
        The calculation of the method's score, if a method was named.
    """

    features: Subset
    distances: list[list[float]] | None
    memberships: list[list[Fraction]] | None
    granules: list[SampleIndices]
    approximations: list[ClassApproximation]
    positive_region: SampleIndices
    boundary_region: SampleIndices
    measures: list[MeasureValue]
    derivation: list[Block]

    @property
    def relation(self) -> list[list[int]]:
        """The relation matrix: 1 where the column's sample is in the row's granule."""
        samples = range(len(self.granules))
        return [[int(y in members) for y in samples] for members in map(set, self.granules)]


@dataclass(frozen=True, kw_only=True)
class TableInspection:
    """The result of `inspect_subsets`.

    Attributes
    ----------
    table : DecisionTable
        The table after `missing="drop"` has removed any rows.
    method : Method or None
        The method, if one was named.
    granulation : Granulation
    options : mapping
        The options that decide the values, by name.
    listed_count : int
        How many of the first samples are listed.
    scaled_values : mapping of int to tuple
        The listed samples' scaled cells, by feature index.
    subsets : list of InspectedSubset
    """

    table: DecisionTable
    method: Method | None
    granulation: Granulation
    options: Mapping[str, Any]
    listed_count: int
    scaled_values: Mapping[int, tuple[ScaledValue, ...]]
    subsets: list[InspectedSubset]

    @property
    def classes(self) -> dict[str, SampleIndices]:
        """The samples of each class, by its name."""
        names = enumerate(self.table.class_names)
        return {name: _list_samples(self.table.labels == index) for index, name in names}

    def to_dict(self) -> dict[str, Any]:
        """Return the inspection as JSON data, which `docs/examples.md` describes."""
        return {
            "format": INSPECTION_FORMAT,
            "method": self.method and self.method.name,
            "parameters": dict(self.options),
            "sample_count": self.table.n_samples,
            "samples": _name_samples(range(self.listed_count)),
            "classes": {name: _name_samples(members) for name, members in self.classes.items()},
            "scaled": {
                self.table.names[feature]: [
                    float(v) if isinstance(v, Fraction) else v for v in cells
                ]
                for feature, cells in self.scaled_values.items()
            },
            "subsets": [self._serialize_subset(subset) for subset in self.subsets],
        }

    def _serialize_subset(self, subset: InspectedSubset) -> dict[str, Any]:
        approximations = zip(self.table.class_names, subset.approximations, strict=True)
        return {
            "features": [self.table.names[feature] for feature in subset.features],
            "distances": subset.distances,
            "relation": subset.relation,
            "memberships": subset.memberships and [[*map(float, r)] for r in subset.memberships],
            "granules": {format_sample(x): _name_samples(N) for x, N in enumerate(subset.granules)},
            "approximations": {
                name: {"lower": _name_samples(lower), "upper": _name_samples(upper)}
                for name, (lower, upper) in approximations
            },
            "positive_region": _name_samples(subset.positive_region),
            "boundary_region": _name_samples(subset.boundary_region),
            "measures": {
                name: {
                    "title": title,
                    "citation": citation,
                    "value": float(value),
                    "exact": str(value) if isinstance(value, Fraction) else None,
                }
                for name, title, citation, value in subset.measures
            },
        }


def inspect_subsets(
    table: DecisionTable,
    subsets: Iterable[str | Iterable[int | str]] | None = None,
    method: str | Method | None = None,
    *,
    rows: int | None = None,
    progress: ActivityCallback | None = None,
    **options: Any,
) -> TableInspection:
    """Compute the distances, granules, approximations, regions and measures of some subsets.

    Parameters
    ----------
    table : DecisionTable
    subsets : iterable, optional
        Each item is one subset: features by name or by index from 0, or a text such as "a,b". The
        default is one subset of all features.
    method : str or Method, optional
        Its granules and defaults apply, and its score is derived. Without it, the granules are
        Euclidean balls of radius 0.15 after min-max scaling.
    rows : int, optional
        How many samples to list, or 0 for all. The default is all of up to 30, and otherwise 10.
    progress : callable, optional
        As for `nrsref.select`.
    **options
        The options of `nrsref.select` that decide granules and scores, such as `radius`.

    Returns
    -------
    TableInspection

    Raises
    ------
    InputError
        If a feature or an option is unknown, or too many distances would be listed.

    Examples
    --------
    >>> import nrsref
    >>> inspection = inspect_subsets(nrsref.load("bonje-example"), ["a"], radius=0.3, scale="none")
    >>> inspection.subsets[0].positive_region
    (3,)
    """
    if not isinstance(table, DecisionTable):
        raise InputError(
            f"inspect_subsets takes a table from nrsref.load, not a {type(table).__name__}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="table",
        )
    feature_subsets = [
        resolve_features(table, to_list(item), "subset") for item in to_list(subsets)
    ]
    feature_subsets = feature_subsets or [tuple(range(table.n_features))]
    base_method = PLAIN_METHOD if method is None else find_method(method)
    options = {name: value for name, value in options.items() if value is not None}
    # The measures of other methods are listed too, so their options apply.
    measure_options = {name for other in METHODS.values() for name in other.measure.options}
    base_method.make_parameters(**{k: v for k, v in options.items() if k not in measure_options})
    settings = make_settings(table, base_method, options)
    search = Search(table, settings.method, settings.parameters, patient=True)
    listed_count = _count_listed_samples(search.table, feature_subsets, rows)

    inspector = _SubsetInspector(search, listed_count, method is not None, progress)
    other_features = range(table.n_features if table.n_features <= _MAX_LISTED_FEATURES else 0)
    listed_features = sorted(set(other_features).union(*feature_subsets))
    system = search.reference_system
    return TableInspection(
        table=search.table,
        method=None if method is None else settings.method,
        granulation=settings.method.granulation,
        options=_collect_options(options, search),
        listed_count=listed_count,
        scaled_values={f: system.values(f)[:listed_count] for f in listed_features},
        subsets=[inspector.inspect_subset(subset) for subset in feature_subsets],
    )


def _count_listed_samples(table: DecisionTable, subsets: list[Subset], rows: int | None) -> int:
    sample_count = table.n_samples
    if rows is None:
        return sample_count if sample_count <= MAX_SMALL_TABLE_SAMPLES else DEFAULT_LISTED_SAMPLES
    count = min(IntegerDomain(0).validate("rows", rows) or sample_count, sample_count)
    if count > DEFAULT_LISTED_SAMPLES and count**2 * sum(map(len, subsets)) > _MAX_LISTED_GAPS:
        raise InputError(
            t"the matrices of {count:,} samples would need over {_MAX_LISTED_GAPS:,} exact "
            t"differences; set {format_option('rows')} lower, or give fewer features",
            kind=ErrorKind.LIMIT_EXCEEDED,
            parameter="rows",
        )
    return int(count)


def _collect_options(options: Mapping[str, Any], search: Search) -> dict[str, Any]:
    """Return the given `options`, and the values of all that decide the granules."""
    granulation = search.method.granulation
    names = [*granulation.options, *granulation.parameters, "scale", "missing"]
    collected = {name: search.parameters.get_value(name) for name in [*names, *options]}
    if "granulation" in options:
        collected["granulation"] = granulation.name
    return collected


class _SubsetInspector:
    """Computes with the fast engine, and with the reference where exact values are listed."""

    def __init__(
        self,
        search: Search,
        listed_count: int,
        derives_score: bool,
        progress: ActivityCallback | None,
    ) -> None:
        self._search = search
        self._samples = range(listed_count)
        self._derives_score = derives_score and search.method.measure.scores_subsets
        self._progress = progress
        self._explainer = StepExplainer(search)
        self._explainer.engine.progress = progress
        self._scorers = [(m, self._make_scorer(m)) for m in _list_applicable_methods(search.method)]

    def inspect_subset(self, subset: Subset) -> InspectedSubset:
        """Return the values of `subset`."""
        search = self._search
        system = search.reference_system
        samples = self._samples
        counts = self._explainer.engine.count_granules(subset)
        distances = None
        if {"metric", "radius", "neighbors"} & set(search.method.granulation.options):
            distances = [[system.distance(x, y, subset) for y in samples] for x in samples]
        memberships = None
        if isinstance(system, FuzzyGranuleSystem):
            fuzzy_granules = (system.fuzzy_granule(x, subset) for x in samples)
            memberships = [[N.get(y, Fraction(0)) for y in samples] for N in fuzzy_granules]
        return InspectedSubset(
            features=subset,
            distances=distances,
            memberships=memberships,
            granules=[tuple(search.fast_system.granule(x, subset).tolist()) for x in samples],
            approximations=[
                ClassApproximation(
                    _list_samples(counts.get_lower_approximation(index)),
                    _list_samples(counts.get_upper_approximation(index)),
                )
                for index in counts.class_indices
            ],
            positive_region=_list_samples(counts.is_pure),
            boundary_region=_list_samples(~counts.is_pure),
            measures=[*self._iter_scores(subset), *_iter_other_measures(system, subset)],
            derivation=[*self._explainer.derive_score(subset).blocks]
            if self._derives_score
            else [],
        )

    def _make_scorer(self, method: Method) -> SubsetScorer:
        measure = method.measure
        if measure.fast is None or self._search.table.n_samples <= MAX_SMALL_TABLE_SAMPLES:
            return cast(SubsetScorer, measure.reference(self._search.reference_system))
        return cast(SubsetScorer, measure.fast(self._search.fast_system))

    def _iter_scores(self, subset: Subset) -> Iterator[MeasureValue]:
        for method, scorer in self._scorers:
            settings = (
                f", {name} {self._search.parameters.get_value(name)}"
                for name in method.measure.options
            )
            score = scorer.score_subset(subset, bind_activity(self._progress, method.name))
            yield MeasureValue(
                method.name, method.title + "".join(settings), method.citation, score
            )


def _list_applicable_methods(method: Method) -> list[Method]:
    """Return one method for each measure of subsets that accepts the granules of `method`."""
    methods_by_measure: dict[Measure, Method] = {}
    for other in (method, *METHODS.values()):
        try:
            replace(other, granulation=method.granulation)
        except InputError:
            continue
        if other.measure.scores_subsets:
            methods_by_measure.setdefault(other.measure, other)
    return list(methods_by_measure.values())


def _iter_other_measures(system: NeighborhoodSystem, subset: Subset) -> Iterator[MeasureValue]:
    """Yield the papers' measures that no method scores by. Only the reference has them."""
    if len(system.universe) > MAX_EXAMPLE_SAMPLES:
        return
    N = system.granules(subset)
    classes = system.classes
    d = {nsuncmi.CLASS}
    calls: list[tuple[str, str, Callable[..., Score], tuple[Any, ...]]] = [
        ("mean granule size", "vpnrs Def. 6", vpnrs.swarm_size, (N,)),
        ("average entropy", "bonje eq. 19", bonje.average_entropy, (N,)),
        ("new average entropy", "bonje eq. 21", bonje.new_average_entropy, (N, classes)),
        ("conditional entropy", "bonje eq. 22", bonje.conditional_entropy, (N, classes)),
        ("neighborhood entropy", "nsuncmi eq. 1", nsuncmi.entropy, (system, subset)),
        ("joint entropy", "nsuncmi eq. 2", nsuncmi.joint_entropy, (system, d, subset)),
        ("conditional entropy", "nsuncmi eq. 3", nsuncmi.conditional_entropy, (system, d, subset)),
        ("NSU", "nsuncmi eq. 5", nsuncmi.symmetrical_uncertainty, (system, d, subset)),
    ]
    for title, citation, function, arguments in calls:
        name = f"{function.__module__.rpartition('.')[2]}.{function.__name__}"
        yield MeasureValue(name, f"{title} ({citation})", citation, function(*arguments))


def _list_samples(mask: Any) -> SampleIndices:
    return tuple(np.flatnonzero(mask).tolist())


def _name_samples(samples: Iterable[int]) -> list[str]:
    return list(map(format_sample, samples))
