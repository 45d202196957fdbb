"""The `measure` decorator, which turns a user's function into a method."""

from collections.abc import Callable
from typing import Any, Literal

from nrsref.domains import ChoiceDomain
from nrsref.errors import ErrorKind, InputError
from nrsref.methods.measure_forms import CountsForm, SetForm
from nrsref.methods.measures import Formula, SubsetMeasure
from nrsref.methods.method import Method
from nrsref.methods.user_functions import (
    ParameterDeclarations,
    UserFunction,
    get_summary,
    make_parameter_specs,
)
from nrsref.scores import Direction
from nrsref.search import GainSearch, ReachSearch

_STRATEGIES = {strategy.name: strategy for strategy in (GainSearch(), ReachSearch())}
_FORM_TYPES: dict[str, type[SetForm | CountsForm]] = {"sets": SetForm, "counts": CountsForm}


def measure(
    *,
    better: Direction,
    rule: Literal["gain", "reach"] = "gain",
    name: str | None = None,
    inputs: Literal["sets", "counts"] = "sets",
    fast: Callable[..., Any] | None = None,
    parameters: ParameterDeclarations | None = None,
) -> Callable[[Callable[..., Any]], Method]:
    """Return a decorator that turns a function of granules and classes into a method.

    The first line of the function's docstring is displayed as its formula.

    Parameters
    ----------
    better : {"higher", "lower"}
        The optimization direction.
    rule : {"gain", "reach"}
        Stop when no feature improves the score, or when the subset scores as well as all features.
    name : str, optional
        The method's name. The default is the function's name.
    inputs : {"sets", "counts"}
        With `"sets"`, the function takes a mapping from each sample to the frozenset of its
        neighbors, and a sequence with one frozenset for each class. It returns a finite number.
        If it has an argument `subset`, that receives the ascending feature indices.

        With `"counts"`, it takes a float64 array of shape (candidate_count, sample_count,
        class_count), which counts each sample in its own granule, and the class index of each
        sample. It returns shape (candidate_count,). If it has an argument `subsets`, that
        receives each candidate's subset. The table may then have any number of rows.
    fast : callable, optional
        A function of counts, which the fast engine calls instead of the function of sets.
    parameters : mapping, optional
        By name, a default value or the result of `nrsref.parameter`. Each becomes an option of
        the method, and a keyword argument of the function.

    Returns
    -------
    callable
        The decorator, which returns a `Method`.

    Examples
    --------
    >>> @measure(better="lower")
    ... def count_impure(granules, classes):
    ...     return sum(not any(granule <= D for D in classes) for granule in granules.values())
    >>> count_impure.name, count_impure.strategy.name
    ('count_impure', 'gain')
    """
    if better not in ("higher", "lower"):
        raise InputError(
            f"better must be 'higher' or 'lower', not {better!r}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="better",
        )
    if rule not in _STRATEGIES:
        raise InputError(
            f"a measure of subsets takes the rule 'gain' or 'reach', not {rule!r}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="rule",
        )
    form_type = _FORM_TYPES[ChoiceDomain(tuple(_FORM_TYPES)).validate("inputs", inputs)]
    if fast is not None and form_type is CountsForm:
        raise InputError(
            'fast adds a function of counts to one of sets, so it needs inputs="sets"',
            kind=ErrorKind.INCOMPATIBLE_OPTIONS,
            parameter="fast",
        )
    specs = make_parameter_specs(parameters)

    def make_method(function: Callable[..., Any]) -> Method:
        method_name = name or function.__name__
        summary = get_summary(function, method_name)
        form = form_type(UserFunction(function, method_name, "method", tuple(specs)))
        fast_form = form
        if fast is not None:
            fast_name = f"the numpy form of {method_name}"
            fast_form = CountsForm(UserFunction(fast, fast_name, "method", tuple(specs)))
        return Method(
            name=method_name,
            title=summary,
            measure=SubsetMeasure(
                description="the granules by your own measure",
                formula=Formula(summary),
                better=better,
                reference=form,
                fast=fast_form,
                parameters=specs,
            ),
            strategy=_STRATEGIES[rule],
            citation="your measure",
        )

    return make_method
