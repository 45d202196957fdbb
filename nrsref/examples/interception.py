"""Copies of the reference's functions whose calls to each other can be observed and replaced.

A derivation lists those calls, and a slip replaces the result of one. The copies share their code
with the originals, so `nrsref.reference` needs no hook and stays as the papers write it.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial, wraps
from types import FunctionType, ModuleType
from typing import Any

from nrsref import reference

CallInterceptor = Callable[[Callable[..., Any], dict[str, Any], Callable[[], Any]], Any]
"""Receives the original function, its arguments by name and the pending call. Returns a result."""

REFERENCE_MODULES: dict[str, ModuleType] = {
    name: module
    for name in reference.__all__
    if isinstance(module := getattr(reference, name), ModuleType)
}
"""The modules of `docs/equations.md`, by their short names."""

_MODULES_BY_PATH = {module.__name__: module for module in REFERENCE_MODULES.values()}
_INTERCEPTOR: ContextVar[CallInterceptor | None] = ContextVar("_INTERCEPTOR", default=None)


@contextmanager
def intercept_calls(interceptor: CallInterceptor) -> Iterator[None]:
    """Route every call of a copied public function in the block through `interceptor`."""
    with _INTERCEPTOR.set(interceptor):
        yield


def get_interceptable(value: Any) -> Any:
    """Return the copy of a reference module or function, and any other `value` unchanged."""
    if isinstance(value, ModuleType) and value.__name__ in _MODULES_BY_PATH:
        return _copy_module(value)
    if isinstance(value, FunctionType) and value.__module__ in _MODULES_BY_PATH:
        return getattr(_copy_module(_MODULES_BY_PATH[value.__module__]), value.__name__, value)
    return value


@cache
def _copy_module(module: ModuleType) -> ModuleType:
    copy = ModuleType(module.__name__)
    namespace = vars(copy)
    for name, value in vars(module).items():
        if isinstance(value, FunctionType) and value.__globals__ is vars(module):
            namespace[name] = _copy_function(value, namespace)
        elif getattr(value, "__module__", None) == module.__name__:
            namespace[name] = value
        else:
            namespace[name] = get_interceptable(value)
    return copy


def _copy_function(function: FunctionType, namespace: dict[str, Any]) -> Callable[..., Any]:
    """Return `function` with `namespace` as its globals."""
    copy = FunctionType(
        function.__code__,
        namespace,
        argdefs=function.__defaults__,
        closure=function.__closure__,
        kwdefaults=function.__kwdefaults__,
    )
    if function.__name__.startswith("_"):
        return copy
    signature = inspect.signature(copy)

    @wraps(function)
    def call_function(*args: Any, **kwargs: Any) -> Any:
        interceptor = _INTERCEPTOR.get()
        if interceptor is None:
            return copy(*args, **kwargs)
        arguments = signature.bind(*args, **kwargs).arguments
        return interceptor(function, arguments, partial(copy, *args, **kwargs))

    return call_function
