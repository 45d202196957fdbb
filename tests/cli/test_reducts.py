"""`nrsref reducts`."""

import json
import re

import pytest

WINE_ARGUMENTS = ["reducts", "wine", "--method", "nrs", "--metric", "chebyshev"]


def test_json_has_the_core_the_reducts_and_the_matrix(run_cli):
    status, stdout, _ = run_cli(*WINE_ARGUMENTS, "--json", "--matrix")
    report = json.loads(stdout)
    assert (status, report["core"], report["complete"]) == (0, [], True)
    assert (len(report["reducts"]), len(report["discernibility"])) == (121, 10_429)
    assert report["counts"] == [sum(f in B for B in report["reducts"]) for f in range(13)]


def test_an_incomplete_list_says_so_in_every_output(run_cli):
    _, stdout, stderr = run_cli(*WINE_ARGUMENTS, "--max-features", 7)
    assert "INCOMPLETE: 51 reducts: 51 of size 7. Sizes from 8 on are not listed" in stdout
    assert "reached --max-features 7" in stderr
    report = json.loads(run_cli(*WINE_ARGUMENTS, "--max-subsets", 9, "--json").stdout)
    assert report["complete"] is False


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--method", "mrmr", "--max-features", 2], "has no reducts"),
        (["--method", "nrs", "--matrix"], "--metric chebyshev or --radius 0"),
        (["--method", "fnsije", "--radius", 0.95], "meaningless"),
        (["--max-subsets", 0], "max.subsets"),
        (["--timeout", "nan"], "timeout"),
    ],
)
def test_bad_input_is_refused(run_cli, arguments, message):
    status, stdout, stderr = run_cli("reducts", "wine", *arguments)
    assert (status, stdout) == (2, "")
    assert re.search(message, stderr)
