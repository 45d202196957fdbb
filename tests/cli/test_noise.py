import json


def test_text_has_a_row_for_each_level(run_cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    arguments = ("noise", "wine", "--levels", "0.25,0", "--folds", 2, "--classifiers", "tree")
    lowest, highest = json.loads(run_cli(*arguments, "--json").stdout)["levels"]
    assert lowest["overlap"] == 1 > highest["overlap"]

    rows = run_cli(*arguments).stdout.splitlines()[2:4]
    for row, level in zip(rows, (lowest, highest), strict=True):
        assert row.split()[:2] == [f"{level['noise']:g}", f"{100 * level['accuracy']:.1f}"]
        assert f" {level['overlap']:.2f} " in row
