import pickle

import pytest

from helpers import make_table
from nrsref import ErrorKind, InputError, select
from nrsref.errors import MissingExtraError, import_extra
from nrsref.messages import Message, format_option, join_messages, to_command_line


@pytest.mark.parametrize(
    ("name", "value", "python", "command_line"),
    [
        ("max_features", None, "max_features", "--max-features"),
        ("max_features", 3, "max_features=3", "--max-features 3"),
        ("scale", "none", 'scale="none"', "--scale none"),
        ("as_printed", True, "as_printed=True", "--as-printed"),
        ("prune", False, "prune=False", "--no-prune"),
    ],
)
def test_an_option_has_both_spellings(name, value, python, command_line):
    option = format_option(name, value)
    assert (option, to_command_line(option)) == (python, command_line)


def test_nested_messages_and_errors_keep_both_spellings():
    options = join_messages(" or ", [format_option("ks_level"), "nothing"])
    cause = InputError(t"give {options}")
    message = Message(t"{1234:,} rows of {'a'!r}: {cause}")
    assert message == "1,234 rows of 'a': give ks_level or nothing"
    assert message.command_line == "1,234 rows of 'a': give --ks-level or nothing"


def test_an_error_from_a_worker_process_keeps_its_fields():
    with pytest.raises(InputError) as raised:
        select(make_table("yn", a=[0, 1]), "nrs", ks_level=0.1)
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.kind, error.parameter) == (ErrorKind.INCOMPATIBLE_OPTIONS, "ks_level")
    assert str(error) == 'ks_level applies only with prefilter="ks"'
    assert error.command_line == "--ks-level applies only with --prefilter ks"


def test_a_missing_package_names_its_extra():
    with pytest.raises(MissingExtraError, match=r"Plotting needs .*\[plot\]") as raised:
        import_extra("no_such_package", "plot", "Plotting")
    assert raised.value.kind is ErrorKind.MISSING_DEPENDENCY
