"""Dates as people write them: 2024-03-31, 31.03.24, 3/31/2024 2:05 PM, 31 March 2024, Mar-24."""

from collections.abc import Collection, Iterator
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulelab.data.values.texts import matches, only

ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?"
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_MONTH = rf"(?:{_MONTHS})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th|\.)?", r"(?:\d{4}|\d\d)"
_DATES = [
    *(rf"\d{{4}}{mark}\d\d?{mark}\d\d?" for mark in ("/", "-", r"\. ?")),
    *(rf"\d\d?{mark}\d\d?{mark}{_YEAR}" for mark in ("/", "-", r"\. ?")),
    rf"{_DAY}[- /]?{_MONTH},?[- /]?{_YEAR}",
    rf"{_MONTH}[- /]{_DAY},?[- /]{_YEAR}",
]
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m)?"
_SHAPE = rf"{_WEEKDAY}(?P<day>{'|'.join(_DATES)})(?:(?:,? +|t)(?P<time>{_TIME}))?"
_FULL_YEAR = r"(?:19|20)\d\d"
PERIOD = rf"{_FULL_YEAR}[-/]\d\d?"  # a month, or else a week or a season
MONTH_AND_NUMBER = rf"(?i:{_MONTH})(?:[-/]| ?')\d\d"  # a year, or else a day
# Each way to write a month, and its first day.
_WHOLE_MONTHS = {
    rf"({_MONTH})(?:[-/]| ?')(\d\d)": r"1 \1 \2",
    rf"({_MONTH}),?[-/ ]?(\d{{4}})": r"1 \1 \2",
    rf"(\d{{4}})[-/ ]({_MONTH})": r"1 \2 \1",
    rf"(\d\d?)[-/]({_FULL_YEAR})": r"\2/\1/1",
    rf"({_FULL_YEAR})[-/](\d\d?)": r"\1/\2/1",
}
DATE = f"(?i:{ISO}|{_SHAPE}|{'|'.join(_WHOLE_MONTHS)})"
_FIELDS = "".join(rf"(?P<{name}>\d+|[a-z]+)(?:st|nd|rd|th)?[-/., ]*" for name in "abc")
_CLOCK = r"(?P<hour>\d*):?(?P<minute>\d*):?(?P<second>[\d.]*) ?(?P<half>[ap]?)"
# Which fields are the year, the month and the day.
_PLACES = {"mdy": [[2], [0], [1]], "dmy": [[2], [1], [0]], "ymd": [[0], [1], [2]]}

# A year of two digits lies in the hundred years from a first year.
USUAL_FIRST_YEAR = 1950
_EARLIEST = 1900
_NARROWEST_GAP = 10  # years without a date, which may part a run's end from its start
_SOON, _FURTHEST = 10, 40  # years ahead: of a date of expiry, and of a mortgage's end


def has_short_year(texts: pa.Array) -> np.ndarray:
    """Of dates. Digits after a clock's colon are no year."""
    return ~matches(texts, r"[^:]*\d{4}.*")


def iso_dates(texts: pa.Array) -> np.ndarray:
    """The dates in ISO 8601, with NaT for each other text. A time with a zone is given in UTC."""
    iso = only(texts, matches(texts, ISO))
    try:
        return np.asarray(iso.cast(pa.timestamp("us")))
    except pa.ArrowInvalid:  # Arrow is quick, but takes no zone, nanosecond or 30 February
        iso = pc.replace_substring_regex(iso, r"(\.\d{6})\d+| UTC$", r"\1").to_pandas()
        dates = pd.to_datetime(iso, format="ISO8601", errors="coerce", utc=True)
        return dates.dt.tz_localize(None).to_numpy("datetime64[us]")


def written_dates(texts: pa.Array, first_year: int) -> np.ndarray:
    """The dates in other forms, or NaT: a record for each text, with a field for each order."""
    distinct = only(texts, matches(texts, DATE), "").dictionary_encode()
    lower = pc.ascii_lower(distinct.dictionary)
    for month, day in _WHOLE_MONTHS.items():
        lower = pc.replace_substring_regex(lower, f"^{month}$", day)
    parts = pc.extract_regex(lower, f"^{_SHAPE}$")
    days, times = (parts.field(name).dictionary_encode() for name in ("day", "time"))
    clock = _clock(times.dictionary)[times.indices]
    moments = np.empty(len(parts), [(order, "M8[us]") for order in _PLACES])
    for order, dates in _days(days.dictionary, first_year):
        moments[order] = dates[days.indices] + clock
    return moments[distinct.indices]


def first_year_of(years: Collection[int], is_past: bool) -> int | None:
    """Under which the `years`, from 0 to 99, form one run. None if they allow several."""
    now, used = date.today().year, np.unique(np.array(years))
    if ((used - USUAL_FIRST_YEAR) % 100 + USUAL_FIRST_YEAR <= now).all():
        return USUAL_FIRST_YEAR
    gaps = np.diff(used, prepend=used[-1] - 100)
    is_wide = (gaps >= _NARROWEST_GAP) & (gaps > gaps.max() / 2)
    starts, soon = set(), now if is_past else now + _SOON
    for start, gap in zip(used[is_wide].tolist(), gaps[is_wide].tolist(), strict=True):
        reaches_far = gap == gaps.max() and not is_past
        for end in {soon, now + _FURTHEST} if reaches_far else {soon}:
            latest = min(end - (100 - gap), soon)
            starts.add(latest - (latest - start) % 100)
    found = [start for start in starts if start >= _EARLIEST]
    return found[0] if len(found) == 1 else None


def first_year_round(years: np.ndarray) -> int:
    """That of the hundred years which have these in their middle."""
    low, high = years.min(), years.max()
    return int((low + high) // 2 if high - low < 100 else np.median(years)) - 49


def years_of(dates: np.ndarray) -> np.ndarray:
    return dates[~np.isnat(dates)].astype("M8[Y]").astype(int) + 1970


def _days(texts: pa.Array, first_year: int) -> Iterator[tuple[str, np.ndarray]]:
    """Under each order. A year of four digits in front, or a month's name, overrules it."""
    fields = [field.fill_null("") for field in pc.extract_regex(texts, _FIELDS).flatten()]
    names = pa.array(["", *_MONTHS.split("|")])
    starts = (pc.utf8_slice_codeunits(field, 0, 3) for field in fields)
    named = np.array([pc.index_in(start, names).fill_null(0) for start in starts])
    numbers = np.array([*map(_number, fields)], int) + named
    digits = np.array([*map(pc.binary_length, fields)])
    shown = [named[0] > 0, named[1] > 0, digits[0] == 4]
    for order in _PLACES:
        places = np.select(shown, [*_PLACES.values()], _PLACES[order])
        year, month, day = np.take_along_axis(numbers, places, 0)
        year_digits, _, day_digits = np.take_along_axis(digits, places, 0)
        year = np.where(year_digits == 2, (year - first_year) % 100 + first_year, year)
        months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
        dates = months.astype("M8[D]") + (day - 1)
        is_real = (dates.astype("M8[M]") == months) & (month >= 1) & (month <= 12)
        is_real &= (year > 0) & (year_digits > 1) & (day_digits <= 2)
        yield order, np.where(is_real, dates, np.datetime64("NaT", "us"))


def _clock(texts: pa.Array) -> np.ndarray:
    *fields, half = pc.extract_regex(texts, _CLOCK).flatten()
    (hour, minute, second), half = map(_number, fields), np.array(half.to_pylist())
    is_hour = np.where(half == "", hour < 24, (hour > 0) & (hour <= 12))
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "p"))
    micros = np.rint(1e6 * (3600 * hour + 60 * minute + second)).astype("m8[us]")
    return np.where(is_hour & (minute < 60) & (second < 60), micros, np.timedelta64("NaT", "us"))


def _number(texts: pa.Array) -> np.ndarray:
    return np.asarray(only(texts, matches(texts, r"[\d.]+"), "0").cast(pa.float64()))
