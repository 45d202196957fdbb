"""The cause of an empty selection, and the options to try."""

from collections.abc import Callable

from nrsref.messages import Message, format_option, join_messages
from nrsref.methods import DEFAULT_METHOD, METHODS, Method
from nrsref.parameters import Parameters
from nrsref.search import CandidateEvaluator, Stop
from nrsref.search.strategies import EmptySelectionCause


def diagnose_empty_selection(
    stop: Stop,
    method: Method,
    parameters: Parameters,
    get_dependency: Callable[[], CandidateEvaluator],
) -> Message:
    """Explain why the run that ended in `stop` selected nothing, and suggest a change.

    `get_dependency` returns an evaluator of the dependency degree on the same granules.
    """
    cause = _find_cause(stop, method, parameters, get_dependency)
    suggestion = cause.suggestion or _suggest_options(method, parameters)
    return Message(t"{cause.description}. Try {suggestion}")


def _find_cause(
    stop: Stop,
    method: Method,
    parameters: Parameters,
    get_dependency: Callable[[], CandidateEvaluator],
) -> EmptySelectionCause:
    if stop.reason == "filtered":
        suggestion = Message(t"a higher {format_option('ks_level')}, or no filter")
        return EmptySelectionCause("no feature passed the filter", suggestion)
    if not get_dependency().features and parameters.discretize:
        suggestion = Message(
            t"another value of {format_option('discretize')}, or no discretization"
        )
        return EmptySelectionCause("the discretization left every feature constant", suggestion)
    if not get_dependency().features:
        suggestion = Message(t"other columns, and check the value of {format_option('ignore')}")
        return EmptySelectionCause("no feature tells any two samples apart", suggestion)
    if method.measure.diagnose_empty_selection:
        return EmptySelectionCause(method.measure.diagnose_empty_selection(stop, get_dependency()))
    return method.strategy.diagnose_empty_selection(stop)


def _suggest_options(method: Method, parameters: Parameters) -> Message:
    suggestions: list[str] = []
    if method != METHODS[DEFAULT_METHOD]:
        suggestions.append(format_option("method", DEFAULT_METHOD))
    if parameters.radius > 0 and "radius" in method.granulation.options:
        suggestions.append(Message(t"a smaller {format_option('radius')}"))
    if parameters.missing == "match":
        suggestions.append(format_option("missing", "value"))
    return join_messages(", or ", suggestions or ["other features"])
