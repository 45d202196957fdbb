"""The quantity `expression`: arithmetic, set operations and comparisons on named values.

The text is parsed as Python but never executed, so a file cannot run code through it.
"""

import ast
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from typing import Any

from nrsref.decimals import to_fraction
from nrsref.errors import ErrorKind, InputError
from nrsref.scores import is_close
from nrsref.text import quote_truncated

_MAX_LENGTH = 300
_MAX_EXPONENT = 100
_MAX_BITS = 1000


def _raise_to_power(base: Any, exponent: Any) -> Any:
    if abs(exponent) > _MAX_EXPONENT or (base < 0 and exponent % 1):
        raise ArithmeticError
    return base**exponent


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _raise_to_power,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "len": lambda samples: Fraction(len(samples)),
    "abs": abs,
    "min": min,
    "max": max,
}


def evaluate_expression(text: str, get_value: Callable[[str], Any]) -> Any:
    """Return the value of `text`. `get_value` returns the value of a name in it.

    >>> evaluate_expression("1 - p**2 - 1/2", {"p": Fraction(1, 2)}.get)
    Fraction(1, 4)
    """
    try:
        return _evaluate_node(_parse_expression(text), get_value)
    except (SyntaxError, TypeError) as error:
        raise InputError(
            f"cannot evaluate {quote_truncated(text)}; an expression has at most {_MAX_LENGTH} "
            "characters, and combines names and numbers with + - * / ** & |, comparisons and "
            f"{', '.join(_FUNCTIONS)}",
            kind=ErrorKind.INVALID_DATA,
        ) from error


@lru_cache
def _parse_expression(text: str) -> ast.expr:
    if len(text) > _MAX_LENGTH:
        raise SyntaxError
    return ast.parse(text.strip(), mode="eval").body


def _evaluate_node(node: ast.expr, get_value: Callable[[str], Any]) -> Any:
    def evaluate_operand(operand: ast.expr) -> Any:
        value = _evaluate_node(operand, get_value)
        if not isinstance(value, int | float | Fraction | frozenset):
            raise TypeError
        if isinstance(value, Fraction) and abs(value.numerator * value.denominator) >> _MAX_BITS:
            return float(value)
        return Fraction(value) if isinstance(value, int) else value

    match node:
        case ast.Constant(int() | float() as number):
            return to_fraction(number)
        case ast.Name(name):
            return get_value(name)
        case ast.UnaryOp(ast.USub(), operand):
            return -evaluate_operand(operand)
        case ast.BinOp(left, operation, right) if type(operation) in _OPERATORS:
            return _OPERATORS[type(operation)](evaluate_operand(left), evaluate_operand(right))
        case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](*map(evaluate_operand, arguments))
        case ast.Compare(left, operations, others) if set(map(type, operations)) <= {*_OPERATORS}:
            pairs = pairwise(map(evaluate_operand, [left, *others]))
            return all(map(_compare_operands, operations, pairs, strict=True))
    raise SyntaxError


def _compare_operands(operation: ast.cmpop, pair: tuple[Any, Any]) -> bool:
    """Compare two sets, or two numbers with the tolerance that a search uses."""
    left, right = pair
    if not isinstance(left, frozenset) and is_close(left, right):
        right = left
    return bool(_OPERATORS[type(operation)](left, right))
