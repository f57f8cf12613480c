"""The ways to read a text as a number or a date, and tests of them. Each is for a `Reading`.

`absent` is the pattern of the texts that mean missing.
"""

import numpy as np

from rulelab.data.values.dates import USUAL_FIRST_YEAR, has_short_year, iso_dates, written_dates
from rulelab.data.values.numbers import is_gap, numbers_in, plain_numbers
from rulelab.data.values.texts import Reading, Text, matches

_NAT = np.datetime64("NaT", "us")


def is_value(text: Text, absent: str) -> np.ndarray:
    return ~text.each(matches, absent)


def plain(text: Text, mark: str, absent: str | None) -> np.ndarray:
    numbers = text.each(plain_numbers, mark)
    return np.where(is_value(text, absent), numbers, np.nan) if absent else numbers


def without(text: Text, read: Reading, *codes: float) -> np.ndarray:
    return np.where(np.isin(numbers := text.read(read), codes), np.nan, numbers)


def written(text: Text, mark: str, unit: str, absent: str) -> np.ndarray:
    return np.where(is_value(text, absent), numbers_in(text, mark, unit), np.nan)


def with_truths(text: Text, read: Reading, absent: str) -> np.ndarray:
    truths = text.each(matches, "(?i:true|false)") & is_value(text, absent)
    return np.where(truths, text.each(matches, "(?i:true)"), text.read(read))


def dated(text: Text, order: str, absent: str) -> np.ndarray:
    dates = text.each(iso_dates)
    if (np.isnat(dates) & is_value(text, absent)).any():
        dates = np.where(np.isnat(dates), text.each(written_dates, USUAL_FIRST_YEAR)[order], dates)
    return np.where(is_value(text, absent), dates, _NAT)


def from_year(text: Text, read: Reading, order: str, first_year: int) -> np.ndarray:
    """With that for years of two digits."""
    own = text.each(written_dates, first_year)[order]
    return np.where(is_short(text, read), own, text.read(read))


def is_short(text: Text, read: Reading) -> np.ndarray:
    return text.each(has_short_year) & is_read(text, read)


def is_read(text: Text, read: Reading) -> np.ndarray:
    return ~np.isnan(text.read(read))


def is_stray(text: Text, read: Reading, absent: str) -> np.ndarray:
    gaps = np.isnan(text.read(read))
    is_plain = not gaps.any() or not (gaps > text.each(is_gap)).any()
    return np.zeros_like(gaps) if is_plain else gaps & is_value(text, absent)


def is_past_one(text: Text, read: Reading) -> np.ndarray:
    return abs(text.read(read)) > 1


def equals(text: Text, read: Reading, value: np.datetime64) -> np.ndarray:
    return text.read(read) == value


def differs(text: Text, one: Reading, other: Reading) -> np.ndarray:
    first, last = text.read(one), text.read(other)
    return (first != last) & ~np.isnan(first) & (~np.isnan(last) | (first.dtype != float))
