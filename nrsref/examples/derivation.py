"""The derivation of one value of an example, as lines from which it can be checked by hand."""

import re
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any

from nrsref.examples.arguments import EntryArguments
from nrsref.examples.calculator import UNDEFINED, ExampleCalculator, ValueOverrides
from nrsref.examples.interception import intercept_calls
from nrsref.examples.model import ExampleValue
from nrsref.examples.notation import format_decimal, format_sample
from nrsref.examples.printed import format_value
from nrsref.examples.quantities import EXPRESSION
from nrsref.methods import BALL
from nrsref.reference import NeighborhoodSystem, nsuncmi
from nrsref.reference.logarithms import BASE_OVERRIDE
from nrsref.text import join_truncated

_MAX_LISTED_ITEMS = 30


def derive_value(calculator: ExampleCalculator, entry: ExampleValue) -> tuple[str, ...]:
    """Return the definition of `entry`, its inputs, and the intermediate results."""
    value = calculator.compute_value(entry)
    if value is UNDEFINED:
        return ("The definition divides by 0, or takes the logarithm of 0.",)
    if entry.quantity == EXPRESSION:
        text = entry.arguments[EXPRESSION]
        names = dict.fromkeys(re.findall(r"\b(?!\d)\w+\b(?!\s*\()", text))
        lines = [f"{n} = {format_value(calculator.get_named_value(entry, n))}" for n in names]
    else:
        arguments = calculator.get_arguments(entry)
        lines = [arguments.quantity.definition, *_describe_inputs(calculator, arguments)]
        lines += _trace_calls(calculator, arguments)
    return (*lines, f"{entry.label} = {format_value(value)}")


def _describe_inputs(calculator: ExampleCalculator, arguments: EntryArguments) -> Iterator[str]:
    entry = arguments.entry
    system = arguments.system
    name = arguments.quantity.name
    if name == "selection":
        yield from _describe_search(calculator, entry)
    elif name == "values":
        yield _describe_column(system, arguments.get_feature())
    elif name == "gap":
        yield from _describe_gaps(arguments, [arguments.get_feature()])
    elif name in ("distance", "powered_distance"):
        yield from _describe_gaps(arguments, arguments.get_subset())
    elif "subset" in entry.arguments:
        if name == "score":
            yield entry.settings.method.measure.formula.text
        yield from _describe_granules(calculator, arguments)


def _describe_column(system: NeighborhoodSystem, feature: int) -> str:
    cells = join_truncated(map(format_value, system.table.get_column(feature)), _MAX_LISTED_ITEMS)
    return f"The cells are {cells}, and the scaling is {system.parameters.scale}."


def _describe_gaps(arguments: EntryArguments, features: Iterable[int]) -> Iterator[str]:
    system = arguments.system
    x = arguments.get_sample()
    y = arguments.get_sample("second_sample")
    yield f"The metric is {system.parameters.metric}, and the scaling {system.parameters.scale}."
    for feature in sorted(features):
        values = system.values(feature)
        u, v, gap = map(_format_scaled, (values[x], values[y], system.gap(x, y, feature)))
        yield f"{system.table.names[feature]}: |{u} - {v}| = {gap}"


def _describe_granules(calculator: ExampleCalculator, arguments: EntryArguments) -> Iterator[str]:
    system = arguments.system
    entry = arguments.entry
    variables = arguments.get_variables(entry.arguments["subset"])
    subset = [variable for variable in variables if isinstance(variable, int)]
    has_sample = "sample" in entry.arguments
    samples = [arguments.get_sample()] if has_sample else sorted(system.universe)
    granulation = entry.settings.method.granulation
    if granulation is BALL:
        comparison = calculator.conventions.comparison
        yield f"N(x) holds the samples at a distance {comparison} {system.parameters.radius:g}."
    else:
        yield f"N(x) holds {granulation.description}."
    shows_distances = has_sample or arguments.quantity.index_keys
    for x in samples[:_MAX_LISTED_ITEMS]:
        line = f"N({format_sample(x)}) = {format_value(system.granule(x, subset))}"
        if shows_distances:
            distances = (
                f"{format_sample(y)} {_format_scaled(system.distance(x, y, subset))}"
                for y in sorted(system.universe - {x})
            )
            line += f"; distances: {join_truncated(distances, _MAX_LISTED_ITEMS)}"
        yield line
    if "." in arguments.quantity.name or arguments.quantity.name == "score":
        classes = zip(system.table.class_names, system.classes, strict=True)
        yield "Classes: " + ", ".join(f"{name} = {format_value(D)}" for name, D in classes)


def _describe_search(calculator: ExampleCalculator, entry: ExampleValue) -> Iterator[str]:
    search = calculator.make_search(entry.settings)
    with BASE_OVERRIDE.set(calculator.conventions.log_base):
        result = search.make_result(search.run())
    names = search.table.names
    yield f"{search.method.name}: {search.method.title}; {search.method.better} is better."
    for step in result.rounds:
        scores = (f"{names[c.feature]} {_format_scaled(c.score)}" for c in step.candidates)
        subset = ", ".join(names[feature] for feature in step.subset)
        yield f"After {{{subset}}}: {join_truncated(scores, _MAX_LISTED_ITEMS)}."
    yield f"Stopped: {result.stop_message}."


def _trace_calls(calculator: ExampleCalculator, arguments: EntryArguments) -> list[str]:
    """Return a line for each reference function that the entry's own function calls."""
    lines: dict[str, None] = {}
    depth = 0

    def record_call(function: Any, keywords: dict[str, Any], call: Callable[[], Any]) -> Any:
        nonlocal depth
        depth += 1
        result = call()
        depth -= 1
        is_listed = isinstance(result, int | float | Fraction | frozenset)
        if depth == 1 and is_listed and function is not nsuncmi.unite:
            texts = (
                _format_argument(arguments.system, "system" in keywords, *item)
                for item in keywords.items()
            )
            call_text = f"{function.__name__}({', '.join(filter(None, texts))})".removesuffix("()")
            lines[f"{call_text} = {format_value(result)}"] = None
        return result

    tracing = ExampleCalculator(calculator.example, calculator.conventions, ValueOverrides())
    with intercept_calls(record_call):
        tracing.compute_value(arguments.entry)
    return list(lines)[: 2 * _MAX_LISTED_ITEMS]


def _format_argument(system: NeighborhoodSystem, has_system: bool, name: str, value: Any) -> str:
    """Format an argument of an inner call, or return "" for one that the context implies."""
    if name in ("x", "y"):
        return format_sample(value)
    if name in ("concept", "members", "samples", "block", "neighbors") or (
        name in ("S", "T") and not has_system
    ):
        return format_value(value)
    names = system.table.names
    if name in ("f", "g", "feature", "candidate", "selected") and isinstance(value, int):
        return names[value]
    if name in ("subset", "R", "S", "P", "X", "Y", "Z") and has_system:
        texts = (
            names[v] if isinstance(v, int) else system.table.target for v in nsuncmi.unite(value)
        )
        return "{" + ", ".join(sorted(texts)) + "}"
    return ""


def _format_scaled(value: Any) -> str:
    is_number = value is not None and not isinstance(value, str)
    return format_decimal(value, 6, trim=True) if is_number else format_value(value)
