"""The classifiers that score a feature subset."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from nrsref.errors import ErrorKind, InputError
from nrsref.evaluation.arguments import index_by_label
from nrsref.evaluation.dependencies import import_sklearn

LabeledClassifiers = Mapping[str, Any]
"""Maps a label to one of `CLASSIFIER_NAMES`, or to a scikit-learn estimator."""


def _make_knn(row_count: int) -> Any:
    return import_sklearn("neighbors").KNeighborsClassifier(min(3, row_count))


def _make_svm(row_count: int) -> Any:
    return import_sklearn("svm").SVC()


def _make_polynomial_svm(row_count: int) -> Any:
    # The bonje paper names Weka's PolyKernel and no exponent. Weka's default is (x . y)^1.
    return import_sklearn("svm").SVC(kernel="poly", degree=1, gamma=1)


def _make_bayes(row_count: int) -> Any:
    return import_sklearn("naive_bayes").GaussianNB()


def _make_tree(row_count: int) -> Any:
    return import_sklearn("tree").DecisionTreeClassifier()


def _make_mlp(row_count: int) -> Any:
    return import_sklearn("neural_network").MLPClassifier(max_iter=500)


def _make_boosting(row_count: int) -> Any:
    # With the default of 20 samples in a leaf, no node could split on fewer than 40 rows.
    min_samples_leaf = max(1, min(20, row_count // 10))
    return import_sklearn("ensemble").HistGradientBoostingClassifier(
        min_samples_leaf=min_samples_leaf, early_stopping=False
    )


CLASSIFIER_FACTORIES: dict[str, Callable[[int], Any]] = {
    "knn": _make_knn,
    "svm": _make_svm,
    "svm-poly": _make_polynomial_svm,
    "tree": _make_tree,
    "bayes": _make_bayes,
    "mlp": _make_mlp,
    "boosting": _make_boosting,
}
"""The classifiers from scikit-learn. A factory receives the number of training rows."""

NEIGHBORHOOD_CLASSIFIER = "nec"
"""`NeighborhoodVote`, which takes nominal and missing cells without any encoding."""

CLASSIFIER_NAMES = (*CLASSIFIER_FACTORIES, NEIGHBORHOOD_CLASSIFIER)

DEFAULT_CLASSIFIERS = ("knn", "svm", "tree")


def validate_classifiers(argument: Any) -> LabeledClassifiers:
    """Validate `classifiers`: None, names, estimators, or a mapping from labels to either."""
    if argument is None:
        argument = DEFAULT_CLASSIFIERS
    classifiers = index_by_label(argument, "classifiers")
    builtin_names = ", ".join(CLASSIFIER_NAMES)
    if not classifiers:
        raise InputError(
            f"name at least one classifier: {builtin_names}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="classifiers",
        )
    for label, classifier in classifiers.items():
        if isinstance(classifier, str) and classifier.lower() in CLASSIFIER_NAMES:
            classifiers[label] = classifier.lower()
        elif isinstance(classifier, type) or not hasattr(classifier, "predict"):
            raise InputError(
                f"unknown classifier {classifier!r}; the classifiers are {builtin_names}, or "
                "from Python an instance of a scikit-learn classifier",
                kind=ErrorKind.UNKNOWN_NAME,
                parameter="classifiers",
            )
    return classifiers


def make_classifier(classifier: Any, row_count: int, seed: int) -> Any:
    """Return an unfitted, seeded instance of `classifier` for `row_count` training rows."""
    if not isinstance(classifier, str):
        return clone_with_seed(classifier, seed)
    estimator = CLASSIFIER_FACTORIES[classifier](row_count)
    if hasattr(estimator, "random_state"):
        estimator.random_state = seed
    return estimator


def clone_with_seed(estimator: Any, seed: int) -> Any:
    """Clone `estimator`, and set every `random_state` that is None, nested or not, to `seed`."""
    clone = import_sklearn("base").clone(estimator)
    seed_parameters = {
        name: seed
        for name, value in clone.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    return clone.set_params(**seed_parameters)


@contextmanager
def fit_single_threaded(*, skips_validation: bool = False) -> Iterator[None]:
    """Limit native code to one thread: k-NN's ties and BLAS's sums depend on the thread count.

    `skips_validation` turns off scikit-learn's checks of parameters and of finite values, which on
    a small table cost as much as a fit. It is for estimators that nrsref itself configures.
    """
    sklearn_config = {"assume_finite": True, "skip_parameter_validation": True}
    with (
        _get_thread_pool_controller().limit(limits=1),
        import_sklearn().config_context(**(sklearn_config if skips_validation else {})),
        warnings.catch_warnings(),
    ):
        # The MLP's limit of 500 epochs is part of its definition, and labels are always classes.
        warnings.filterwarnings("ignore", "Stochastic Optimizer|The number of unique classes")
        yield


@cache
def _get_thread_pool_controller() -> Any:
    import_sklearn("neighbors")  # A controller detects only the libraries that are loaded.
    return ThreadpoolController()
