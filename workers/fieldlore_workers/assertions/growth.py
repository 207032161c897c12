"""Complexity classes: the fastest-growing terms of an expression, without their constants."""

import math
from dataclasses import dataclass
from functools import reduce

import sympy

from fieldlore_workers.assertions.algebra import Expression, expression

# A term gives each variable's powers of n!, e^n, n, log n and log log n. Tuples then compare as growth does.
Rates = tuple[float, ...]
Term = frozenset[tuple[str, Rates]]

_FLAT: Rates = (0, 0, 0, 0, 0)
_FACTORIAL, _EXPONENTIAL, _POLYNOMIAL, _LOG, _LOG_LOG = range(5)
_MOST_TERMS = 8


@dataclass(frozen=True, slots=True)
class Growth:
    terms: frozenset[Term]

    @property
    def variables(self) -> str:
        """Constant growth is in terms of n, the usual size, so that O(1) compares with O(n)."""
        return "".join(sorted({name for term in self.terms for name, _ in term})) or "n"

    @property
    def canonical(self) -> str:
        return repr(sorted(sorted(term) for term in self.terms))

    def within(self, bound: Growth) -> bool:
        return all(any(_within(term, other) for other in bound.terms) for term in self.terms)


def growth(text: str) -> Growth | None:
    if (built := expression(text)) is None:
        return None
    try:
        return Growth(_terms(built))
    except ValueError, OverflowError:
        return None


def _terms(built: Expression) -> frozenset[Term]:
    if not built.free_symbols:
        return frozenset({frozenset()})
    if built.is_Symbol:
        return _only(built.name, _POLYNOMIAL)
    if built.is_Add:
        return _sum(built.args)
    if built.is_Mul:
        return reduce(_product, map(_terms, built.args))
    if built.is_Pow:
        return _power(*built.args)
    if built.func is sympy.factorial and built.args[0].is_Symbol:
        return _only(built.args[0].name, _FACTORIAL)
    if built.func is sympy.log:
        return _fastest({_log(*factor) for term in _terms(built.args[0]) for factor in term})
    raise ValueError("Growth of an unknown form.")


def _only(name: str, place: int, rate: float = 1.0) -> frozenset[Term]:
    return frozenset({_term({name: tuple(rate if each == place else 0 for each in range(len(_FLAT)))})})


def _term(rates: dict[str, Rates]) -> Term:
    rounded = {name: tuple(round(rate, 9) + 0.0 for rate in each) for name, each in rates.items()}
    return frozenset((name, each) for name, each in rounded.items() if any(each))


def _sum(parts: tuple[Expression, ...]) -> frozenset[Term]:
    grown = [(_terms(part), part.could_extract_minus_sign()) for part in parts]
    fastest = _fastest({term for terms, _ in grown for term in terms})
    if any(negative and terms & fastest for terms, negative in grown):
        raise ValueError("The leading terms may cancel.")
    return fastest


def _product(ours: frozenset[Term], theirs: frozenset[Term]) -> frozenset[Term]:
    return _fastest({_times(dict(a), dict(b)) for a in ours for b in theirs})


def _times(a: dict[str, Rates], b: dict[str, Rates]) -> Term:
    return _term({name: tuple(map(sum, zip(a.get(name, _FLAT), b.get(name, _FLAT), strict=True))) for name in a | b})


def _power(base: Expression, exponent: Expression) -> frozenset[Term]:
    if exponent.is_Rational and (len(terms := _terms(base)) == 1 or exponent > 0):
        power = float(exponent)
        return frozenset(_term({name: tuple(power * r for r in rates) for name, rates in term}) for term in terms)
    times, variable = exponent.as_coeff_Add()[1].as_coeff_Mul()
    if base.is_Rational and variable.is_Symbol:
        return _only(variable.name, _EXPONENTIAL, float(times) * math.log(float(base)))
    raise ValueError("Growth of an unknown form.")


def _log(name: str, rates: Rates) -> Term:
    place = next(place for place, rate in enumerate(rates) if rate)
    if place == _LOG_LOG or rates[place] < 0:
        raise ValueError("Growth of an unknown form.")
    return _term({name: [(0, 0, 1, 1, 0), (0, 0, 1, 0, 0), (0, 0, 0, 1, 0), (0, 0, 0, 0, 1)][place]})


def _fastest(terms: set[Term]) -> frozenset[Term]:
    kept = frozenset(term for term in terms if not any(term != other and _within(term, other) for other in terms))
    if not 0 < len(kept) <= _MOST_TERMS:
        raise ValueError("Too many terms.")
    return kept


def _within(term: Term, bound: Term) -> bool:
    ours, theirs = dict(term), dict(bound)
    return all(ours.get(name, _FLAT) <= theirs.get(name, _FLAT) for name in ours | theirs)
