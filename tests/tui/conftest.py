import pytest

# The names hold Textual's markup, wide characters and a terminal escape sequence.
MARKUP_TABLE = """\
width [cm],[/b],宽度,r\x1b[31m,class
1,1,3,1,[red]
2,5,2,1,[red]
9,2,1,2,[/]
8,6,3,3,[/]
"""


@pytest.fixture
def working_directory(tmp_path, monkeypatch):
    """Change to a directory that holds the table `[b]odd.csv` and the empty file `empty.csv`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "[b]odd.csv").write_text(MARKUP_TABLE, encoding="utf-8")
    (tmp_path / "empty.csv").write_text("")
    return tmp_path
