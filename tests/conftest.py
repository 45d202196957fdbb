import os
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, settings

from helpers import DEFAULT_EXAMPLE_COUNT
from nrsref.cli.main import main

COMMON_SETTINGS = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile(
    "seeded", derandomize=True, max_examples=DEFAULT_EXAMPLE_COUNT, **COMMON_SETTINGS
)
settings.register_profile("thorough", max_examples=1000, **COMMON_SETTINGS)
settings.register_profile(
    "unshrunk",
    max_examples=100,
    phases=[Phase.generate],
    report_multiple_bugs=False,
    **COMMON_SETTINGS,
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


class CommandResult(NamedTuple):
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def run_cli(capsys):
    """Return a function that runs `nrsref` in this process. Its arguments may be any objects."""

    def run_command(*arguments):
        capsys.readouterr()
        status = main([str(argument) for argument in arguments])
        return CommandResult(status, *capsys.readouterr())

    return run_command


@pytest.fixture(scope="session")
def shared():
    """Return the directory of large tables and expected values, which is outside the project."""
    directory = os.environ.get("NRSREF_SHARED")
    if not directory:
        pytest.skip("set NRSREF_SHARED to the directory that holds data/ and expected.json")
    return Path(directory)
