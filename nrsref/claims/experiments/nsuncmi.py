"""Tables 3 to 6 of the NSUNCMI paper. It states no radius, so these use the default."""

from collections.abc import Iterator, Sequence

from nrsref.api import select
from nrsref.claims.arithmetic.nsuncmi import get_accuracy_tables
from nrsref.claims.context import ClaimContext
from nrsref.claims.experiments.common import compute_accuracy, prepend_id_column
from nrsref.claims.values import ComputationOutput, ComputedValue, VerdictRemark
from nrsref.evaluation.dependencies import import_sklearn
from nrsref.evaluation.splits import TrainTestSplit
from nrsref.examples.notation import format_decimal, format_list
from nrsref.selection import Result
from nrsref.table import DecisionTable

_SUBSTITUTE_CLASSIFIERS = {"SVM": "RBF SVM", "KNN": "3-NN", "C4.5": "entropy tree"}
_TEST_FRACTION = 0.3
_SPLIT_COUNT = 10


def _make_holdout_splits(table: DecisionTable) -> list[TrainTestSplit]:
    splitter = import_sklearn("model_selection").StratifiedShuffleSplit(
        _SPLIT_COUNT, test_size=_TEST_FRACTION, random_state=0
    )
    return [TrainTestSplit(*indices) for indices in splitter.split(table.labels, table.labels)]


def _select_published_size(context: ClaimContext, title: str, table: DecisionTable) -> Result:
    """Run NSUNCMI on `table`, up to the subset size that Table 3 gives for `title`."""
    size = int(context.get_printed_table(3)[title, "NSUNCMI"])
    return select(table, "nsuncmi", max_features=size)


def _score_classifiers(
    context: ClaimContext, title: str, table: DecisionTable, subset: Sequence[int] | None
) -> Iterator[ComputedValue]:
    """Yield each classifier's accuracy in percent on `subset`, or on all features if None."""
    features = range(table.n_features) if subset is None else subset
    column = "raw" if subset is None else "NSUNCMI"
    splits = _make_holdout_splits(table)
    for classifier, printed_table in get_accuracy_tables(context).items():
        substitute = _SUBSTITUTE_CLASSIFIERS[classifier]
        yield ComputedValue(
            f"{title} {classifier}",
            100 * compute_accuracy(table, features, substitute, splits),
            printed_table.cells[title][column],
            substitute if subset is None else f"{substitute} on {format_list(subset)}",
        )


def compare_subset_sizes(context: ClaimContext) -> ComputationOutput:
    """Yield the number of selected features of each data set, to be compared with Table 3."""
    # Without the extra, the error of `select` would suggest an option that `verify` lacks.
    import_sklearn("svm")
    for title, table in context.iter_datasets():
        selected = select(table, "nsuncmi").selected
        printed = context.get_printed_table(3).cells[title]["NSUNCMI"]
        derivation = f"features {format_list(selected)}, from 0"
        yield ComputedValue(title, len(selected), printed, derivation)


def compare_accuracies(context: ClaimContext, all_features: bool) -> ComputationOutput:
    """Yield the accuracies on `all_features`, or on a subset of the published size."""
    for title, table in context.iter_datasets():
        subset = None if all_features else _select_published_size(context, title, table).selected
        yield from _score_classifiers(context, title, table, subset)


def compare_glass_accuracies(context: ClaimContext) -> ComputationOutput:
    """Yield the accuracies on the nine features of Glass, and remarks on those with its id."""
    yield from compare_accuracies(context, all_features=False)

    table = prepend_id_column(context.load_dataset("glass"))
    result = _select_published_size(context, "Glass", table)
    accuracies = format_list(
        f"{accuracy.label} {format_decimal(float(accuracy.value), 2)}"
        for accuracy in _score_classifiers(context, "Glass", table, result.selected)
    )
    names = format_list(result.names)
    yield VerdictRemark(f"With the id, the selected features are {names}, and give {accuracies}.")
    splits = _make_holdout_splits(table)
    unscaled_accuracy = compute_accuracy(table, result.selected, "3-NN", splits, is_scaled=False)
    yield VerdictRemark(f"Unscaled, they give KNN {format_decimal(100 * unscaled_accuracy, 2)}.")
