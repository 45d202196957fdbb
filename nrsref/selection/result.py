"""The result of a search, and its trace as plain data."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nrsref.decimals import format_shortest
from nrsref.messages import Message, format_option
from nrsref.methods import PREFILTERS, Method
from nrsref.parameters import Parameters
from nrsref.rendering import TableBlock, make_paragraph, render_html
from nrsref.rendering.frames import make_frame
from nrsref.scorer import Subset
from nrsref.scores import Score
from nrsref.search import STOP_REASONS, Pruning, Screening, Step, Stop
from nrsref.selection.report import format_score, make_step_table
from nrsref.table import DecisionTable
from nrsref.table.outliers import find_collapsed_features
from nrsref.text import format_count, join_truncated

TRACE_FORMAT = "nrsref-trace/1"
REMOVAL_TRACE_FORMAT = "nrsref-trace/2"
_MAX_NAMES_IN_NOTE = 8
_FRAME_COLUMNS = ("action", "feature", "name", "score", "significance", "tie_count", "selected")


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A finished search.

    Attributes
    ----------
    table : DecisionTable
        The table that was searched, after `missing="drop"` removed `dropped_row_count` rows.
    method : Method
    parameters : Parameters
    engine : {"fast", "reference"}
    selected : tuple of int
        Feature indices, from 0, in the order of selection and after pruning.
    steps : tuple of Step
        One for each feature added or removed, before pruning or a classifier's cut.
    stop_event : Stop
        The end of the search.
    pruning : tuple of Pruning
        Each pruning trial.
    screening : Screening or None
        The result of the prefilter.
    constant_features : tuple of int
        The features on which every gap is 0. They were not candidates.
    prefix_accuracies : tuple of float
        If a classifier cut a ranking, its accuracy on the first 1, 2, ... features.
    dropped_row_count : int
        The number of incomplete rows that were removed.
    is_radius_automatic : bool
        Whether the method chose `parameters.radius` itself.
    extra_notes : tuple of str
        Sentences that are appended to `notes`.
    included : tuple of int
        The features of the option `include`. They are in `selected`, and have no step.
    """

    table: DecisionTable
    method: Method
    parameters: Parameters
    engine: str
    selected: Subset
    steps: tuple[Step, ...]
    stop_event: Stop
    pruning: tuple[Pruning, ...] = ()
    screening: Screening | None = None
    constant_features: Subset = ()
    dropped_row_count: int = 0
    prefix_accuracies: tuple[float, ...] = ()
    is_radius_automatic: bool = False
    extra_notes: tuple[str, ...] = ()
    included: Subset = ()

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the selected features."""
        return tuple(self.table.names[feature] for feature in self.selected)

    @property
    def stop(self) -> str:
        """Why the search stopped: a key of `STOP_REASONS`."""
        return self.stop_event.reason

    @property
    def stop_message(self) -> str:
        """Why the search stopped, as a clause."""
        if self.stop == "stalled" and self.stop_event.rejected_step is not None:
            return "the best candidate scores 0"
        return STOP_REASONS[self.stop]

    @property
    def rounds(self) -> tuple[Step, ...]:
        """The accepted steps, followed by the rejected one if there is one."""
        rejected_step = self.stop_event.rejected_step
        return (*self.steps, rejected_step) if rejected_step else self.steps

    @cached_property
    def has_removals(self) -> bool:
        """Whether any of `rounds` is a removal."""
        return any(step.action == "remove" for step in self.rounds)

    @property
    def score(self) -> Score | None:
        """The score of `selected`, or None for a ranking or an empty selection."""
        if not self.selected:
            return None
        pruned_scores = [trial.score_without for trial in self.pruning if trial.dropped]
        return pruned_scores[-1] if pruned_scores else self.stop_event.score

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Sentences for the user: excluded rows and features, and why a selection is empty."""
        notes = list(self.method.notes)
        if self.dropped_row_count:
            notes.append(f"Dropped the {self.dropped_row_count} rows that have a missing cell.")
        # The table's own notes explain the features that it excludes.
        if features := sorted(set(self.constant_features) - self.table.excluded_features.keys()):
            notes.append(f"Set aside, as every gap is 0: {self._join_names(tuple(features))}.")
        notes += self._describe_collapsed_features()
        if self.screening:
            title = PREFILTERS[self.screening.filter].title
            kept_count = len(self.screening.kept)
            total_count = kept_count + len(self.screening.dropped)
            notes.append(f"The {title} filter kept {kept_count} of {total_count} features.")
        if self.included:
            notes.append(f"Included as requested: {self._join_names(self.included)}.")
        if self.is_radius_automatic:
            radius = format_shortest(self.parameters.radius)
            notes.append(f"{self.method.name} chose the radius {radius} by its own score.")
        for step in self.steps:
            if step.partner is not None:
                pair = self._join_names((step.feature, step.partner))
                notes.append(f"No feature gains clearly alone. The best of all pairs is {pair}.")
        if self.parameters.as_printed and not self.method.has_printed_variant:
            notes.append(f"as_printed changes nothing in {self.method.name}.")
        if not self.selected:
            notes.append(Message(t"Nothing is selected: {self.stop_event.diagnosis}."))
        return (*notes, *self.extra_notes)

    def to_dict(self) -> dict[str, Any]:
        """Return the trace, as `nrsref-trace/2` if it `has_removals`, or else `nrsref-trace/1`.

        Returns
        -------
        dict
            Plain data for `json.dump`. `docs/select.md` describes its keys.
        """
        rejected_step = self.stop_event.rejected_step
        screening = self.screening
        return {
            "format": REMOVAL_TRACE_FORMAT if self.has_removals else TRACE_FORMAT,
            "method": self.method.name,
            "engine": self.engine,
            "parameters": self.serialize_options(),
            "samples": self.table.n_samples,
            "features": self.table.n_features,
            "selected": list(self.selected),
            "names": list(self.names),
            "score": _to_float(self.score),
            "goal": _to_float(self.stop_event.target_score),
            "stop": self.stop,
            "notes": list(self.notes),
            "set_aside": list(self.constant_features),
            "prefilter": screening and {"filter": screening.filter, "kept": list(screening.kept)},
            "steps": [self._serialize_step(step) for step in self.steps],
            "final_round": rejected_step and self._serialize_step(rejected_step),
            "pruning": [
                {
                    "feature": trial.feature,
                    "score_without": _to_float(trial.score_without),
                    "dropped": trial.dropped,
                }
                for trial in self.pruning
            ],
            "prefix_accuracies": list(self.prefix_accuracies),
        }

    def to_frame(self) -> Any:
        """Return the steps as a table. This needs pandas.

        Returns
        -------
        pandas.DataFrame
            A row for each included feature, with the action `"include"`, and then one for each of
            `steps`. The columns are `action`, `feature` (its index), `name`, `score`,
            `significance`, `tie_count` and `selected`: whether the feature is in the selection.
            A backward search ends with a `"keep"` row for each feature that remains.
        """
        stepped_features = {step.feature for step in self.steps}.union(self.included)
        rows: list[tuple[str, int, Step | None]] = [
            *(("include", feature, None) for feature in self.included),
            *((step.action, step.feature, step) for step in self.steps),
            *(("keep", kept, None) for kept in self.selected if kept not in stepped_features),
        ]
        records = [
            {
                "action": action,
                "feature": feature,
                "name": self.table.names[feature],
                "score": step and _to_float(step.score),
                "significance": step and _to_float(step.significance),
                "tie_count": len(step.ties) if step else 0,
                "selected": feature in self.selected,
            }
            for action, feature, step in rows
        ]
        return make_frame(records, _FRAME_COLUMNS).astype({"score": float, "significance": float})

    def make_step_table(self) -> TableBlock:
        """Return `rounds` as a table for `nrsref.rendering`."""
        return make_step_table(self.rounds, len(self.steps), self.pruning, self.table.names)

    def describe_outcome(self) -> list[str]:
        """Return sentences that say why the search stopped, and what it selected."""
        sentences = [f"Stopped: {self.stop_message}."]
        if (target_score := self.stop_event.target_score) is not None:
            sentences[0] += f" All features score {format_score(target_score)}."
        if self.prefix_accuracies:
            prefix = format_count(len(self.selected), "feature")
            sentences.append(f"A classifier did best on the first {prefix}.")
        all_features = format_count(self.table.n_features, "feature")
        selected_names = ", ".join(self.names) or "nothing"
        return [*sentences, f"Selected {len(self.selected)} of {all_features}: {selected_names}"]

    def _repr_html_(self) -> str:
        method = self.method
        title = make_paragraph(f"{method.name}: {method.title}; {method.better} is better", "bold")
        tables = [self.make_step_table()] if self.rounds else []
        paragraphs = map(make_paragraph, (*self.describe_outcome(), *self.notes))
        return render_html([title, *tables, *paragraphs])

    def _describe_collapsed_features(self) -> list[str]:
        if self.parameters.scale != "minmax" or self.parameters.discretize:
            return []
        features = find_collapsed_features(self.table)
        if not features:
            return []
        message = Message(
            t"Min-max scaling has collapsed {self._join_names(features)}: outliers leave the other "
            t"values a tenth of the range or less. {format_option('scale', 'robust')} clips them."
        )
        return [message]

    def _join_names(self, features: Subset) -> str:
        names = (self.table.names[feature] for feature in features)
        return join_truncated(names, _MAX_NAMES_IN_NOTE)

    def serialize_options(self) -> dict[str, Any]:
        """Return the options that apply as plain data: the `parameters` of the trace."""
        options = self.method.get_effective_options(self.parameters)
        if not isinstance(options.get("granulation", ""), str):
            options["granulation"] = self.method.granulation.name
        if "include" in options:
            options["include"] = list(self.included)
        return options

    def _serialize_step(self, step: Step) -> dict[str, Any]:
        return {
            **({"action": step.action} if self.has_removals else {}),
            "feature": step.feature,
            "name": self.table.names[step.feature],
            "score": _to_float(step.score),
            "significance": _to_float(step.significance),
            "ties": list(step.ties),
            "forced": step.forced,
            "candidates": [
                {
                    "feature": candidate.feature,
                    "score": float(candidate.score),
                    "significance": _to_float(candidate.significance),
                    **candidate.terms,
                }
                for candidate in step.candidates
            ],
        }

    def __repr__(self) -> str:
        return f"<Result of {self.method.name}: {list(self.names)}, stop={self.stop!r}>"


def _to_float(score: Score | None) -> float | None:
    return None if score is None else float(score)
