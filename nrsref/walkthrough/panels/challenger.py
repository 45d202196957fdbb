"""Why a step's winner beats another candidate: their terms, sample by sample."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from nrsref.rendering import (
    Block,
    Paragraph,
    Span,
    TableCell,
    TableColumn,
    make_paragraph,
    make_table,
)
from nrsref.scores import TOLERANCE
from nrsref.search import Step
from nrsref.text import format_count
from nrsref.walkthrough.descriptions import describe_candidate_rank
from nrsref.walkthrough.explainer import CandidateDetails, StepExplainer
from nrsref.walkthrough.granule_counts import SampleMask
from nrsref.walkthrough.history import SearchHistory
from nrsref.walkthrough.notation import format_fixed, join_abridged
from nrsref.walkthrough.panels.listing import (
    ListingColumn,
    PanelListing,
    PanelReport,
    make_listing,
    make_sample_column,
)

_MAX_NAMED_CLASSES = 3
_MAX_TOTALLED_CLASSES = 6
_NAME_WIDTH = 16
_TERM_WIDTH = 8


def compare_candidates(
    history: SearchHistory,
    explainer: StepExplainer,
    winner: CandidateDetails,
    challenger: CandidateDetails,
) -> PanelReport:
    """Compare two candidates of one step. The samples on which `winner` does best come first."""
    step = winner.preview.scored_step
    assert step is not None
    pair = (winner, challenger)
    has_own_terms = winner.derivation.sample_terms is not None
    terms = [_get_terms(details) for details in pair]
    is_higher_better = has_own_terms and explainer.method.better == "higher"
    advantages = terms[0] - terms[1] if is_higher_better else terms[1] - terms[0]
    names = [
        explainer.notation.abbreviate_name(details.preview.feature, _NAME_WIDTH) for details in pair
    ]

    comparison = (
        f"{names[0]} does better on {format_count(int((advantages > TOLERANCE).sum()), 'sample')}, "
        f"and {names[1]} on {(advantages < -TOLERANCE).sum():,}."
    )
    sentences = [comparison, *_describe_purity(explainer, winner, challenger)]
    if not explainer.method.measure.scores_subsets:
        sentences = [f"The samples' terms are those of each feature alone. There, {comparison}"]
    blocks: list[Block] = [
        _describe_scores(history, step, challenger.preview.feature),
        make_paragraph(" ".join(sentences)),
    ]
    if step.terms:
        blocks.append(_make_named_term_table(step, names, challenger.preview.feature))
    blocks.append(_make_total_table(explainer, names, terms, advantages))
    term_name = "term" if has_own_terms else "Gini impurity"
    if has_own_terms and not explainer.method.measure.scores_subsets:
        term_name = "information"
    caption = f"Each sample's granule and {term_name}. A lead above 0 favors {names[0]}."
    return PanelReport(blocks, _list_terms(explainer, pair, names, terms, advantages, caption))


def _get_terms(details: CandidateDetails) -> NDArray[np.float64]:
    terms = details.derivation.sample_terms
    return details.counts_after.impurities if terms is None else np.asarray(terms, dtype=float)


def _describe_scores(history: SearchHistory, step: Step, challenger: int) -> Block:
    names = history.search.table.names
    score = step.scores[step.features.index(challenger)]
    text = (
        f"{names[step.feature]} scores {format_fixed(step.score)} and {names[challenger]} "
        f"{format_fixed(score)}; {step.better} is better. "
    )
    return Paragraph([Span(text), *describe_candidate_rank(history, step, challenger).line])


def _describe_purity(
    explainer: StepExplainer, winner: CandidateDetails, challenger: CandidateDetails
) -> list[str]:
    """Return a sentence for each candidate on the samples that it makes pure."""
    sentences = []
    for details, other in ((winner, challenger), (challenger, winner)):
        name, other_name = (
            ("removing " if item.preview.is_removal else "")
            + explainer.table.names[item.preview.feature]
            for item in (details, other)
        )
        is_made_pure = details.counts_after.is_pure
        if not details.preview.is_removal:
            is_made_pure = is_made_pure & ~details.counts_before.is_pure
        is_left_mixed = is_made_pure & ~other.counts_after.is_pure
        if is_left_mixed.any():
            is_all = is_left_mixed.sum() == is_made_pure.sum()
            mixed_count = "all" if is_all else f"{is_left_mixed.sum():,}"
            sentences.append(
                f"{name} {'leaves' if details.preview.is_removal else 'makes'} "
                f"{format_count(int(is_made_pure.sum()), 'sample')} pure; {other_name} leaves "
                f"{mixed_count} of them mixed with "
                f"{_name_other_classes(explainer, other, is_left_mixed)}."
            )
    return sentences


def _name_other_classes(
    explainer: StepExplainer, details: CandidateDetails, samples: SampleMask
) -> str:
    """Name the classes, other than each one's own, that occur in the granules of `samples`."""
    counts = details.counts_after
    is_other_class = counts.labels[samples, None] != np.array(counts.class_indices)
    occurs = ((counts.class_counts[samples] > 0) & is_other_class).any(axis=0)
    names = [explainer.table.class_names[index] for index in np.flatnonzero(occurs)]
    return f"{'class' if len(names) == 1 else 'classes'} {join_abridged(names, _MAX_NAMED_CLASSES)}"


def _make_named_term_table(step: Step, names: list[str], challenger: int) -> Block:
    indices = [step.features.index(feature) for feature in (step.feature, challenger)]
    rows = [
        [name, *(format_fixed(values[index]) for values in step.terms.values())]
        for name, index in zip(names, indices, strict=True)
    ]
    return make_table(["", *step.terms], rows)


def _make_total_table(
    explainer: StepExplainer,
    names: list[str],
    terms: list[NDArray[np.float64]],
    advantages: NDArray[np.float64],
) -> Block:
    """Return the sums of the terms for the classes on which the candidates differ most."""
    labels = explainer.table.labels
    totals = np.array([np.bincount(labels, weights) for weights in (*terms, advantages)]).T
    class_indices = np.sort(
        np.argsort(-np.abs(totals[:, -1]), kind="stable")[:_MAX_TOTALLED_CLASSES]
    )
    rows: list[list[TableCell]] = [
        [explainer.notation.format_class(index), *map(format_fixed, totals[index])]
        for index in class_indices.tolist()
    ]
    rows.append(["all classes", *map(format_fixed, totals.sum(axis=0))])
    return make_table(["total of", *names, "lead"], rows)


def _list_terms(
    explainer: StepExplainer,
    pair: tuple[CandidateDetails, CandidateDetails],
    names: list[str],
    terms: list[NDArray[np.float64]],
    advantages: NDArray[np.float64],
    caption: str,
) -> PanelListing:
    notation = explainer.notation

    def make_granule_column(name: str, class_counts: NDArray[Any]) -> ListingColumn:
        return ListingColumn(
            TableColumn(name, _NAME_WIDTH, _NAME_WIDTH),
            lambda sample: notation.format_class_counts(class_counts[sample].tolist()),
        )

    def make_term_column(title: str, values: NDArray[np.float64]) -> ListingColumn:
        layout = TableColumn(title, _TERM_WIDTH, _TERM_WIDTH, is_right_aligned=True)
        return ListingColumn(layout, lambda sample: format_fixed(values[sample]))

    columns = [ListingColumn(make_sample_column(explainer.table), notation.format_sample)]
    for details, name, values in zip(pair, names, terms, strict=True):
        columns.append(make_granule_column(name, details.counts_after.class_counts))
        columns.append(make_term_column("term", values))
    columns.append(make_term_column("lead", advantages))
    # Rounding lets equal leads keep the table's order.
    samples = np.argsort(-(advantages / TOLERANCE).round(), kind="stable").tolist()
    return make_listing([[Span(caption, "faint")]], columns, samples)
