"""Generation of golden vectors with the reference engine."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from nrsref.api import prepare
from nrsref.errors import ErrorKind, InputError
from nrsref.methods import DEFAULT_METHOD, Granulation, Method, find_method
from nrsref.oracle.answers import serialize_result
from nrsref.oracle.cases import create_search, make_case
from nrsref.oracle.tags import compute_tags
from nrsref.oracle.vector import VECTOR_ID_PATTERN, GoldenVector
from nrsref.progress import ActivityCallback
from nrsref.selection import DEFAULT_RANKING_LENGTH
from nrsref.table import DecisionTable


def make_vector(
    name: str,
    table: DecisionTable,
    method: str | Method = DEFAULT_METHOD,
    *,
    catches: str | None = None,
    metadata: Mapping[str, Any] | None = None,
    progress: ActivityCallback | None = None,
    with_tags: bool = True,
    **options: Any,
) -> GoldenVector:
    """Run the reference engine on a table, and record the whole search.

    No classifier takes part, so a ranking without `max_features` ranks up to 50 features.

    Parameters
    ----------
    name : str
        The vector's id: up to 120 letters, digits, dots, hyphens and underscores.
    table : DecisionTable
        The table to search.
    method : str or Method
        A key of `nrsref.METHODS`, `"module:name"`, or a `Method`.
    catches : str, optional
        The defect that the vector detects.
    metadata : mapping, optional
        The features' `names` and the table's `source`, to store in the file.
    progress : callable, optional
        Called with an activity's name and its completed fraction.
    with_tags : bool
        Whether to compute the tags. A vector that is used once does not need them.
    **options
        The options of `nrsref.select`.

    Returns
    -------
    GoldenVector
    """
    if not VECTOR_ID_PATTERN.fullmatch(name):
        raise InputError(
            f"an id is up to 120 letters, digits, dots, hyphens and underscores, not {name!r}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="name",
        )
    method = find_method(method)
    if isinstance(options.get("granulation"), Granulation):
        # A case is plain data, so the object travels with the method.
        method = method.replace_parts(options.pop("granulation"))
    needs_limit = not (method.measure.scores_subsets and method.strategy.stops_by_itself)
    if (
        needs_limit
        and options.get("max_features") is None
        and "max_features" not in method.defaults
    ):
        options["max_features"] = min(table.n_features, DEFAULT_RANKING_LENGTH)
    # This resolves radius="auto", and rejects a search that would take the reference hours.
    search = prepare(table, method, engine="reference", progress=progress, **options)
    # A method's own choice of radius is part of what the vector tests. A classifier's is not.
    parameters = (
        method.make_parameters(**options) if search.is_radius_automatic else search.parameters
    )
    unsolved = GoldenVector(
        case=make_case(name, table, method, parameters),
        expected={},
        catches=catches or "A disagreement on this table.",
        tags=(),
        metadata=metadata or {},
        definition=method,
    )
    return regenerate_vector(unsolved, progress, with_tags=with_tags)


def regenerate_vector(
    vector: GoldenVector, progress: ActivityCallback | None = None, *, with_tags: bool = True
) -> GoldenVector:
    """Return `vector` with its expected answer and its tags recomputed from its case."""
    search = create_search(vector.case, "reference", vector.definition, progress)
    result = search.make_result(search.run())
    tags = compute_tags(search, result) if with_tags else ()
    return replace(vector, expected=serialize_result(search, result), tags=tags)


def adapt_vectors(templates: Iterable[GoldenVector], method: Method) -> Iterator[GoldenVector]:
    """Yield a vector for `method` on the table and applicable options of each of `templates`."""
    for template in templates:
        option_names = method.get_option_names(template.case["parameters"]["prefilter"])
        options = {name: value for name, value in template.options.items() if name in option_names}
        if options.get("radius", 0) < method.granulation.radius_limit:
            catches = f"The table and options of {template.id}, under another measure."
            name = f"own-{template.id}"
            yield make_vector(name, template.table, method, catches=catches, **options)
