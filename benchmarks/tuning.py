"""Time `tune` over the 40 radii of hangi, and `select --radius auto`, as whole processes.

With --baseline, another nrsref runs the same commands, and the exit status is 1 unless its `tune`
gives the same results. With --accuracy, both ways of choosing the radius are cross-validated.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from measuring import NRSREF_EXECUTABLE, parse_arguments, print_table

from nrsref.evaluation import evaluate

COMMANDS = {"tune": ["tune"], "select --radius auto": ["select", "--radius", "auto"]}
FULL_GRID = "0.025:1:0.025"
FOLD_COUNT = 5


class CommandRun(NamedTuple):
    """The wall-clock time of a command, and its JSON output without the notes."""

    seconds: float
    output: dict[str, Any]


def run_command(executable: str | Path, arguments: list[str], path: Path) -> CommandRun:
    """Run `executable` with `arguments` and hangi on the table at `path`."""
    command = [executable, *arguments, path.resolve(), "--method", "hangi", "--json"]
    # In an empty directory, no checkout can shadow the installed package.
    with tempfile.TemporaryDirectory() as directory:
        start = time.perf_counter()
        process = subprocess.run(command, cwd=directory, capture_output=True, text=True)
        seconds = time.perf_counter() - start
    if process.returncode:
        raise SystemExit(f"{executable} failed: {process.stderr}")
    output = json.loads(process.stdout)
    del output["notes"]
    return CommandRun(seconds, output)


def iter_time_rows(
    paths: Mapping[str, Path], baseline: Path | None, differences: list[str]
) -> Iterator[list[object]]:
    """Yield a row for each table and command. Add each unequal key of `tune` to `differences`."""
    for name, path in paths.items():
        for label, arguments in COMMANDS.items():
            run = run_command(NRSREF_EXECUTABLE, arguments, path)
            row = [name, label, run.seconds, run.output["parameters"]["radius"]]
            if baseline:
                baseline_run = run_command(baseline.absolute(), arguments, path)
                expected = baseline_run.output
                speedup = baseline_run.seconds / run.seconds
                row += [baseline_run.seconds, expected["parameters"]["radius"], speedup]
                if label == "tune":
                    keys = [key for key in expected if run.output.get(key) != expected[key]]
                    differences += [f"{name}: {key}" for key in keys]
            yield row


def measure_accuracies(path: Path) -> list[float]:
    """Return the held-out accuracy in percent, with the full grid and with the automatic radius."""
    return [
        100 * evaluate(path, "hangi", folds=FOLD_COUNT, jobs=-1, **options).accuracy
        for options in ({"radii": FULL_GRID}, {"radius": "auto"})
    ]


def main() -> None:
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--baseline", type=Path, help="another installed nrsref executable")
    parser.add_argument("--accuracy", action="store_true", help="also cross-validate, for minutes")
    arguments = parse_arguments(__doc__, ["wdbc", "sonar", "colon"], parents=[parser])

    headers = ["Table", "Command", "Seconds", "Radius"]
    if arguments.baseline:
        headers += ["Baseline, s", "Its radius", "Speedup"]
    differences: list[str] = []
    rows = iter_time_rows(arguments.paths, arguments.baseline, differences)
    print_table(headers, rows, label_column_count=2)
    if arguments.accuracy:
        rows = ([name, *measure_accuracies(path)] for name, path in arguments.paths.items())
        print_table(["Table", "Held out: 40 radii, %", "auto, %"], rows)
    if differences:
        raise SystemExit(f"tune differs from the baseline in {', '.join(differences)}")
    if arguments.baseline:
        print("tune gives the baseline's results on every table.")


if __name__ == "__main__":
    main()
