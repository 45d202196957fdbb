"""Results as pandas frames."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from nrsref.errors import import_extra


def make_frame(records: Iterable[Mapping[str, Any]], columns: Sequence[str] | None = None) -> Any:
    """Return a `pandas.DataFrame` of `records`. Pass `columns` if there may be no record."""
    pandas = import_extra("pandas", "pandas", "to_frame")
    return pandas.DataFrame(list(records), columns=columns)
