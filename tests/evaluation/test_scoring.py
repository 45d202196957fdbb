import pytest
from sklearn.model_selection import cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import nrsref
from nrsref.evaluation import evaluate
from nrsref.evaluation.scoring import METRIC_TITLES, ClassifierScores, FoldCounts, beats_majority
from nrsref.evaluation.splits import make_splits


def test_balanced_accuracy_gives_a_rare_class_full_weight():
    folds = FoldCounts([4, 1], {"knn": [4, 0]}), FoldCounts([4, 0], {"knn": [2, 0]})
    scores = ClassifierScores(folds)
    assert scores.balanced_accuracy().mean == (0.75 + 0) / 2
    assert scores.accuracy().mean == (0.8 + 0.5) / 2


@pytest.mark.parametrize(
    ("classifier", "estimator", "dataset", "auc_scorer"),
    [
        ("bayes", GaussianNB(), "wine", "roc_auc_ovr"),
        ("tree", DecisionTreeClassifier(random_state=0), "wine", "roc_auc_ovr"),
        ("svm-poly", SVC(kernel="linear"), "sonar", "roc_auc"),
    ],
)
def test_metrics_equal_those_of_scikit_learn(classifier, estimator, dataset, auc_scorer):
    table = nrsref.load(dataset)
    scores = evaluate(table, "hangi", folds=3, classifiers=classifier).all_features.scores
    scorers = {
        "accuracy": "accuracy",
        "balanced": "balanced_accuracy",
        "f1": "f1_macro",
        "auc": auc_scorer,
    }
    model = make_pipeline(MinMaxScaler(), estimator)
    splits = make_splits(table, 3, 0)
    expected = cross_validate(model, table.values, table.labels, cv=splits, scoring=scorers)
    for metric in scorers:
        assert scores.list_fold_values(metric) == pytest.approx(expected[f"test_{metric}"])
        assert scores.get_metric(metric).mean == pytest.approx(expected[f"test_{metric}"].mean())


def test_counts_of_version_1_lack_f1_and_auc():
    scores = ClassifierScores((FoldCounts([4, 1], {"knn": [4, 0]}),))
    assert [scores.get_metric(metric) for metric in METRIC_TITLES] == [
        (0.8, 0),
        (0.5, 0),
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("test_counts", "correct_counts", "kind", "expected"),
    [
        ([70, 30], [70, 0], "accuracy", False),
        ([70, 30], [70, 1], "accuracy", True),
        ([970, 30], [970, 2], "accuracy", False),
        ([970, 30], [970, 20], "accuracy", True),
        ([99, 1], [99, 1], "accuracy", True),
        ([70, 30], [70, 0], "balanced", False),
        ([70, 30], [40, 20], "balanced", True),
    ],
)
def test_majority_class_must_be_beaten(test_counts, correct_counts, kind, expected):
    scores = ClassifierScores((FoldCounts(test_counts, {"knn": correct_counts}),))
    assert beats_majority(scores, kind) == expected
