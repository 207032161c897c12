"""Gives amounts and comparisons one spelling: "三十日以上" and "at least thirty days" both open with "≥ 30 day"."""

import re
import unicodedata
from contextlib import suppress

from cn2an import cn2an

from fieldlore_workers.assertions.numerals import in_digits

HAN = "一-鿿"
_HAN_UNITS = {
    "毫秒": "ms",
    "秒钟": "s",
    "秒": "s",
    "分钟": "min",
    "小时": "hour",
    "工作日": "workday",
    "日": "day",
    "天": "day",
    "周岁": "year",
    "岁": "year",
    "周": "week",
    "星期": "week",
    "月": "month",
    "年": "year",
    "毫米": "mm",
    "厘米": "cm",
    "千米": "km",
    "公里": "km",
    "米": "m",
    "毫克": "mg",
    "千克": "kg",
    "公斤": "kg",
    "克": "g",
    "吨": "tonne",
    "毫升": "ml",
    "升": "liter",
    "摄氏度": "°C",
    "兆帕": "MPa",
    "千帕": "kPa",
    "伏": "V",
    "元": "yuan",
    "倍": "times",
    "次": "times",
    "人": "people",
}
_HAN_NUMBER = re.compile(
    r"(百分之)?((?:\d{1,12}(?:\.\d{1,12})?[万亿]?|[零一二两三四五六七八九十][零一二两三四五六七八九十百千万亿]{0,15}|半(?=个|小时|年|天|分钟)))"
    rf"(?: ?个?({'|'.join(_HAN_UNITS)}))?"
)
_NOT = r"(?:(?:\bdo |\bdoes |\bis |\bare )?\bnot|\bnever|\bno|\bcannot) (?:be )?"
_MORE = r"(?:(?:more|greater|higher|longer|larger|bigger) than|exceed(?:s|ing)?\b|in excess of)"
_LESS = r"(?:less|fewer|lower|shorter|smaller) than"
_AMOUNT = r"(?<![\d.])([$€£]?-?\d[\d.]{0,30} ?(?:[A-Za-z°%/]{1,20} ?)?)"
_SECONDS = {"d": 86_400, "h": 3600, "m": 60, "s": 1}
_DURATION = r"\d{1,9}(?:\.\d{1,9})? ?(?:days?|hours?|hrs?|h|minutes?|mins?|seconds?|secs?|s)\b"
_DURATIONS = re.compile(rf"(?<![\d.])(?<!between ){_DURATION}(?:(?: and)? {_DURATION}){{1,3}}", re.IGNORECASE)
_RESPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), spelling)
    for pattern, spelling in [
        (r"(?:degrees? |[°º] ?)([CF])(?:elsius|ahrenheit)?\b", r"°\1"),
        (r"(?<=\d) ?per ?cent\b", "%"),
        (r"\b(?:minus|negative) (?=\d)|零下 ?(?=\d)", "-"),
        (r"\bnewton met", "newton-met"),
        (r"\b(?:business|working|work) days?\b", "workday"),
        (r"\b(?:an?|one) (?=(?:second|minute|hour|day|week|month|year)\b)", "1 "),
        (rf"{_AMOUNT}(?:or (?:more|higher|above|over|longer|greater)\b(?! than)|[及或]?以上)", r" ≥ \1 "),
        (rf"{_AMOUNT}(?:or (?:less|fewer|lower|below|under)\b(?! than)|[及或]?以下|[以之]?内)", r" ≤ \1 "),
        (
            rf"{_NOT}{_MORE}|\bat most\b|\b(?:up to|within|a maximum of)(?= [$€£]?\d)|<="
            r"|不得?(?:超过|[高大多]于)|[最至]多",
            " ≤ ",
        ),
        (rf"{_NOT}{_LESS}|\bat least\b|\ba minimum of(?= [$€£]?\d)|>=|不得?[低少小]于|[至最]少", " ≥ "),
        (rf"\b{_MORE}|\babove\b|\bover(?= [$€£]?-?\d)|超过|[高大多]于", " > "),
        (rf"\b{_LESS}|\bbelow\b|\bunder(?= [$€£]?-?\d)|[低少小]于|(?:不满|不足|未满)(?= ?\d)", " < "),
        (r"(?<!\d)满(?= ?\d)", " ≥ "),
    ]
]


def respelled(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    text = re.sub(r"n't\b", " not", re.sub(r"\bcan't", "cannot", text, flags=re.IGNORECASE), flags=re.IGNORECASE)
    text = in_digits(text)
    if re.search(f"[{HAN}]", text):
        text = _HAN_NUMBER.sub(_in_digits, text)
    for pattern, spelling in _RESPELLINGS:
        text = pattern.sub(spelling, text)
    return " ".join(_DURATIONS.sub(_added_up, text).split())


def _added_up(found: re.Match[str]) -> str:
    """ "1 min 30 s" is one amount."""
    parts = re.findall(r"([\d.]+) ?([a-z])", found[0].lower())
    sizes = [_SECONDS[initial] for _, initial in parts]
    if sizes != sorted(set(sizes), reverse=True):
        return found[0]  # "5 s and 10 s" is two
    return f"{sum(float(number) * _SECONDS[initial] for number, initial in parts):.15g} s"


def as_written(unit: str, source: str) -> str:
    """The Chinese unit in `source` that was respelled as `unit`, if there is one."""
    found = (match[3] for match in _HAN_NUMBER.finditer(source) if _HAN_UNITS.get(match[3]) == unit)
    return next(found, unit)


def _in_digits(found: re.Match[str]) -> str:
    percent, number, unit = found.groups()
    if not (percent or unit) and (number == "一" or number[-1].isdecimal()):
        return found[0]  # alone, 一 is nearly always part of a word
    with suppress(ValueError):  # such as 三五, "a few"
        value = 0.5 if number == "半" else cn2an(number, "smart")
        return f" {value:.15g} {'%' if percent else _HAN_UNITS.get(unit, '')} "
    return found[0]
