"""Measure the time to the first screen of `nrsref tui`, and its key latency on large tables.

The real command runs in a pseudo-terminal. A key's latency ends when the line that it changes has
been written there. Usage: python benchmarks/ui.py --data-dir DIR
"""

import argparse
import itertools
import os
import pty
import re
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from measuring import print_table

from nrsref.walkthrough.panels.candidates import list_candidates
from nrsref.walkthrough.source import open_source

COMMAND = [sys.executable, "-c", "from nrsref.cli.main import main; main()", "tui"]
TERMINAL_SIZES = [(80, 24), (200, 50)]
# On Leukemia, only nsuncmi has steps that last longer than the key sequence.
TABLES_AND_METHODS = [("leukemia", "nsuncmi"), ("letter", "hangi")]
# With the first limit the search has ended before the keys are timed. With the second it has not.
FEATURE_LIMITS = (1, 50)
REPEAT_COUNT = 3
TIMEOUT_SECONDS = 60
KEY_INTERVAL_SECONDS = 0.1

# Bytecode is cached, as it is for an installed package. An untimed first run writes it.
BYTECODE_DIRECTORY = tempfile.TemporaryDirectory()
UNSET_VARIABLES = ("COLUMNS", "LINES", "PYTHONDONTWRITEBYTECODE")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in UNSET_VARIABLES}
ENVIRONMENT |= {"TERM": "xterm-256color", "PYTHONPYCACHEPREFIX": BYTECODE_DIRECTORY.name}
ESCAPE_SEQUENCE = re.compile(rb"\x1b\[[0-9;?<>=]*[ -/]*[@-~]")


class KeyPress(NamedTuple):
    """A key, and a regular expression for the output that it causes."""

    key: str
    pattern: str


GO_TO_STEP_1 = KeyPress("n", "Step 1:")
GO_TO_START = KeyPress("p", r"Start\. ")


class PseudoTerminal:
    """The controlling side of the pseudo-terminal in which the UI runs."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def wait_for_output(self, pattern: str, timeout: float) -> bool:
        """Read until the output matches `pattern`, and return whether it did within `timeout`."""
        deadline = time.perf_counter() + timeout
        output = b""
        while (remaining_seconds := deadline - time.perf_counter()) > 0:
            readable, _, _ = select.select([self._descriptor], [], [], remaining_seconds)
            if readable:
                # A match may span two reads, so the end of the previous one is kept.
                output = output[-4096:] + os.read(self._descriptor, 1 << 16)
                if re.search(pattern, ESCAPE_SEQUENCE.sub(b"", output).decode(errors="ignore")):
                    return True
        return False

    def expect_output(self, pattern: str) -> None:
        """Read until the output matches `pattern`, or exit after `TIMEOUT_SECONDS`."""
        if not self.wait_for_output(pattern, TIMEOUT_SECONDS):
            raise SystemExit(f"no output matched {pattern!r} within {TIMEOUT_SECONDS} s")

    def discard_output(self, seconds: float) -> None:
        """Read and ignore the output for `seconds`, so that the UI never blocks on a write."""
        self.wait_for_output("(?!)", seconds)

    def measure_latency(self, key_press: KeyPress) -> float:
        """Return the seconds from `key_press` to its output."""
        start_time = time.perf_counter()
        os.write(self._descriptor, key_press.key.encode())
        self.expect_output(key_press.pattern)
        return time.perf_counter() - start_time


@contextmanager
def launch_ui(size: tuple[int, int], *arguments: str) -> Iterator[PseudoTerminal]:
    """Run `nrsref tui` with `arguments` in a terminal of `size` (columns, lines)."""
    parent_descriptor, child_descriptor = pty.openpty()
    column_count, line_count = size
    termios.tcsetwinsize(child_descriptor, (line_count, column_count))
    process = subprocess.Popen(
        [*COMMAND, *arguments],
        stdin=child_descriptor,
        stdout=child_descriptor,
        stderr=child_descriptor,
        env=ENVIRONMENT,
    )
    try:
        yield PseudoTerminal(parent_descriptor)
    finally:
        process.kill()
        process.wait()
        os.close(parent_descriptor)
        os.close(child_descriptor)


def measure_first_screen(size: tuple[int, int]) -> float:
    """Return the seconds from the launch until the granules of Wine are displayed."""
    start_time = time.perf_counter()
    with launch_ui(size, "wine") as terminal:
        terminal.expect_output("BND 178")
        return time.perf_counter() - start_time


def make_key_sequence(path: Path, method: str) -> list[KeyPress]:
    """Return the keys that go to step 1, move down six candidates and go back to the start."""
    source = open_source(str(path), {})
    *_, state = source.resume_search(source.create_search({"method": method, "max_features": 1}))
    features = list_candidates(state.history, state.history.frames[1]).keys[1:7]
    names = [state.history.search.table.names[feature] for feature in features]
    cursor_moves = [KeyPress("j", rf"›. +{re.escape(name[:8])}") for name in names]
    return [GO_TO_STEP_1, *cursor_moves, GO_TO_START]


def measure_latencies(terminal: PseudoTerminal, key_sequence: list[KeyPress]) -> list[float]:
    """Wait until step 1 has been computed, and return the latency of each key in seconds."""
    terminal.expect_output(GO_TO_START.pattern)
    terminal.measure_latency(GO_TO_STEP_1)
    terminal.measure_latency(GO_TO_START)
    latencies = []
    for key_press in key_sequence:
        terminal.discard_output(KEY_INTERVAL_SECONDS)
        latencies.append(terminal.measure_latency(key_press))
    return latencies


def make_row(label: str, size: tuple[int, int], seconds: list[float]) -> list[str]:
    """Return the table row for the times in `seconds`."""
    milliseconds = [f"{1000 * value:.0f}" for value in (statistics.median(seconds), max(seconds))]
    return [label, "x".join(map(str, size)), *milliseconds]


def iter_rows(data_directory: Path) -> Iterator[list[str]]:
    """Run each measurement, and yield its table row."""
    measure_first_screen(TERMINAL_SIZES[0])
    for size in TERMINAL_SIZES:
        seconds = [measure_first_screen(size) for _ in range(REPEAT_COUNT)]
        yield make_row("the first screen, wine", size, seconds)

    for table_name, method in TABLES_AND_METHODS:
        path = data_directory / f"{table_name}.csv"
        key_sequence = REPEAT_COUNT * make_key_sequence(path, method)
        for size, limit in itertools.product(TERMINAL_SIZES, FEATURE_LIMITS):
            arguments = [str(path), "--method", method, "--max-features", str(limit)]
            with launch_ui(size, *arguments) as terminal:
                seconds = measure_latencies(terminal, key_sequence)
                is_searching = terminal.wait_for_output(r"step \d+ ", timeout=0.5)
            status = "search running throughout" if is_searching else "search ended"
            yield make_row(f"a key's response, {table_name}, {method}, {status}", size, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data-dir", type=Path, required=True, help="holds NAME.csv")
    rows = iter_rows(parser.parse_args().data_dir)
    headers = ["Time to", "Terminal", "Median, ms", "Slowest, ms"]
    print_table(headers, rows, label_column_count=2)


if __name__ == "__main__":
    main()
