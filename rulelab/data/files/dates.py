"""Dates as people write them: 2024-03-31, 31.03.24, 3/31/2024 2:05 PM, 31 March 2024."""

import re

import pandas as pd

from rulelab.errors import InputError

_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th|\.)?", r"(?:\d{4}|\d\d)"
_DATES = [
    *(rf"\d{{4}}{mark}\d\d?{mark}\d\d?" for mark in ("/", "-", r"\. ?")),
    *(rf"\d\d?{mark}\d\d?{mark}{_YEAR}" for mark in ("/", "-", r"\. ?")),
    rf"{_DAY}[- /]?{_MONTH},?[- /]?{_YEAR}",
    rf"{_MONTH}[- /]{_DAY},?[- /]{_YEAR}",
]
_TIME = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m)?"
_SHAPE = re.compile(rf"{_WEEKDAY}({'|'.join(_DATES)})(?:(?:,? +|t)({_TIME}))?")
_LAYOUTS = {
    "dmy": ["%d %m %Y", "%d %m %y"],
    "mdy": ["%m %d %Y", "%m %d %y"],
    "ymd": ["%y %m %d"],
}
_PLAIN_LAYOUTS = ["%Y %m %d", "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %d %y"]
_TIME_LAYOUTS = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M%p", "%I:%M:%S%p"]


def looks_like_date(texts: pd.Series) -> pd.Series:
    return texts.str.fullmatch(_ISO) | texts.str.lower().str.fullmatch(_SHAPE.pattern)


def parse_dates(texts: pd.Series, order: str | None, column: str) -> pd.Series:
    """The dates, with NaT for each text that is none. A time with a zone is given in UTC."""
    is_iso = texts.str.fullmatch(_ISO)
    dates = pd.to_datetime(texts.where(is_iso), format="ISO8601", errors="coerce", utc=True)
    dates = dates.dt.tz_localize(None).dt.as_unit("us")
    parts = texts[dates.isna()].str.lower().str.extract(f"^{_SHAPE.pattern}$").dropna(subset=[0])
    if parts.empty:
        return dates
    days = parts[0].str.replace(r"(\d)(?:st|nd|rd|th)", r"\1", regex=True)
    days = days.str.replace(r"([a-z]{3})[a-z]*", r" \1 ", regex=True)
    days = days.str.replace(r"[-/., ]+", " ", regex=True).str.strip()
    readings = [
        _first_fit(days, _LAYOUTS[each] + _PLAIN_LAYOUTS)
        for each in ([order] if order else ["dmy", "mdy"])
    ]
    first, last = readings[0], readings[-1]
    if first.count() == last.count() and not first.equals(last):
        example = texts[(first.ne(last) & first.notna()).idxmax()]
        raise InputError(
            f"{example!r} in column {column!r} may have the day or the month first. "
            f"Pass --date-order dmy or mdy, or --nominal {column!r} if these are not dates"
        )
    times = _first_fit(parts[1].fillna("0:00").str.replace(" ", ""), _TIME_LAYOUTS)
    return dates.fillna(max(readings, key=pd.Series.count) + (times - times.dt.normalize()))


def _first_fit(texts: pd.Series, layouts: list[str]) -> pd.Series:
    codes, distinct = pd.factorize(texts)
    parsed = pd.Series(pd.NaT, index=range(len(distinct)), dtype="datetime64[us]")
    for layout in layouts:
        rest = pd.Series(distinct)[parsed.isna()]
        parsed = parsed.fillna(pd.to_datetime(rest, format=layout, errors="coerce"))
    return parsed.take(codes).set_axis(texts.index)
