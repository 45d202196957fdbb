import pytest

import nrsref


@pytest.fixture
def load_content(tmp_path):
    """Return a function that saves text or bytes as a file, and loads it."""

    def save_and_load(content, file_name="table.csv", **options):
        path = tmp_path / file_name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return nrsref.load(path, **options)

    return save_and_load


@pytest.fixture
def get_error(load_content):
    """Return a function that returns the `InputError` from loading a file's content."""

    def capture_error(content, **options):
        with pytest.raises(nrsref.InputError) as exception_info:
            load_content(content, **options)
        error = exception_info.value
        assert " --" not in str(error), "Python callers must not see command-line flags"
        return error

    return capture_error


@pytest.fixture
def get_error_message(get_error):
    """Return a function that returns that error's message, as the command line prints it."""
    return lambda content, **options: get_error(content, **options).command_line
