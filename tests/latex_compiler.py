"""Compilation of LaTeX documents in tests, which skip if TeX is not installed."""

import re
import shutil
import subprocess

import pytest


def compile_latex(path, engine="pdflatex"):
    """Compile `path`, assert that everything fits the page, and return the text of the PDF."""
    if not (shutil.which(engine) and shutil.which("pdftotext")):
        pytest.skip(f"{engine} or pdftotext is not installed")
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", path.name]
    process = subprocess.run(command, cwd=path.parent, capture_output=True, check=False)
    log = path.with_suffix(".log").read_text(encoding="utf-8", errors="replace")
    assert process.returncode == 0, log[-2000:]
    assert re.findall(r"Overfull \\[hv]box.*|Missing character.*", log) == []
    command = ["pdftotext", "-layout", path.with_suffix(".pdf"), "-"]
    return subprocess.check_output(command, encoding="utf-8")
