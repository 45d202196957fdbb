"""Every example in the manual runs, and prints the output that is shown.

docs/development.md describes the conventions for each kind of code block.
"""

import doctest
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from itertools import takewhile
from pathlib import Path

import pytest

from docs.pages import MANUAL_PATHS, SKIP_MARKER, MarkdownPage, parametrize_paths, read_page

EXECUTABLE_LANGUAGES = {"python", "pycon", "sh", "console"}
DISPLAY_LANGUAGES = {"text", "json", "toml", "csv", "c", "math", "latex", "markdown"}

# These commands need a terminal, or act on the checkout and its environment.
UNRUNNABLE_COMMAND = re.compile(r"\bnrsref tui\b|\bpip |\.venv")
SHELL_SYNTAX = re.compile(r"[|&;<>$*{~]")
SHELL_OPERATOR = re.compile(r"[|&;<>]+")
SHELL_TIMEOUT_SECONDS = 300


def split_commands(block):
    """Return each command of a shell block, with its expected output in a `console` block."""
    source = block.source.replace("\\\n", " ")
    if block.language == "console":
        return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", source, re.MULTILINE)
    lines = [line for line in source.splitlines() if line.strip() and not line.startswith("#")]
    return [(line, None) for line in lines]


def extract_nrsref_arguments(command):
    """Return the arguments of the first call of `nrsref` in a shell `command`, or None."""
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    tokens = list(lexer)
    for index, token in enumerate(tokens):
        if token in ("nrsref", ".venv/bin/nrsref"):
            remaining = tokens[index + 1 :]
            return list(takewhile(lambda text: not SHELL_OPERATOR.fullmatch(text), remaining))
    return None


def strip_trailing_whitespace(text):
    return "\n".join(line.rstrip() for line in text.rstrip().splitlines())


def is_matching(expected, actual):
    """Return whether two outputs are equal, where `...` in `expected` matches any text."""
    return doctest.OutputChecker().check_output(
        strip_trailing_whitespace(expected), strip_trailing_whitespace(actual), doctest.ELLIPSIS
    )


def run_shell(command):
    """Run `command` in bash, and return its exit status, stdout and stderr."""
    process = subprocess.run(
        ["bash", "-c", command],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=SHELL_TIMEOUT_SECONDS,
    )
    return process.returncode, process.stdout, process.stderr


class ExampleRunner:
    """Runs the code blocks of one page in order, in one namespace and the current directory."""

    def __init__(self, run_cli):
        self._run_cli = run_cli
        self._namespace = {"__name__": "__main__"}

    def run_page(self, page, page_name):
        for block in page.code_blocks:
            location = f"{page_name}:{block.line_number}"
            if block.is_skipped:
                continue
            if block.file_name:
                self._write_file(block, location)
            elif block.language == "python":
                exec(compile(block.source, location, "exec"), self._namespace)
            elif block.language == "pycon":
                self._run_doctest(block, page_name)
            elif block.language in ("sh", "console"):
                self._run_commands(block, location)

    def _write_file(self, block, location):
        path = Path(block.file_name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(block.source, encoding="utf-8")
        if path.match("test_*.py"):
            status, stdout, _ = run_shell(shlex.join([sys.executable, "-m", "pytest", str(path)]))
            assert status == 0, f"{location}\n{stdout}"

    def _run_doctest(self, block, page_name):
        test = doctest.DocTestParser().get_doctest(
            block.source, self._namespace, page_name, page_name, block.line_number
        )
        assert test.examples, f"{page_name}:{block.line_number} has no >>> prompt"
        report = []
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
        runner.run(test, out=report.append, clear_globs=False)
        assert not runner.failures, "".join(report)
        # A DocTest runs in a copy of the namespace.
        self._namespace.update(test.globs)

    def _run_commands(self, block, location):
        commands = split_commands(block)
        assert commands, f"{location} has no command"
        for command, expected_output in commands:
            if UNRUNNABLE_COMMAND.search(command):
                continue
            status, stdout, stderr = self._run_command(command)
            report = f"{location}: {command}\n{stdout}{stderr}"
            if expected_output is None:
                assert status == 0, report
            else:
                outputs = (stdout, stdout + stderr, stderr + stdout)
                assert any(is_matching(expected_output, output) for output in outputs), report

    def _run_command(self, command):
        if not command.startswith("nrsref ") or SHELL_SYNTAX.search(command):
            return run_shell(command)
        # Running in this process saves the imports of each command.
        return self._run_cli(*extract_nrsref_arguments(command))


@pytest.fixture
def example_runner(run_cli, tmp_path, monkeypatch):
    """Yield an `ExampleRunner` in an empty directory, with an empty result cache."""
    working_directory = tmp_path / "examples"
    working_directory.mkdir()
    monkeypatch.chdir(working_directory)
    monkeypatch.syspath_prepend(working_directory)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.delenv("COLUMNS", raising=False)
    yield ExampleRunner(run_cli)
    for path in working_directory.glob("*.py"):
        sys.modules.pop(path.stem, None)


@parametrize_paths(MANUAL_PATHS)
def test_examples_run(path, example_runner):
    example_runner.run_page(read_page(path), path.name)


@parametrize_paths(MANUAL_PATHS)
def test_code_blocks_are_well_formed(path):
    for block in read_page(path).code_blocks:
        location = f"{path.name}:{block.line_number}"
        assert block.language in EXECUTABLE_LANGUAGES | DISPLAY_LANGUAGES, location
        if block.language == "python":
            compile(block.source, location, "exec")


@parametrize_paths(MANUAL_PATHS)
@pytest.mark.usefixtures("example_runner")
def test_nrsref_commands_parse(path, run_cli, monkeypatch):
    """This also covers the commands that `test_examples_run` cannot run."""
    code_blocks = read_page(path).code_blocks
    for block in code_blocks:
        # The flags of a command include the parameters of the plug-ins that it names.
        if block.file_name and block.language == "python":
            Path(Path(block.file_name).name).write_text(block.source, encoding="utf-8")
    blocks = [block for block in code_blocks if block.language in ("sh", "console")]
    for block in blocks:
        for command, _ in split_commands(block):
            arguments = extract_nrsref_arguments(command)
            if not arguments or arguments[0].startswith("-"):
                continue
            monkeypatch.setattr(f"nrsref.cli.{arguments[0]}.run", lambda _: 0)
            result = run_cli(*arguments)
            assert result.status == 0, f"{path.name}:{block.line_number}: {result.stderr}"


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("```python\nassert 1 == 2\n```", id="python"),
        pytest.param("```pycon\n>>> 1 + 1\n3\n```", id="pycon"),
        pytest.param("```sh\ntrue\nnrsref select absent.csv\n```", id="sh"),
        pytest.param(
            "```console\n$ echo a\na\n$ nrsref select iris\nother\n...\n```", id="console"
        ),
        pytest.param("```console\nnrsref select iris\n```", id="console-without-prompt"),
        pytest.param("Save it as `test_a.py`:\n```python\ndef test(): assert 0\n```", id="pytest"),
    ],
)
def test_incorrect_example_fails(text, example_runner):
    with pytest.raises(AssertionError):
        example_runner.run_page(MarkdownPage.parse(text), "example.md")


def test_blocks_share_files_and_names(example_runner):
    text = (
        "Save it as `constants.py`:\n```python\nVALUE = 3\n```\n"
        "```python\nfrom constants import VALUE\n```\n"
        "```pycon\n>>> doubled = 2 * VALUE\n```\n"
        f"```sh\n{SKIP_MARKER}it fails.\nfalse\n```\n"
        "```python\nimport pathlib\npathlib.Path('result').write_text(str(doubled))\n```\n"
    )
    example_runner.run_page(MarkdownPage.parse(text), "example.md")
    assert Path("result").read_text() == "6"
