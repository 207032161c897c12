"""Units, by way of pint. Pint's parser evaluates expressions, so it is only ever asked about one name."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import pint

# Pint would read "pins" as picoinches and "pm" as picometres, so only everyday units and prefixes count.
_METRIC = (
    "second meter gram liter byte bit hertz watt watt_hour joule newton pascal bar volt ampere ampere_hour ohm mole"
)
_CUSTOMARY = (
    "minute hour day week month year inch foot yard mile pound ounce metric_ton gallon quart pint cup teaspoon "
    "tablespoon calorie kelvin degree degree_Celsius degree_Fahrenheit percent pound_force_per_square_inch "
    "standard_atmosphere millimeter_Hg revolutions_per_minute mile_per_hour kilometer_per_hour force_pound hectare acre"
)
_PREFIXES = {"", "nano", "micro", "milli", "centi", "deci", "hecto", "kilo", "mega", "giga", "tera"}
_BINARY = {"kibi", "mebi", "gibi", "tebi"}
_SPELLINGS = {
    **dict.fromkeys(("°C", "ºC", "℃", "Celsius"), "degC"),
    **dict.fromkeys(("°F", "ºF", "℉", "Fahrenheit"), "degF"),
    **dict.fromkeys(("ft-lb", "ft-lbs", "lb-ft", "foot-pounds"), "ft·lbf"),
    **dict.fromkeys(("Nm", "N-m", "newton-meters", "newton-metres"), "N·m"),
    "KB": "kB",
    "kb": "kB",
    "mb": "MB",
    "gb": "GB",
    "mcg": "microgram",
    "°": "degree",
    "%": "percent",
    "bps": "bit/s",
    "kbps": "kbit/s",
    "Kbps": "kbit/s",
    "Mbps": "Mbit/s",
    "Gbps": "Gbit/s",
}
_FACTOR = re.compile(r"([/·]?)([^\W\d²³]{1,24})(?:\^?([23²³]))?")
_FACTORS = re.compile(rf"(?:{_FACTOR.pattern})(?:(?=[/·]){_FACTOR.pattern}){{0,3}}")
# How far a unit's size depends on who is speaking: calendars, and US or imperial measures.
_LEEWAY = {"month": 0.09, "year": 0.015, "gallon": 0.21, "quart": 0.21, "pint": 0.21, "cup": 0.21}
_LEEWAY |= {"teaspoon": 0.02, "tablespoon": 0.02}
_LEEWAY |= {f"{prefix}byte": 1.024**power - 1 for power, prefix in enumerate(("kilo", "mega", "giga", "tera"), 1)}


@dataclass(frozen=True, slots=True)
class Unit:
    dimension: str = ""
    scale: float = 1.0
    zero: float = 0.0
    leeway: float = 0.0

    def in_si(self, number: float) -> float:
        return number * self.scale + self.zero


@cache
def registry() -> Any:
    return pint.UnitRegistry()


@lru_cache(maxsize=4096)
def unit(written: str) -> Unit | None:
    written = _SPELLINGS.get(written, written)
    if not _FACTORS.fullmatch(written):
        return None
    factors = [(_name(name), int(power or 1) * (-1 if by == "/" else 1)) for by, name, power in _factors(written)]
    names = [name for name, _ in factors]
    if not all(names) or (sum(abs(power) for _, power in factors) > 1 and any("degree_" in name for name in names)):
        return None
    product = registry().UnitsContainer()
    for name, power in factors:
        product *= registry().UnitsContainer({name: power})
    zero, one = (registry().Quantity(number, product).to_base_units() for number in (0.0, 1.0))
    dimension = " ".join(f"{name}^{power:g}" for name, power in sorted(one.unit_items()))
    ratio = "percent" if names == ["percent"] else "ratio"
    leeway = max(_LEEWAY.get(name, 0.0) for name in names)
    return Unit(dimension or ratio, one.magnitude - zero.magnitude, zero.magnitude, leeway)


def _factors(written: str) -> list[tuple[str, str, str]]:
    return _FACTOR.findall(written.replace("²", "2").replace("³", "3"))


def _name(written: str) -> str:
    written = _SPELLINGS.get(written, written.lower() if len(written) > 4 and written.istitle() else written)
    for prefix, name, _ in registry().parse_unit_name(written):
        metric = name in _METRIC.split() and prefix in _PREFIXES | _BINARY
        if metric or (name in _CUSTOMARY.split() and (not prefix or prefix + name == "kilocalorie")):
            return str(prefix + name)
    return ""
