"""Time `nrsref verify FILE.toml` on a six-row example, as a whole process. The target is 2 s."""

import random
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from measuring import NRSREF_EXECUTABLE, measure_median_seconds, print_table

import nrsref
from nrsref.examples import inspect_subsets, make_template

SUBSETS = ["a", "b", "c", "a,b", "a,c", "b,c", "a,b,c"]
RADIUS = 0.4


def write_example(table: nrsref.DecisionTable, **options: str) -> str:
    """Return an example that states the default options, and is printed under `options`."""
    inspection = inspect_subsets(table, SUBSETS, "bonje", radius=RADIUS, **options)
    lines = make_template(inspection).splitlines()
    parameters = f'parameters = {{ method = "bonje", radius = {RADIUS} }}'
    return "\n".join(parameters if line.startswith("parameters") else line for line in lines)


def iter_examples() -> Iterator[tuple[str, str]]:
    """Yield examples by description. Without a solution, every combination is tried."""
    generator = random.Random(0)
    rows = [[generator.randrange(101) / 100 for _ in "abc"] for _ in range(6)]
    table = nrsref.DecisionTable.from_arrays(rows, list("YYYNNN"), names=list("abc"))
    correct = write_example(table)
    changed = write_example(table, metric="manhattan", scale="none")
    slip = '\n[[values]]\nquantity = "dependency"\nsubset = ["a"]\nprinted = "0.77"\n'
    yield "Every value agrees", correct
    yield "Two conventions", changed
    yield "One slip", correct + slip
    yield "Two conventions and a slip", changed + slip

    values = table.values.copy()
    values[0, 0] = 0.25
    other = write_example(replace(table, values=values))
    head, separator, _ = correct.partition("[[values]]")
    yield "Computed from a wrong cell", head + separator + other.partition(separator)[2]


def iter_rows(path: Path) -> Iterator[list[object]]:
    """Yield each example's number of values and its time. `path` is a temporary file."""
    for description, text in iter_examples():
        path.write_text(text, encoding="utf-8")
        command = [NRSREF_EXECUTABLE, "verify", path]
        (seconds,) = measure_median_seconds(
            partial(subprocess.run, command, stdout=subprocess.DEVNULL), budget_seconds=3
        )
        yield [description, text.count("[[values]]"), seconds]


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        print_table(["Example", "Values", "Seconds"], iter_rows(Path(directory, "example.toml")))


if __name__ == "__main__":
    main()
