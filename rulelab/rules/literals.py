"""The names and values in a rule's text, as those of a table."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

import numpy as np
import pyarrow as pa

from rulelab.data.table import Numeric
from rulelab.data.values.dates import ISO, USUAL_FIRST_YEAR, has_short_year, written_dates
from rulelab.data.values.labels import key, meaning
from rulelab.data.values.numbers import written_numbers
from rulelab.errors import InputError
from rulelab.rules.operators import digits
from rulelab.text.controls import harmless, one_line

QUOTED = r""""(?:[^"]|"")*"|'(?:[^']|'')*'|[“„][^“”]*[“”]|\u2018[^\u2019]*\u2019"""
_TRUTHS = {"yes": 1.0, "no": 0.0}


class Spellings:
    """Finds a name or label as it is written, or else as just one of them could be meant."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._exact = dict.fromkeys(texts)

    def find(self, typed: str) -> str | None:
        bare = unquoted(typed)
        for text in (bare, typed) if typed.startswith('"') else (typed, bare):
            if text in self._exact:
                return text
        for form, found in self._by_form:
            if len(same := found.get(form(bare), [])) == 1:
                return same[0]
        return None

    @cached_property
    def _by_form(self) -> list[tuple]:
        forms = []
        for form in (harmless, lambda text: key(one_line(text)), _meaning):
            found: dict[object, list[str]] = {}
            for text in self._exact:
                found.setdefault(form(text), []).append(text)
            forms.append((form, found))
        return forms


def unquoted(text: str) -> str:
    return text[1:-1].replace(text[0] * 2, text[0]) if re.fullmatch(QUOTED, text) else text


def _meaning(text: str) -> str | float:
    return _TRUTHS.get(key(text), meaning(text))


def quantity(typed: str, name: str, column: Numeric) -> str | float:
    """A number, or a date in ISO form."""
    text = unquoted(typed).strip()
    return _date(text, name, column) if column.kind == "date" else _number(text, name, column)


def _number(text: str, name: str, column: Numeric) -> float:
    with suppress(ValueError):
        if not math.isnan(number := float(text)):
            return number
    known = column.numbers[~np.isnan(column.numbers)]
    if isinstance(truth := _meaning(text), float) and np.isin(known, (0, 1)).all():
        return truth
    found = [float(written_numbers(pa.array([text]), mark)[0]) for mark in ".,"]
    readings = {number for number in found if not math.isnan(number)}
    if not readings:
        raise InputError(f"{name} holds numbers, and {text!r} is not one{missing_hint(name, text)}")
    if "%" in text:
        readings |= {float(f"{number!r}e-2") for number in readings if "e" not in repr(number)}
    inside = [n for n in readings if len(known) and known.min() < n <= known.max()]
    if len(readings) > 1 and len(inside) != 1:
        either = " or ".join(map(digits, sorted(readings)))
        raise InputError(f"{text!r} may mean {either}. Write the number as one of those")
    return (inside or [*readings])[0]


def _date(text: str, name: str, column: Numeric) -> str | float:
    with suppress(ValueError):
        if re.fullmatch(ISO, text):
            return column.from_number(column.to_number(text))
    texts = pa.array([text])
    written = written_dates(texts, USUAL_FIRST_YEAR)[0]
    days = {written[order] for order in ("dmy", "mdy") if not np.isnat(written[order])}
    if len(days) != 1 or has_short_year(texts)[0]:
        mend = missing_hint(name, text) or ". Write one as 2024-03-31"
        raise InputError(f"{name} holds dates, and {text!r} is not clearly one{mend}")
    return column.from_number(column.to_number(str(days.pop())))


def missing_hint(name: str, text: str) -> str:
    means_it = key(text) in ("", "?", "na", "n/a", "nan", "null", "none", "missing")
    return f". For an empty cell, write: {name} is missing" * means_it
