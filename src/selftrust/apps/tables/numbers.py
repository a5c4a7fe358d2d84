"""One number as people write it. Whether "1,600" is 1600 or 1.6 is left to its column.

A number is somebody's secret input, so no message quotes it.
"""

import re
from decimal import Decimal
from typing import NamedTuple

from selftrust.apps.tables.currencies import currencies
from selftrust.errors import InputError, UsageError

MARK_NAMES = {".": "point", ",": "comma"}

_LONGEST = 200
# Not NFKC, which would make 102 of 10².
_PLAIN = str.maketrans(
    {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    | dict.fromkeys("\u00a0\u2007\u2009\u202f\u3000", " ")
    | dict.fromkeys("’‘ʼ´`", "'")
    | dict.fromkeys("−–—", "-")
    | dict.fromkeys("\u200b\u200e\u200f\u2060\ufeff", "")
    | {"￥": "¥", "￡": "£"}
)
_CURRENCY = r"[^\d\s.,'()+-]+"
_AMOUNT = re.compile(
    rf"(?P<sign>[-+]?) *(?P<before>{_CURRENCY}(?:(?<=[^\W\d])\.)?)? *(?P<inner>[-+]?) *"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*\d)?)"
    # A dash stands for "and no cents" in Switzerland, Germany and India.
    r"(?:(?P<exponent>[eE][-+]?\d{1,3})|(?P<dash>[.,/])--?|(?P<bare>\.))?"
    rf" *(?P<after>{_CURRENCY}\.?)?"
)
_BRACKETED = re.compile(r"([^()\d-]*)\(([^()-]*)\)([^()\d-]*)")


def _grammar(mark: str, group: str) -> re.Pattern[str]:
    # The second form is India's, as in 12,34,567.
    grouped = (
        rf"(?!0)(?:\d{{1,3}}(?P<g>[{group}' ])\d{{3}}(?:(?P=g)\d{{3}})*"
        rf"|\d{{1,2}}(?:[{group}]\d\d)+[{group}]\d{{3}})"
    )
    return re.compile(rf"(?P<whole>\d*|{grouped})(?:[{mark}](?P<fraction>\d+))?")


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}
_ROUNDED = re.compile(r"\d(?:[.,]\d{1,5})?E\+(?:1[1-9]|[2-9]\d)")
_BARE = re.compile(r"[-+]?[\d.,]+(?:[eE][-+]?(?P<power>\d+))?")


class Number(NamedTuple):
    readings: dict[str, Decimal]
    """The value under each decimal mark that the text allows. Never empty."""
    currency: str = ""

    @property
    def ambiguous(self) -> bool:
        return len(self.readings) == 2 and self.readings["."] != self.readings[","]


def decimal_mark(option: str | None) -> str | None:
    """The mark that the option `decimal` names."""
    for mark, name in MARK_NAMES.items():
        if option in (mark, name):
            return mark
    if option is not None:
        raise UsageError(f"--decimal is point or comma, not {option!r}")
    return None


def parse_number(text: str) -> Number:
    plain = text.translate(_PLAIN).strip()
    if not plain:
        raise InputError("the number is missing")
    if len(plain) > _LONGEST:
        raise _no_number(text)
    if not plain.isascii():
        plain = re.sub(r"\d", lambda digit: str(int(digit[0])), plain)
    # Accounting formats put a loss in brackets, and write zero as a dash beside the currency.
    if bracketed := _BRACKETED.fullmatch(plain):
        plain = "-" + "".join(bracketed.groups())
    if plain.count("-") == 1 and currencies(sign := plain.strip("- ")):
        return Number(dict.fromkeys(MARK_NAMES, Decimal(0)), sign)
    match = _AMOUNT.fullmatch(plain)
    if not match or (match["sign"] and match["inner"]) or (match["before"] and match["after"]):
        raise _no_number(text)
    currency = match["before"] or match["after"] or ""
    if currency and not currencies(currency):
        raise _no_number(text)
    exponent = match["exponent"] or ""
    if is_rounded(match["digits"] + exponent):
        raise InputError(
            "a spreadsheet has shortened this to the form 1.23457E+11, and digits may be lost; "
            "format the column as a number and save it again"
        )
    readings = {}
    for mark, grammar in _GRAMMARS.items():
        parts = grammar.fullmatch(match["digits"])
        ending = match["dash"] or match["bare"]
        if not parts or (ending in MARK_NAMES and (ending != mark or parts["fraction"])):
            continue
        whole = re.sub(r"\D", "", parts["whole"])
        if not exponent or whole == parts["whole"]:
            sign = match["sign"] or match["inner"]
            readings[mark] = Decimal(f"{sign}{whole}.{parts['fraction'] or ''}{exponent}")
    if not readings:
        raise _no_number(text)
    return Number(readings, currency)


def is_number(text: str) -> bool:
    try:
        parse_number(text)
    except InputError:
        return False
    return True


def is_rounded(text: str) -> bool:
    """Whether this is Excel's six-digit form of a number of twelve digits or more."""
    return _ROUNDED.fullmatch(text) is not None


def is_too_long(text: str) -> bool:
    """Whether this has the form of a number, with more digits than are read."""
    match = _BARE.fullmatch(text.strip())
    return match is not None and (len(match[0]) > _LONGEST or len(match["power"] or "") > 3)


def _no_number(text: str) -> InputError:
    if is_too_long(text):
        return InputError(
            f"this number is too long; write at most {_LONGEST} characters, and 3 exponent digits"
        )
    if text.strip().endswith("%"):
        return InputError("this is a percentage; write a plain number")
    if text.startswith(("#", "=")):
        return InputError("this is a spreadsheet's error or formula; write its value")
    if not any(map(str.isdecimal, text)):
        return InputError("this is text, and no number; write one such as 1600 or 1600.50")
    if re.fullmatch(r"[-\d.,' ]*", text):
        return InputError("the separators fit no way of writing a number; write it as in 1600.50")
    return InputError("this is not just a number and a currency; write it as in 1600.50")


def other_mark(mark: str) -> str:
    return "," if mark == "." else "."


def not_written_with(mark: str) -> str:
    return f"this is not written with a decimal {MARK_NAMES[mark]}; correct it, or check --decimal"


def ambiguity(number: Number) -> tuple[str, str]:
    """The mark that an ambiguous number has, and the problem in words."""
    mark = min(number.readings, key=lambda mark: abs(number.readings[mark]))
    return mark, f"the {MARK_NAMES[mark]} is ambiguous: for example, 1{mark}600 can be 1600 or 1.6"


def parse_amount(text: str, *, decimal: str | None = None) -> Decimal:
    """The exact value of one amount, such as "1600.50", "1.600,50 €" or "CHF 1'600.-"."""
    number = parse_number(text)
    if mark := decimal_mark(decimal):
        if mark not in number.readings:
            raise InputError(not_written_with(mark))
        return number.readings[mark]
    if number.ambiguous:
        problem = ambiguity(number)[1]
        raise InputError(f"{problem}; leave it out if it marks thousands, or else add a final 0")
    return next(iter(number.readings.values()))
