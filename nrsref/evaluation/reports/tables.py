"""The tables and sentences that report an evaluation, a stability vote and a noise sweep."""

from collections import Counter
from collections.abc import Mapping

from nrsref.evaluation.config import CrossValidationConfig
from nrsref.evaluation.cross_validation import EvaluationResult
from nrsref.evaluation.grids import format_grid_value, sort_grid_values
from nrsref.evaluation.reports.cells import format_boolean, make_number_cell, make_percent_cell
from nrsref.evaluation.results import CrossValidationResult, StabilityResult
from nrsref.evaluation.robustness import compute_overlap
from nrsref.rendering import TableBlock, TableCell, ValueCell, make_table
from nrsref.text import format_count

OPTIMISTIC_WARNING = (
    "Optimistic: these features were selected on all rows, the held-out ones included. "
    "That is no estimate of accuracy on new data."
)
_RESULT_HEADERS = ("accuracy %", "balanced %", "features")


def describe_config(config: CrossValidationConfig, split_count: int) -> str:
    """Return a phrase such as "10 folds, seed 0", for `split_count` splits over all repeats."""
    parts = [format_count(split_count // config.repeat_count, "fold")]
    if config.repeat_count > 1:
        parts.append(format_count(config.repeat_count, "repeat"))
    if config.noise:
        parts.append(f"noise {config.noise:g}")
    parts.append(f"seed {config.seed}")
    return ", ".join(parts)


def make_evaluation_table(evaluation: EvaluationResult) -> TableBlock:
    """Return the accuracy of each classifier with the selected features, and with all of them."""
    results = {"selected": evaluation.selected, "all features": evaluation.all_features}
    if evaluation.optimistic:
        results["optimistic"] = evaluation.optimistic

    rows: list[list[TableCell]] = []
    for label, result in results.items():
        classifiers = result.scores.classifiers
        for classifier in classifiers:
            rows.append([f"{label}, {classifier}", *_make_result_cells(result, classifier)])
        if len(classifiers) > 1:
            rows.append([f"{label}, mean", *_make_result_cells(result)])
    rows.append(["majority class", *_make_result_cells(evaluation.majority)])

    conditions = describe_config(evaluation.config, len(evaluation.selected.selections))
    title = f"{evaluation.method.name} on held-out rows ({conditions})"
    return make_table(["", *_RESULT_HEADERS], rows, title=title)


def _make_result_cells(
    result: CrossValidationResult, classifier: str | None = None
) -> list[ValueCell]:
    """Return the cells under `_RESULT_HEADERS`, for `classifier` or for the mean of all."""
    size = result.size
    size_text = f"{size.mean:.1f} ± {size.std:.1f}" if size.std else f"{size.mean:.0f}"
    return [
        make_percent_cell(result.scores.accuracy(classifier)),
        make_percent_cell(result.scores.balanced_accuracy(classifier)),
        ValueCell(size_text, size.mean, size.std),
    ]


def describe_evaluation(evaluation: EvaluationResult) -> list[str]:
    """Return the sentences that follow the table of `evaluation`."""
    lines = [*describe_tuned_values(evaluation.selected), describe_stability(evaluation.stability)]
    return [*lines, OPTIMISTIC_WARNING] if evaluation.optimistic else lines


def describe_tuned_values(result: CrossValidationResult) -> list[str]:
    """Return a sentence for each tuned option, with the values that the folds chose."""
    value_counts: dict[str, Counter[object]] = {}
    for setting in result.settings:
        for option, value in setting.items():
            value_counts.setdefault(option, Counter())[value] += 1

    sentences = []
    for option, counts in value_counts.items():
        values = [
            format_grid_value(value) + (f" ({counts[value]} times)" if counts[value] > 1 else "")
            for value in sort_grid_values(counts)
        ]
        sentences.append(f"The folds tuned {option} to {', '.join(values)}.")
    return sentences


def describe_stability(stability: StabilityResult) -> str:
    """Return the stability ratio and the winners of the vote, as sentences."""
    if stability.ratio is None:
        return "No fold selected a feature, so there is no stability ratio."
    names = f": {', '.join(stability.names)}" if stability.names else ""
    return (
        f"Stability {stability.ratio:.2f}. Of {format_count(len(stability.votes), 'feature')} ever "
        f"picked, at least half of the folds picked {len(stability.selected)}{names}."
    )


def make_votes_table(stability: StabilityResult) -> TableBlock:
    """Return the number of folds that selected each feature."""
    majority_features = set(stability.selected)
    rows: list[list[TableCell]] = [
        [
            stability.feature_names[feature],
            make_number_cell(vote_count, "d"),
            format_boolean(feature in majority_features),
        ]
        for feature, vote_count in stability.votes.items()
    ]
    title = f"Votes of {format_count(len(stability.subsets), 'training fold')}"
    return make_table(["feature", "votes", "majority"], rows, title=title)


def describe_overlap(sweep: Mapping[float, EvaluationResult]) -> str:
    """Return the definition of the column "overlap"."""
    return f"Overlap is the Jaccard index with the same fold's subset at noise {min(sweep):g}."


def make_noise_table(sweep: Mapping[float, EvaluationResult]) -> TableBlock:
    """Return the accuracy, the size and the overlap of the subsets at each level of noise."""
    rows: list[list[TableCell]] = [
        [
            f"{level:g}",
            *_make_result_cells(evaluation.selected),
            make_number_cell(compute_overlap(sweep, level), ".2f"),
            make_percent_cell(evaluation.all_features.scores.accuracy()),
        ]
        for level, evaluation in sweep.items()
    ]
    first_evaluation = sweep[min(sweep)]
    folds = format_count(len(first_evaluation.selected.selections), "fold")
    title = f"{first_evaluation.method.name} under Gaussian noise, held out ({folds})"
    return make_table(["noise", *_RESULT_HEADERS, "overlap", "all features %"], rows, title=title)
