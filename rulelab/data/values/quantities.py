"""Whether a column's texts are numbers or dates, and under which decimal mark or date order."""

import re
from collections.abc import Collection, Iterable
from datetime import date
from functools import cached_property

import numpy as np

from rulelab.data.values.dates import (
    DATE,
    MONTH_AND_NUMBER,
    PERIOD,
    USUAL_FIRST_YEAR,
    first_year_of,
    has_short_year,
    iso_dates,
    written_dates,
    years_of,
)
from rulelab.data.values.labels import MISSING, NO_VALUE
from rulelab.data.values.numbers import CODE, UNIT, is_gap, numbers_in, plain_numbers
from rulelab.data.values.options import Notes, ReadOptions, counted, trained
from rulelab.data.values.texts import DECIMAL, Text, matches
from rulelab.errors import InputError

Readings = dict[str, np.ndarray]  # a column's values under each decimal mark or date order
MOST_CODES = 10  # up to so many different numbers among text are labels, as in 2, 3, 4, 5more
_MOSTLY = 0.8
_MOST_MARKERS = 2  # so few different texts stand for no value, however many rows have them
_PLAIN = re.compile(r"-?\d+(\.\d\d?)?")
_SHAPE = re.compile(rf"(?:{UNIT}|[\W_])*+\d(?:{UNIT}|[\W\deE])*+|{DATE}", re.ASCII)
_DAY_NAME = re.compile(r"(?i)(?<![a-z])da(te|tum|y)(?![a-z])|(?-i:Date)")
_BIRTH_NAME = re.compile(r"(?i)birth|geburt|(?<![a-z])(born|dob)(?![a-z])")
_HAS_POINTS = re.compile(r"\.|^[-(]?[$£]")  # nobody means 1.2 by $1,200
_SERIAL = r"[1-6]\d{4}([.,]\d+)?"
_ABSENT = "|".join([*map(re.escape, MISSING), f"(?i:{'|'.join(map(re.escape, NO_VALUE))})"])


class Quantities:
    """Gives a value for each text of a column. The `others` may settle a doubt."""

    def __init__(self, options: ReadOptions, notes: Notes, others: Iterable[Text]):
        self.options, self.notes, self._others = options, notes, others
        self._trained = trained(options)

    def inferred(self, text: Text) -> np.ndarray | None:
        """Numbers or dates, if all are. A few strays must not make labels of them unseen."""
        if not may_be_quantities(text):
            return None
        if (numbers := self._plain_numbers(text)) is not None:
            if _DAY_NAME.search(text.name) and not ((numbers < 15_000) | (numbers > 60_000)).any():
                self.notes.warn(
                    f"column {text.name!r} is read as numbers. If they are a spreadsheet's serial "
                    "numbers for dates, give the column a date format and save it again"
                )
            return numbers
        if not (is_value := self._is_value(text)).any():
            return None
        rows, column = text.rows * is_value, f"column {text.name!r}"
        is_date = rows @ text.each(matches, DATE) > rows.sum() / 2
        codes = text.each(matches, CODE) & is_value
        if not is_date and codes.any() and not text.each(matches, ".*[.,].*")[is_value].any():
            code = text.first(codes)
            self.notes.append(f"{column} has codes such as {code}, so is read as labels")
            return None
        if is_date and _are_days_of_any_year(text):
            return None
        parsed = self._dates(text) if is_date else self._numbers(text)
        if not (strays := self._strays(text, parsed)).any():
            return parsed
        if is_date and text.each(matches, PERIOD)[strays].all():  # weeks, or seasons as 2012-13
            return None
        share, noun = np.average(~strays, weights=rows), "dates" if is_date else "numbers"
        are_markers = share > 0.5 and len(text.texts.filter(strays).unique()) <= _MOST_MARKERS
        are_many = len(np.unique(parsed[is_value & ~strays])) > MOST_CODES
        if are_many and (share >= _MOSTLY or are_markers):
            other = f", or --nominal {text.name!r} if all are labels"
            raise self._refusal(text, strays, noun, other)
        if share > 0.5:
            mend = self.notes.mend("If that means missing, pass --missing")
            why = f"because of {text.example(strays)}"
            self.notes.warn(f"{column} is read as labels, not {noun}, {why}. {mend}")
        return None

    def numbers(self, text: Text) -> np.ndarray:
        """Of a column that must hold them."""
        if (numbers := self._plain_numbers(text)) is not None:
            return numbers
        parsed = self._numbers(text)
        if self._strays(text, parsed).any() and not (abs(parsed) > 1).any():
            truths = text.each(matches, "(?i:true|false)") & self._is_value(text)
            parsed = np.where(truths, text.each(matches, "(?i:true)"), parsed)
        if not (strays := self._strays(text, parsed)).any():
            return parsed
        noun, dates = "numbers" if self.notes.file else "numeric values", text.each(matches, DATE)
        if text.rows @ (dates & strays) > text.rows @ ~np.isnan(parsed):
            raise InputError(
                f"column {text.name!r} must hold {noun}, but has dates, such as "
                f"{text.example(dates & strays)}. For a time, a duration is needed: the end date "
                "minus the start date"
            )
        raise self._refusal(text, strays, noun)

    def dates(self, text: Text, bounds: Collection[str]) -> np.ndarray:
        """Of a column that must hold them, and that a model compares with `bounds`."""
        parsed = self._dates(text, bounds)
        if not (strays := self._strays(text, parsed)).any():
            return parsed
        if (serials := strays & text.each(matches, _SERIAL)).any():  # programs differ in day 0
            raise InputError(
                f"column {text.name!r} must hold dates, but has {text.example(serials)}, which may "
                "be a spreadsheet's serial number for one. "
                + self.notes.mend("Give the column a date format, and save it again")
            )
        raise self._refusal(text, strays, "dates")

    def _is_value(self, text: Text) -> np.ndarray:
        """Which texts would not be missing among numbers or dates."""
        return ~text.each(matches, f"{_ABSENT}|{self.options.missing_pattern}")

    def _strays(self, text: Text, parsed: np.ndarray) -> np.ndarray:
        gaps = np.isnan(parsed)
        is_plain = not gaps.any() or not (gaps > text.each(is_gap)).any()
        return np.zeros_like(gaps) if is_plain else gaps & self._is_value(text)

    def _refusal(self, text: Text, strays: np.ndarray, noun: str, other: str = "") -> InputError:
        others = len(text.texts.filter(strays).unique()) - 1
        more = f" and {counted(others, 'other value')}" if others else ""
        mend = f"Correct that, or pass --missing {text.first(strays)!r:.80} if it means missing"
        problem = f"column {text.name!r} must hold {noun}, but has {text.example(strays)}{more}"
        return InputError(f"{problem}. {self.notes.mend(mend + other)}")

    def _plain_numbers(self, text: Text) -> np.ndarray | None:
        """The numbers of a column that raises no question."""
        sample, given = text.sample[:10], self.options.decimal
        mark = given or ("," if "," in "".join(sample) else ".")
        numbers = text.each(plain_numbers, mark)
        if self.options.missing:
            numbers = np.where(self._is_value(text), numbers, np.nan)
        if (gaps := np.isnan(numbers)).any() and (gaps.all() or self._strays(text, numbers).any()):
            return None
        if not (text.has_repeats or any(map(DECIMAL.fullmatch, sample))):
            has_rival = self.notes.has_commas or self._trained.usual_decimal == ","
            is_sure = given or (mark + self.notes.separator == ".," and not has_rival)
            if text.each(matches, CODE if is_sure else f"{CODE}|.*[.,].*").any():
                return None
        if mark == ",":
            self.notes.marks.add(mark)
        absent = [*map(float, filter(_PLAIN.fullmatch, self.options.missing))]  # -99 as -99.000
        return np.where(np.isin(numbers, absent), np.nan, numbers) if absent else numbers

    def _numbers(self, text: Text) -> np.ndarray:
        readings, unit = numbers_in(text, self.options.decimal or ".,")
        if unit:
            self.notes.units[text.name] = unit
        readings = self._best(text, readings)
        doubtful = _doubtful(text, readings)
        mark = self._mark(text, doubtful) if doubtful else next(iter(readings))
        has_mark = text.each(matches, ".*,.*" if mark == "." else ".*[.,].*")
        if (has_mark & ~np.isnan(readings[mark])).any():
            self.notes.marks.add(mark)
        return readings[mark]

    def _mark(self, text: Text, doubtful: str) -> str:
        """For numbers that read either way: as the file shows, or else as it was in training."""
        separator, usual = self.notes.separator, self._trained.usual_decimal
        marks = self._shown & {".", ","}
        if usual and len(marks) < 2:
            return self.notes.decimal or min(marks, default=usual)
        if "." in doubtful and separator == ",":  # where a decimal comma is too rare to decide
            if marks != {","}:
                return "."
        elif len(marks) == 1 or (not marks and _HAS_POINTS.search(doubtful) and separator != ";"):
            return min(marks, default=".")
        raise InputError(
            f"{doubtful!r} in column {text.name!r} may be in thousands or have decimals. "
            + self.notes.mend("Name the decimal mark: --decimal . or --decimal ,")
        )

    def _dates(self, text: Text, bounds: Collection[str] | None = None) -> np.ndarray:
        """Without `bounds`, the rows are those to learn from."""
        name = repr(text.name)
        readings = self._best(text, self._dated(text, self.options.date_order))
        doubtful = _doubtful(text, readings)
        orders = self._shown & readings.keys() if doubtful else {min(readings)}
        if len(orders) != 1:
            mend = f"Pass --date-order dmy or mdy, or --nominal {name} if these are not dates"
            problem = f"{doubtful!r} in column {name} may have the day or the month first"
            raise InputError(f"{problem}. {self.notes.mend(mend)}")
        dates = readings[order := min(orders)]
        if not (is_short := text.each(has_short_year) & ~np.isnat(dates)).any():
            return dates
        first_year = self.options.first_year or self._trained.first_years.get(text.name)
        first_year = first_year or self._first_year(text, dates, is_short, bounds)
        return np.where(is_short, text.each(written_dates, first_year)[order], dates)

    def _first_year(
        self, text: Text, dates: np.ndarray, is_short: np.ndarray, bounds: Collection[str] | None
    ) -> int:
        """Where neither the user nor the model has one. `dates` are under the usual one."""
        years = years_of(dates[is_short])
        if bounds is not None:  # the model may have learned under the usual one
            last = max((int(bound[:4]) for bound in bounds if bound[:4].isdecimal()), default=9999)
            if years.max() <= max(last + 50, date.today().year):
                return USUAL_FIRST_YEAR
        elif first := first_year_of(years % 100, bool(_BIRTH_NAME.search(text.name))):
            if self.notes.file:
                return first
            if first <= years.min() and years.max() < first + 100:  # nothing remembers a frame's
                return USUAL_FIRST_YEAR
        latest = is_short & (dates == dates[is_short].max())
        mend = "Write the years with four digits, or pass the earliest possible: --first-year 1930"
        raise InputError(
            f"{text.example(latest)} in column {text.name!r} may be in {years.max() - 100} or in "
            f"{years.max()}. {self.notes.mend(mend)}"
        )

    def _dated(self, text: Text, order: str | None = None) -> Readings:
        orders, iso = [order] if order else ["dmy", "mdy"], text.each(iso_dates)
        if not self._strays(text, iso).any():
            return dict.fromkeys(orders, iso)
        written = text.each(written_dates, USUAL_FIRST_YEAR)
        return {order: np.fmax(iso, written[order]) for order in orders}

    def _best(self, text: Text, found: Readings) -> Readings:
        """Those of the readings that leave the fewest texts unread."""
        is_value = self._is_value(text)
        found = {way: np.where(is_value, v, np.array(None, v.dtype)) for way, v in found.items()}
        unread = {way: np.count_nonzero(np.isnan(values)) for way, values in found.items()}
        return {way: found[way] for way in found if unread[way] == min(unread.values())}

    @cached_property
    def _shown(self) -> set[str]:
        """The decimal marks and date orders that some column of the table shows beyond doubt."""
        shown = set()
        for text in filter(may_be_quantities, self._others):
            is_date = text.each(matches, DATE).any()
            found = self._dated(text) if is_date else numbers_in(text, ".,")[0]
            (way, values), *rivals = self._best(text, found).items()
            if not rivals and not self._strays(text, values).any():
                shown.add(way)
        return shown


def may_be_quantities(text: Text) -> bool:
    """A cheap test on the first texts and the last, which spares most columns the full one."""
    if text.has_repeats or any(map(_SHAPE.fullmatch, text.sample)):
        return True
    return len(text.texts) > len(text.sample) and bool(_SHAPE.fullmatch(text.texts[-1].as_py()))


def _are_days_of_any_year(text: Text) -> bool:
    """`Mar-24` is a month, unless such numbers run through the days of one."""
    texts = text.texts.filter(text.each(matches, MONTH_AND_NUMBER)).to_pylist()
    numbers = {int(each[-2:]) for each in texts}
    return len(numbers) >= 28 and numbers <= {*range(1, 32)}


def _doubtful(text: Text, readings: Readings) -> str | None:
    """A text, such as 1,234 or 01/02/03, on which equally good readings differ."""
    first, last = next(iter(readings.values())), next(reversed(readings.values()))
    differs = (first != last) & ~np.isnan(first) & (~np.isnan(last) | (first.dtype != float))
    return text.first(differs) if differs.any() else None
