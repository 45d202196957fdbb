"""The built-in methods and their papers, and lookup by name."""

from dataclasses import replace

from nrsref.errors import ErrorKind, InputError
from nrsref.messages import Message, format_option
from nrsref.methods import bonje, fnsije, fuzzy_rough, gini, leave_one_out, nsuncmi, rivals, vpnrs
from nrsref.methods.acronyms import describe_acronym
from nrsref.methods.granulations import Granulation
from nrsref.methods.importing import import_object
from nrsref.methods.method import Method

# In the order of display: the default, the papers' own methods, then their baselines.
METHODS = {
    method.name: method
    for method in (
        leave_one_out.HANGI_LOO,
        gini.HANGI,
        gini.HANCGI,
        bonje.BONJE,
        nsuncmi.NSUNCMI,
        vpnrs.VPNRS,
        fnsije.FNSIJE,
        fnsije.FNSIJE_KS,
        gini.NRS,
        gini.HANMI,
        gini.HANDI,
        gini.HANSI,
        fnsije.FNRS,
        nsuncmi.MIM,
        nsuncmi.MIFS,
        nsuncmi.MRMR,
        nsuncmi.JMI,
        nsuncmi.JMIM,
        nsuncmi.MRI,
        nsuncmi.CMIM,
        nsuncmi.IWFS,
        nsuncmi.FIM,
        nsuncmi.IGIS,
        nsuncmi.FCBF,
        rivals.MAJORITY,
        rivals.JOINT_ENTROPY,
        rivals.DECISION_ENTROPY_METHOD,
        rivals.JOHNSON,
        rivals.FNRS_VP,
        rivals.FUZZY_CONDITIONAL_ENTROPY_METHOD,
        fuzzy_rough.FUZZY_ROUGH,
    )
}
"""The built-in methods, by name."""

PAPERS = {method.paper.key: method.paper for method in METHODS.values() if method.paper}
"""The papers of the built-in methods, by key."""

DEFAULT_METHOD = leave_one_out.HANGI_LOO.name
"""The name of the method that runs if none is given."""

_DECORATOR_HINT = 'decorate it with @nrsref.measure(better="higher")'


def is_builtin(method: Method) -> bool:
    """Return whether `method` is one of `METHODS`, which any process can look up by name.

    Parameters
    ----------
    method : Method
        A copy of a built-in method is not built in.
    """
    return METHODS.get(method.name) is method


def find_method(method: str | Method) -> Method:
    """Resolve the `method` argument of an entry point.

    Parameters
    ----------
    method : str or Method
        The name of a built-in method, `"module:name"`, or a `Method`. The module is imported
        from `sys.path` or the current directory.

    Returns
    -------
    Method
    """
    if isinstance(method, Method):
        return method
    if isinstance(method, str) and method.lower() in METHODS:
        return METHODS[method.lower()]
    if isinstance(method, str) and ":" in method:
        # The import path becomes the name, so a printed command or another process can find it.
        return replace(_import_method(method), name=method)
    if isinstance(method, str) and (description := describe_acronym(method)):
        raise InputError(t"{description}", kind=ErrorKind.UNKNOWN_NAME, parameter="method")
    if callable(method):
        raise InputError(
            f"to use a function as a method, {_DECORATOR_HINT}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="method",
        )
    raise InputError(
        f"unknown method {method!r}; the methods are {', '.join(METHODS)}, or module:name for "
        "your own",
        kind=ErrorKind.UNKNOWN_NAME,
        parameter="method",
    )


def _import_method(import_path: str) -> Method:
    method = import_object(import_path, "method")
    if not isinstance(method, Method):
        hint: str = _DECORATOR_HINT
        if isinstance(method, Granulation):
            hint = Message(
                t"it is a granulation, so use {format_option('granulation', import_path)}"
            )
        raise InputError(
            t"{import_path} is not a method: {hint}",
            kind=ErrorKind.INVALID_VALUE,
            parameter="method",
        )
    return method
