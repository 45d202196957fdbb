"""`Search`: one method on one table, as a lazy sequence of events."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import Any

from nrsref.domains import ChoiceDomain
from nrsref.errors import ErrorKind, InputError
from nrsref.fast import FeatureStatistics, VectorizedNeighborhoodSystem
from nrsref.methods import PREFILTERS, Measure, Method, Prefilter
from nrsref.methods.automatic import AutomaticOptions
from nrsref.methods.gini import DEPENDENCY
from nrsref.parameters import Parameters
from nrsref.progress import ActivityCallback, ProgressCallback, bind_activity
from nrsref.reference import NeighborhoodSystem
from nrsref.scorer import Subset
from nrsref.scores import Score, is_greater
from nrsref.search import (
    CandidateEvaluator,
    Event,
    Pruning,
    Screening,
    Step,
    StepGenerator,
    Stop,
    prune_subset,
)
from nrsref.selection.diagnostics import diagnose_empty_selection
from nrsref.selection.engines import (
    ENGINES,
    Engine,
    FastEngine,
    ReferenceEngine,
    check_reference_cost,
    check_search_cost,
)
from nrsref.selection.included import resolve_included_features
from nrsref.selection.result import Result
from nrsref.table import DecisionTable
from nrsref.table.preprocessing import VALUE_OPTIONS

DEFAULT_RANKING_LENGTH = 50
"""How many features are ranked for a classifier to choose from, if `max_features` is not set."""


class Search:
    """A search that can be paused, cancelled, and started from any subset.

    `nrsref.api.prepare` creates one. Only one thread may use it at a time.

    Parameters
    ----------
    progress, patient
        As for `nrsref.select`.
    statistics : FeatureStatistics, optional
        The statistics of another search with the same table, `scale` and `missing`, to reuse.

    Attributes
    ----------
    table : DecisionTable
        The table that is searched, after `missing="drop"` has removed any rows.
    method : Method
    parameters : Parameters
    engine : {"fast", "reference"}
    features : tuple of int
        "All features": those that are neither constant nor removed by the prefilter, and
        `included`.
    included : tuple of int
        The features of the option `include`. `parameters.include` has their names.
    constant_features : tuple of int
        The features on which every gap is 0.
    screening : Screening or None
        The result of the prefilter.
    is_radius_automatic : bool
        Whether the method chose `parameters.radius` itself.
    needs_prefix : bool
        Whether a classifier must choose how many features of the ranking to keep.
    evaluator : CandidateEvaluator
        Scores subsets of `features` for the strategy.
    limit : int or None
        The maximum number of features that the search selects.
    """

    def __init__(
        self,
        table: DecisionTable,
        method: Method,
        parameters: Parameters,
        *,
        engine: str = "fast",
        progress: ActivityCallback | None = None,
        patient: bool = False,
        statistics: FeatureStatistics | None = None,
    ) -> None:
        self._base_method = method
        self._requested_parameters = parameters
        self.method = method = method.replace_parts(parameters.granulation, parameters.search)
        self.engine: str = ChoiceDomain(ENGINES).validate("engine", engine)
        self.progress = progress
        self.patient = patient
        self._original_table = table
        self._statistics = statistics

        method.strategy.check_parameters(parameters)
        self.included = resolve_included_features(table, parameters)
        included_names = tuple(table.names[feature] for feature in self.included)
        parameters = replace(parameters, include=included_names or None)

        self.needs_prefix = not (method.strategy.stops_by_itself or parameters.max_features)
        self.limit = parameters.max_features
        if self.needs_prefix:
            self.limit = len(self.included) + DEFAULT_RANKING_LENGTH
        self.table = table.drop_incomplete_rows() if parameters.missing == "drop" else table
        self.dropped_row_count = table.n_samples - self.table.n_samples
        if method.automatic_options and not parameters.prefilter:
            prefilter = method.automatic_options.choose_prefilter(self.table)
            parameters = replace(parameters, prefilter=prefilter)
        self.parameters = parameters
        if not parameters.prefilter:
            self._check_cost(table.n_features)

        self._engine = self._make_engine(None)
        self.features: Subset = self._engine.system.features
        if not set(self.included).issubset(self.features):
            # An included feature stays even if it is constant, as it can be in one fold.
            self.features = tuple(sorted({*self.features, *self.included}))
            self._engine = self._make_engine(self.features)
        self.constant_features: Subset = ()
        if len(self.features) < table.n_features:
            excluded = set(range(table.n_features)).difference(self.features)
            self.constant_features = tuple(sorted(excluded))

        self.screening: Screening | None = None
        if parameters.prefilter and self.features:
            self.screening = self._screen_features(PREFILTERS[parameters.prefilter])
            self.features = self.screening.kept
            self._engine = self._make_engine(self.features)
            self._check_cost(len(self.features))

        self.is_radius_automatic = parameters.is_radius_automatic
        self._check_search_cost()
        if method.automatic_options and self.is_radius_automatic and self.features:
            self.evaluator = self._choose_radius(method.automatic_options)
        else:
            self._set_radius(parameters.radius)
            self.evaluator = self._make_evaluator(method.measure)

    @cached_property
    def fast_system(self) -> VectorizedNeighborhoodSystem:
        """The search's granules as arrays, whichever engine searches.

        It shares no mutable state with the running search, so another thread may use it.
        """
        return self._make_fast_system(self.features)

    @cached_property
    def reference_system(self) -> NeighborhoodSystem:
        """The search's granules as sets, whichever engine searches."""
        return self._make_reference_system(self.features)

    @property
    def target_score(self) -> Score | None:
        """The score that the strategy aims at, or None if it has none or no feature is left."""
        return self.method.strategy.get_target_score(self.evaluator) if self.features else None

    @property
    def is_applicable(self) -> bool:
        """Whether the measure's precondition holds. If not, every run stops as `stalled`."""
        is_applicable = self.method.measure.is_applicable
        return not is_applicable or is_applicable(self._dependency)

    def get_threshold(self, score: Score | None) -> float | None:
        """Return the significance that a step must exceed, or None if there is no threshold.

        Parameters
        ----------
        score : float, Fraction or None
            The score before the step.
        """
        return self.method.strategy.get_threshold(self.evaluator, score)

    def run(self, start: Iterable[int | str] = (), *, scores_all: bool = False) -> Iterator[Event]:
        """Run the search lazily: it computes only when the next event is requested.

        Parameters
        ----------
        start : iterable of int or str
            Features to start from, by index or name. They count toward `max_features`. The
            included features are added, and a backward search without `start` has all features.
        scores_all : bool
            Score every candidate in its round. By default a round may abandon those that cannot
            win, and the first read of the step's `scores` or `candidates` repeats it in full.

        Yields
        ------
        Screening, Step, Stop or Pruning
            The prefilter's result if `start` is empty, a step for each feature added or removed,
            the stop event, and each pruning trial.
        """
        self.evaluator.scores_all = scores_all
        start = tuple(start)
        subset = self.resolve_start(start)
        if self.screening and not start:
            yield self.screening
        stop = yield from self._run_strategy(subset)
        if not stop.subset:
            diagnosis = diagnose_empty_selection(
                stop, self.method, self.parameters, lambda: self._dependency
            )
            stop = replace(stop, diagnosis=diagnosis)
        yield stop
        if self.parameters.prune and stop.score is not None:
            yield from prune_subset(self.evaluator, stop.subset, stop.score)

    def resolve_start(self, start: Iterable[int | str] = ()) -> Subset:
        """Return the subset that a run begins with.

        Parameters
        ----------
        start : iterable of int or str
            As for `run`.

        Returns
        -------
        tuple of int
        """
        subset = self._resolve_subset(start)
        return self.method.strategy.make_start(self.features, self.included, subset)

    def score(self, subset: Iterable[int | str]) -> Score | None:
        """Score any subset.

        Parameters
        ----------
        subset : iterable of int or str
            Features, by index or name.

        Returns
        -------
        float, Fraction or None
            None if the method ranks candidates, or gives the empty subset no score.
        """
        indices = self._resolve_subset(subset)
        if not self.method.measure.scores_subsets:
            return None
        return self.evaluator.compute_start_score(indices)

    def vary(self, **options: Any) -> Search:
        """Return the same search with other options, reusing the work that they do not affect.

        Parameters
        ----------
        **options
            The options of `nrsref.select` that change.

        Returns
        -------
        Search
        """
        merged_options = self.method.get_effective_options(self._requested_parameters) | options
        # Another search or prefilter may not take all of this one's options.
        option_names = {*self._base_method.get_option_names(**merged_options), *options}
        merged_options = {name: merged_options[name] for name in option_names & {*merged_options}}
        parameters = self._base_method.make_parameters(**merged_options)
        has_same_values = all(
            getattr(parameters, name) == getattr(self.parameters, name) for name in VALUE_OPTIONS
        )
        return Search(
            self._original_table,
            self._base_method,
            parameters,
            engine=self.engine,
            progress=self.progress,
            patient=self.patient,
            statistics=self._statistics if has_same_values else None,
        )

    def make_result(self, events: Iterable[Event]) -> Result:
        """Summarize the `events` of a finished run, or of several runs joined end to end."""
        events = list(events)
        stop = [event for event in events if isinstance(event, Stop)][-1]
        pruning = tuple(event for event in events if isinstance(event, Pruning))
        return Result(
            table=self.table,
            method=self.method,
            parameters=self.parameters,
            engine=self.engine,
            selected=pruning[-1].remaining if pruning else stop.subset,
            steps=tuple(event for event in events if isinstance(event, Step)),
            stop_event=stop,
            pruning=pruning,
            included=self.included,
            screening=self.screening,
            constant_features=self.constant_features,
            dropped_row_count=self.dropped_row_count,
            is_radius_automatic=self.is_radius_automatic,
        )

    def _set_radius(self, radius: float) -> None:
        """Make `radius` the search's own, with an engine for it."""
        is_changed = radius != self.parameters.radius
        self.parameters = replace(self.parameters, radius=radius, is_radius_automatic=False)
        if is_changed:
            self._engine = self._make_engine(self.features)

    def _choose_radius(self, options: AutomaticOptions) -> CandidateEvaluator:
        """Set the radius to the best of `options.radii`, and return an evaluator for it."""
        sample = options.sample_rows(self.table)
        if sample is not self.table:
            sample_search = Search(
                sample,
                self._base_method,
                self.parameters,
                engine=self.engine,
                progress=self.progress,
                patient=self.patient,
            )
            self._set_radius(sample_search.parameters.radius)
            return self._make_evaluator(self.method.measure)

        @cache
        def make_evaluator(radius: float) -> CandidateEvaluator:
            self._set_radius(radius)
            # The search then repeats the winning run from the cached steps.
            return self._make_evaluator(self.method.measure, caches_steps=True)

        search = self.parameters.search or "forward"
        evaluator = options.strategy.choose_radius(
            options.radii, make_evaluator, self.resolve_start(), self.limit, search
        )
        self._set_radius(evaluator.parameters.radius)
        return evaluator

    @property
    def uses_reference(self) -> bool:
        """Whether the scores come from the reference engine, by choice or for lack of another."""
        return self.engine == "reference" or self.method.measure.fast is None

    def _check_cost(self, feature_count: int) -> None:
        if self.uses_reference and not self.patient:
            check_reference_cost(self.table, self.method, feature_count, self.limit)

    def _check_search_cost(self) -> None:
        if self.patient:
            return
        sample_counts = [self.table.n_samples]
        if (options := self.method.automatic_options) and self.is_radius_automatic:
            sample_counts += [min(self.table.n_samples, options.max_rows)] * len(options.radii)
        check_search_cost(
            self.method,
            len(self.features),
            len(self.included),
            self.limit,
            sample_counts,
            self.uses_reference,
        )

    def _make_fast_system(self, features: Subset | None) -> VectorizedNeighborhoodSystem:
        system = self.method.granulation.fast(
            self.table, self.parameters, features, self._statistics
        )
        self._statistics = system.statistics
        return system

    def _make_reference_system(self, features: Subset | None) -> NeighborhoodSystem:
        return self.method.granulation.make_reference_system(self.table, self.parameters, features)

    def _make_engine(self, features: Subset | None) -> Engine:
        if self.engine == "reference":
            return ReferenceEngine(self._make_reference_system(features))
        return FastEngine(
            self._make_fast_system(features), lambda: self._make_reference_system(self.features)
        )

    def _make_evaluator(self, measure: Measure, caches_steps: bool = False) -> CandidateEvaluator:
        granulation = self.method.granulation
        return CandidateEvaluator(
            self._engine.make_scorer(measure),
            self.features,
            self.parameters,
            better=measure.better,
            empty_score=measure.empty_score,
            start_activity=self._start_activity,
            sample_count=self.table.n_samples,
            included=self.included,
            # The reference engine follows the definitions, and so takes no shortcut.
            is_monotone=self.engine == "fast" and measure.is_monotone and granulation.shrinks,
            caches_steps=caches_steps,
        )

    @cached_property
    def _dependency(self) -> CandidateEvaluator:
        """An evaluator of the dependency degree, for the measure's precondition and diagnosis."""
        return self._make_evaluator(DEPENDENCY)

    def _screen_features(self, prefilter: Prefilter) -> Screening:
        """Keep the nominal and included features, and the others that pass `prefilter`."""
        kinds = self.table.kinds
        tested = tuple(feature for feature in self.features if kinds[feature] == "numeric")
        results = self._engine.run_prefilter(prefilter, tested)
        dropped = {
            feature
            for feature, (statistic, critical_value) in zip(tested, results, strict=True)
            if is_greater(critical_value, statistic) and feature not in self.included
        }
        return Screening(
            filter=prefilter.name,
            tested=tested,
            statistics=tuple(statistic for statistic, _ in results),
            critical_values=tuple(critical_value for _, critical_value in results),
            kept=tuple(feature for feature in self.features if feature not in dropped),
            dropped=tuple(sorted(dropped)),
        )

    def _run_strategy(self, start: Subset) -> StepGenerator:
        if not self.features:
            return Stop("filtered" if self.screening else "exhausted", (), None)
        if not self.is_applicable:
            return Stop("stalled", self.included, None)
        return (yield from self.method.strategy.run(self.evaluator, start, self.limit))

    def _start_activity(self, activity: str) -> ProgressCallback:
        on_progress = bind_activity(self.progress, activity)
        on_progress(0.0)
        return on_progress

    def _resolve_subset(self, features: Iterable[int | str]) -> Subset:
        """Convert names and indices to distinct indices, each of which must be a candidate."""
        subset = tuple(dict.fromkeys(map(self.table.get_feature_index, features)))
        for feature in subset:
            if feature not in self.features:
                reason = self.table.excluded_features.get(feature, "constant, or filtered out")
                raise InputError(
                    f"{self.table.names[feature]!r} is not a candidate ({reason})",
                    kind=ErrorKind.INVALID_VALUE,
                )
        return subset
