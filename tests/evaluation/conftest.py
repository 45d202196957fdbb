import numpy as np
import pytest

import nrsref


@pytest.fixture(scope="session")
def wine():
    return nrsref.load("wine")


@pytest.fixture(scope="session")
def iris():
    return nrsref.load("iris")


@pytest.fixture(scope="session")
def mixed_data():
    """Return numeric and nominal columns with missing cells, and classes set by dose and site."""
    rng = np.random.default_rng(3)
    dose = rng.random(90).round(3)
    site = rng.choice(["arm", "leg", "hip"], 90)
    classes = np.where((dose > 0.5) & (site != "hip"), "ill", "well")
    columns = {
        "age": np.where(rng.random(90) < 0.1, np.nan, rng.integers(20, 80, 90)),
        "dose": dose,
        "ward": rng.choice(np.array(["a", "b", None]), 90).tolist(),
        "site": site.tolist(),
    }
    return columns, classes


@pytest.fixture(scope="session")
def mixed_table(mixed_data):
    return nrsref.DecisionTable.from_arrays(*mixed_data)


@pytest.fixture(scope="session")
def custom_method():
    """Return a method that selects as `nrs` does. Only cloudpickle can serialize it."""

    @nrsref.measure(better="lower")
    def count_impure(granules, classes):
        return sum(not any(granule <= D for D in classes) for granule in granules.values())

    return count_impure


@pytest.fixture(scope="session")
def subject_table():
    """Return 5 similar rows for each of 12 subjects, whose classes the features do not predict."""
    rng = np.random.default_rng(0)
    subjects = np.arange(60) // 5
    values = rng.random((12, 4))[subjects] + rng.normal(0, 0.002, (60, 4))
    return nrsref.DecisionTable.from_arrays(values, subjects % 2, groups=subjects)


@pytest.fixture(scope="session")
def copied_table():
    """Return 50 random rows with random classes, each entered twice."""
    rng = np.random.default_rng(0)
    table = nrsref.DecisionTable.from_arrays(rng.random((50, 4)), np.arange(50) % 2)
    return table.take(np.arange(100) // 2)


@pytest.fixture(scope="session")
def rare_class_table():
    """Return 3 weak signals and 3 noise features, with 3% of the rows in one class."""
    rng = np.random.default_rng(2)
    labels = np.arange(800) < 24
    values = rng.normal(size=(800, 6))
    values[labels, :3] += 1
    return nrsref.DecisionTable.from_arrays(values, labels)
