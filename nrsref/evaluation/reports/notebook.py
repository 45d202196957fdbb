"""Results as HTML for a notebook: the tables and sentences that their commands print."""

from collections.abc import Iterable

from nrsref.evaluation.cross_validation import EvaluationResult
from nrsref.evaluation.reports.tables import (
    OPTIMISTIC_WARNING,
    describe_evaluation,
    describe_overlap,
    describe_stability,
    make_evaluation_table,
    make_noise_table,
    make_votes_table,
)
from nrsref.evaluation.reports.tuning_charts import describe_recommendation, make_tuning_tables
from nrsref.evaluation.results import StabilityResult
from nrsref.evaluation.robustness import NoiseSweep
from nrsref.evaluation.tuning_result import TuningResult
from nrsref.rendering import TableBlock, make_paragraph, render_html


def render_evaluation(evaluation: EvaluationResult) -> str:
    """Return the accuracies of `evaluation`, and its notes."""
    sentences = [*describe_evaluation(evaluation), *evaluation.notes]
    return _render_report([make_evaluation_table(evaluation)], sentences)


def render_tuning(tuning: TuningResult) -> str:
    """Return the trials of `tuning`, its recommendation and its notes."""
    warnings = [OPTIMISTIC_WARNING] if tuning.optimistic else []
    sentences = [*warnings, *describe_recommendation(tuning), *tuning.notes]
    return _render_report(make_tuning_tables(tuning), sentences)


def render_stability(stability: StabilityResult) -> str:
    """Return the votes of `stability`, its ratio and its notes."""
    tables = [make_votes_table(stability)] if stability.votes else []
    return _render_report(tables, [describe_stability(stability), *stability.notes])


def render_noise_sweep(sweep: NoiseSweep) -> str:
    """Return the accuracy at each level of `sweep`, and its notes."""
    return _render_report([make_noise_table(sweep)], [describe_overlap(sweep), *sweep.notes])


def _render_report(tables: Iterable[TableBlock], sentences: Iterable[str]) -> str:
    return render_html([*tables, *map(make_paragraph, sentences)])
