import numpy as np
import pytest
from readers.samples import get_rows

from nrsref import load
from nrsref.readers import get_bundled_tables

# The feature count and the class sizes.
PUBLISHED_SHAPES = {
    "iris": (4, [50, 50, 50]),
    "wine": (13, [59, 71, 48]),
    "wdbc": (30, [357, 212]),
    "glass": (9, [70, 76, 17, 13, 9, 29]),
    "ionosphere": (34, [126, 225]),
    "sonar": (60, [111, 97]),
    "pima": (8, [500, 268]),
    "voting": (16, [267, 168]),
}


@pytest.mark.parametrize("name", PUBLISHED_SHAPES)
def test_table_has_its_published_shape(name):
    table = load(name)
    assert (table.n_features, np.bincount(table.labels).tolist()) == PUBLISHED_SHAPES[name]
    assert table.notes == ()


@pytest.mark.parametrize("name", PUBLISHED_SHAPES)
def test_table_equals_its_clean_copy(shared, name):
    assert get_rows(load(name)) == get_rows(load(shared / "data" / "clean" / f"{name}.csv"))


def test_iris_has_the_values_of_uci():
    assert load("iris").values[[34, 37]].tolist() == [[4.9, 3.1, 1.5, 0.1]] * 2


def test_every_file_is_listed_credited_and_keeps_its_columns():
    entries = get_bundled_tables()
    directory = entries["iris"].path.parent
    assert {path.stem for path in directory.glob("*.csv")} == set(entries)
    readme = (directory / "README.md").read_text()
    for name, entry in entries.items():
        assert f"| `{name}` |" in readme
        header = entry.path.read_text().partition("\n")[0]
        assert load(name).names == tuple(header.split(",")[:-1])
