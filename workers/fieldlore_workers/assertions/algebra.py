"""Builds sympy expressions from a short list of syntax nodes. Text is parsed, and never run."""

import ast
import math
import operator
import re
from decimal import Decimal
from typing import Any

import sympy

Expression = Any

_LONGEST = 160
_MOST_NODES = 150
_MOST_BITS = 1024
_LARGEST_EXPONENT = 1024
_LARGEST_FACTORIAL = 100
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ", "0123456789n")
_SIGNS = str.maketrans({"×": "*", "·": "*", "⋅": "*", "÷": "/", "{": "(", "}": ")", "|": "", "₂": "2"})
_TOKEN = re.compile(
    r"log_?(?:2|10)(?= ?[(a-z])|log|lg|ln|sqrt|√|[0-9]+(?:\.[0-9]+)?|\.[0-9]+|\*\*|[a-z]+?(?=log|\b)|\S"
)
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


def expression(text: str) -> Expression | None:
    """What `text` means, or None when it is not plain mathematics or would be costly to work out."""
    if len(text) > _LONGEST:
        return None
    try:
        tree = ast.parse(_in_python(text), mode="eval")
        return _build(tree.body) if sum(1 for _ in ast.walk(tree)) <= _MOST_NODES else None
    except SyntaxError, ValueError:
        return None


def _in_python(text: str) -> str:
    """Writes out what mathematics leaves unsaid: "2n log n" is "2*n*log(n)"."""
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ]+", lambda found: "^" + found[0].translate(_SUPERSCRIPTS), text.lower())
    text = re.sub(r"log\^(\d) ?\(?([a-z])\b(?:(?<=\(.)\))?", r"(log(\2))^\1", text.translate(_SIGNS))
    if re.search(r"log\*|log ?[a-z] ?\^", text):
        raise ValueError("An iterated logarithm, or one that reads two ways.")
    source, unclosed, previous = "", 0, ""
    for token in _TOKEN.findall(re.sub(r"\b([a-z]|\d+)!", r"factorial(\1)", text)):
        token = "log" if token.startswith(("log", "lg", "ln")) else {"√": "sqrt", "^": "**"}.get(token, token)
        called = previous in ("log", "sqrt", "factorial")
        if not re.fullmatch(r"log|sqrt|factorial|[a-z]{1,2}|[0-9.]+|\*\*|[-+*/()]", token):
            raise ValueError("Not mathematics.")
        if called and token != "(":
            source, unclosed = source + "(", unclosed + 1
        elif not called and re.search(r"[\w)]$", previous) and re.match(r"[a-z(]", token):
            source += "*"
        source += f" {token}"
        if unclosed and token not in ("log", "sqrt"):
            source, unclosed = source + ")" * unclosed, 0
        previous = token
    return source.strip()


def _build(node: ast.expr) -> Expression:
    built = _combine(node)
    too_large = any(max(abs(each.p), each.q).bit_length() > _MOST_BITS for each in built.atoms(sympy.Rational))
    if too_large or built.has(sympy.zoo, sympy.nan, sympy.I):
        raise ValueError("Too large, or not a real number.")
    return built


def _combine(node: ast.expr) -> Expression:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            return sympy.Rational(*Decimal(repr(number)).as_integer_ratio())
        case ast.Name(id=name) if len(name) <= 2:
            return math.prod(sympy.Symbol(letter, positive=True) for letter in name)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_build(operand)
        case ast.BinOp(left=left, op=ast.Pow(), right=right):
            return _power(_build(left), _build(right))
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
            return _OPERATORS[type(op)](_build(left), _build(right))
        case ast.Call(func=ast.Name(id="log" | "sqrt" | "factorial" as name), args=[argument]):
            return _call(name, _build(argument))
    raise ValueError("Not mathematics.")


def _call(name: str, argument: Expression) -> Expression:
    if name == "sqrt":
        return _power(argument, sympy.S.Half)
    if argument.is_number and (name == "log" or not argument.is_Integer or argument > _LARGEST_FACTORIAL):
        raise ValueError("A logarithm of unknown base, or too large.")
    return sympy.log(argument, evaluate=False) if name == "log" else sympy.factorial(argument)


def _power(base: Expression, exponent: Expression) -> Expression:
    if any(abs(each) > _LARGEST_EXPONENT for each in exponent.atoms(sympy.Rational)):
        raise ValueError("Too large.")
    if not (base.is_Rational and exponent.is_Rational):
        return sympy.Pow(base, exponent, evaluate=False)
    if exponent.is_Integer:
        return base**exponent
    if base <= 0:
        raise ValueError("Not a real number.")
    # An exact root would have sympy factorise the base.
    return sympy.Rational(sympy.Float(base, 30) ** exponent)
