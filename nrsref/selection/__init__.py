"""Running a method on a table: engine choice, prefiltering, the search and its result."""

from nrsref.selection.engines import ENGINES
from nrsref.selection.result import TRACE_FORMAT, Result
from nrsref.selection.search import DEFAULT_RANKING_LENGTH, Search

__all__ = ["DEFAULT_RANKING_LENGTH", "ENGINES", "TRACE_FORMAT", "Result", "Search"]
