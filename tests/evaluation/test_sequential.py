import pytest
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from nrsref import ErrorKind, InputError
from nrsref.evaluation import sequential
from nrsref.evaluation.baselines import RankingBaseline
from nrsref.progress import ignore_progress


def test_each_prefix_equals_the_selection_of_scikit_learn(wine):
    baseline = RankingBaseline("sfs", seed=0)
    for size, selection in enumerate(baseline.select_top_k(wine, [1, 2], ignore_progress), 1):
        expected = SequentialFeatureSelector(
            make_pipeline(MinMaxScaler(), KNeighborsClassifier(3)),
            n_features_to_select=size,
            cv=StratifiedKFold(5, shuffle=True, random_state=0),
        ).fit(wine.values, wine.labels)
        assert sorted(selection.features) == expected.get_support(indices=True).tolist()
    assert "reconstruction" in baseline.notes[0]


def test_too_many_fits_are_refused(iris, monkeypatch):
    monkeypatch.setattr(sequential, "MAX_SEQUENTIAL_FITS", 34)
    with pytest.raises(InputError, match="needs 35 fits") as error:
        sequential.select_sequentially(iris, 2, 0, ignore_progress)
    assert error.value.kind is ErrorKind.LIMIT_EXCEEDED
