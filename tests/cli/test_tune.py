import json
import shlex

QUICK_ARGUMENTS = ("--folds", 2, "--classifiers", "tree")


def test_printed_command_repeats_the_recommendation(run_cli):
    arguments = shlex.split("tune wine --method vpnrs --radii 0.1,0.3 --alphas 0.8,1 --ignore 1")
    stdout = run_cli(*arguments, *QUICK_ARGUMENTS).stdout
    assert "by radius (down) and alpha (across)" in stdout

    _, *select_arguments = shlex.split(stdout.splitlines()[-1])
    selection = json.loads(run_cli(*select_arguments, "--json").stdout)
    tuning = json.loads(run_cli(*arguments, *QUICK_ARGUMENTS, "--json").stdout)
    assert selection["names"] == tuning["names"]


def test_notes_name_command_line_flags(run_cli):
    _, stdout, stderr = run_cli(
        "tune", "iris", "--method=hangi", "--radii=0.3", *QUICK_ARGUMENTS, "--json"
    )
    [note] = json.loads(stdout)["notes"]
    assert "(--by h)" in note
    assert f"note: {note}" in stderr


def test_grid_of_names_is_charted(run_cli):
    arguments = shlex.split("tune iris --radius 0.2 --grid metric=chebyshev,3 --by auc")
    lines = run_cli(*arguments, *QUICK_ARGUMENTS).stdout.splitlines()
    assert [line.split()[0] for line in lines[1:4]] == ["metric", "3", "chebyshev"]
    assert "auc" in lines[1].split()
