"""Closed and redirected streams, signals, and existing output files."""

import json
import os
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "nrsref", "select"]


@pytest.mark.parametrize("descriptors", [(2,), (1,), (0, 1, 2)])
def test_a_closed_stream_corrupts_nothing(descriptors, tmp_path):
    process = subprocess.run(
        [*COMMAND, "iris", "--json", "--output", tmp_path / "out.csv"],
        capture_output=True,
        preexec_fn=lambda: [os.close(descriptor) for descriptor in descriptors],
    )
    assert process.returncode == 0
    assert b"Traceback" not in process.stderr
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 151
    if 1 not in descriptors:
        assert json.loads(process.stdout)["samples"] == 150


@pytest.mark.parametrize(("stream", "status"), [("stderr", 0), ("stdout", 141)])
def test_a_pipe_without_a_reader(stream, status):
    read_end, write_end = os.pipe()
    os.close(read_end)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: write_end}
    process = subprocess.run([*COMMAND, "iris", "--json"], **streams)
    os.close(write_end)
    assert process.returncode == status
    if stream == "stderr":
        assert json.loads(process.stdout)["samples"] == 150
    else:
        assert b"Traceback" not in process.stderr


def test_redirected_output_is_utf8_in_any_locale():
    process = subprocess.run(
        [*COMMAND, "-", "--method", "hangi"],
        input="宽度,class\n1,x\n2,x\n8,y\n9,y\n".encode(),
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert process.stdout.decode("utf-8").endswith("宽度\n")


def test_an_existing_file_is_replaced_only_with_force(run_cli, tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    status, stdout, stderr = run_cli("select", "iris", "--output", path)
    assert (status, stdout, path.read_text()) == (2, "", "old")
    assert "--force" in stderr
    assert run_cli("select", "iris", "--output", path, "--force").status == 0
    assert path.read_text().startswith("petal")
