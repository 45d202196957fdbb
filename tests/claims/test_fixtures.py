import inspect
import re
from pathlib import Path

import pytest

from nrsref.claims import find_claims
from nrsref.claims.examples import EXAMPLE_DIRECTORY
from nrsref.claims.fixtures import import_function, load_fixture
from nrsref.examples import load_example
from nrsref.methods import PAPERS

MANUAL_PATH = Path(__file__).parents[2] / "docs" / "verify.md"


def test_every_computation_accepts_its_arguments():
    # The default run skips many experiments, so it would not detect a stale name there.
    claims = [claim for claim in find_claims() if claim.computation]
    assert claims
    for claim in claims:
        inspect.signature(import_function(claim.computation)).bind("context", **claim.arguments)


@pytest.mark.parametrize("path", sorted(EXAMPLE_DIRECTORY.iterdir()), ids=lambda path: path.stem)
def test_every_value_of_an_example_file_belongs_to_a_claim(path):
    groups = {entry.group for entry in load_example(path).values if entry.printed}
    claims = find_claims(path.stem)
    assert groups == {c.name for c in claims if c.computation.endswith("compare_example_values")}


def test_manual_lists_every_dataset_that_is_not_bundled():
    manual = MANUAL_PATH.read_text(encoding="utf-8")
    shapes = {
        name: entry["shape"] for name, entry in load_fixture("data").items() if "shape" in entry
    }
    assert shapes
    for name, (sample_count, feature_count) in shapes.items():
        assert f"| `{name}.csv` | {sample_count} × {feature_count} |" in manual


@pytest.mark.parametrize("paper_key", PAPERS)
def test_printed_decimals_occur_in_the_paper(shared, paper_key):
    paper_text = (shared / "papers" / f"{paper_key}.txt").read_text(encoding="utf-8")
    paper_numbers = {float(number) for number in re.findall(r"\d+(?:\.\d+)?", paper_text)}
    texts = [value for claim in find_claims(paper_key) for value in claim.printed.values()]
    if (path := EXAMPLE_DIRECTORY / f"{paper_key}.toml").exists():
        texts += [entry.printed for entry in load_example(path).values if entry.printed]
    if paper_key in ("bonje", "nsuncmi", "vpnrs"):
        tables = load_fixture(f"{paper_key}-tables").values()
        texts += [row for table in tables for name, row in table.items() if name != "columns"]
    recorded_numbers = {float(number) for text in texts for number in re.findall(r"\d+\.\d+", text)}
    assert recorded_numbers
    assert recorded_numbers <= paper_numbers
