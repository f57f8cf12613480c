"""Whether a column's texts are numbers or dates, and under which decimal mark or date order."""

import re
from collections.abc import Collection, Iterable
from datetime import date
from functools import cached_property, partial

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
from rulelab.data.values.numbers import CODE, UNIT, is_gap, numbers_in, plain_numbers, unit_of
from rulelab.data.values.options import Notes, ReadOptions, counted, trained
from rulelab.data.values.texts import DECIMAL, Reading, Text, Texts, first_with, matches, matching
from rulelab.errors import InputError

Readings = dict[str, Reading]  # under each decimal mark or date order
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
    """Finds the one way to read all parts of a column. The `others` may settle a doubt."""

    def __init__(self, options: ReadOptions, notes: Notes, others: Iterable[Texts]):
        self.options, self.notes, self._others = options, notes, others
        self._trained = trained(options)

    def inferred(self, text: Text) -> np.ndarray | None:
        """Numbers or dates, if all are. A few strays must not make labels of them unseen."""
        if not may_be_quantities(text):
            return None
        if read := self._plain_numbers(text):
            numbers = text.read(read)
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
        parsed = text.read(read := self._dates(text) if is_date else self._numbers(text))
        if not (strays := self._strays(text, parsed)).any():
            return parsed
        if is_date and text.each(matches, PERIOD)[strays].all():  # weeks, or seasons as 2012-13
            return None
        share, noun = np.average(~strays, weights=rows), "dates" if is_date else "numbers"
        are_markers = share > 0.5 and len(text.texts.filter(strays).unique()) <= _MOST_MARKERS
        are_many = len(np.unique(parsed[is_value & ~strays])) > MOST_CODES
        if are_many and (share >= _MOSTLY or are_markers):
            other = f", or --nominal {text.name!r} if all are labels"
            raise self._refusal(text, self._unread(read), noun, other)
        if share > 0.5:
            mend = self.notes.mend("If that means missing, pass --missing")
            why = f"because of {text.example(strays)}"
            self.notes.warn(f"{column} is read as labels, not {noun}, {why}. {mend}")
        return None

    def numbers(self, column: Texts) -> Reading:
        """Of a column that must hold them."""
        if plain := self._plain_numbers(column):
            return plain
        if not first_with(column, self._unread(read := self._numbers(column))):
            return read
        if not first_with(column, lambda text: abs(text.read(read)) > 1):
            read = partial(self._with_truths, read)
        if not first_with(column, strays := self._unread(read)):
            return read

        def dates(text: Text) -> np.ndarray:
            return text.each(matches, DATE) & text.read(strays)

        noun = "numbers" if self.notes.file else "numeric values"
        excess = sum(t.rows @ dates(t) - t.rows @ ~np.isnan(t.read(read)) for t in column.pages)
        if excess > 0 and (found := first_with(column, dates)):
            raise InputError(
                f"column {column.name!r} must hold {noun}, but has dates, such as "
                f"{Text.example(*found)}. For a time, a duration is needed: the end date "
                "minus the start date"
            )
        raise self._refusal(column, strays, noun)

    def dates(self, column: Texts, bounds: Collection[str]) -> Reading:
        """Of a column that must hold them, and that a model compares with `bounds`."""
        if not first_with(column, strays := self._unread(read := self._dates(column, bounds))):
            return read
        if serials := first_with(column, lambda text: strays(text) & text.each(matches, _SERIAL)):
            raise InputError(  # programs differ in day 0
                f"column {column.name!r} must hold dates, but has {Text.example(*serials)}, which "
                "may be a spreadsheet's serial number for one. "
                + self.notes.mend("Give the column a date format, and save it again")
            )
        raise self._refusal(column, strays, "dates")

    def _with_truths(self, read: Reading, text: Text) -> np.ndarray:
        truths = text.each(matches, "(?i:true|false)") & self._is_value(text)
        return np.where(truths, text.each(matches, "(?i:true)"), text.read(read))

    def _is_value(self, text: Text) -> np.ndarray:
        """Which texts would not be missing among numbers or dates."""
        return ~text.each(matches, f"{_ABSENT}|{self.options.missing_pattern}")

    def _strays(self, text: Text, parsed: np.ndarray) -> np.ndarray:
        gaps = np.isnan(parsed)
        is_plain = not gaps.any() or not (gaps > text.each(is_gap)).any()
        return np.zeros_like(gaps) if is_plain else gaps & self._is_value(text)

    def _unread(self, read: Reading) -> Reading:
        return lambda text: self._strays(text, text.read(read))

    def _refusal(self, column: Texts, strays: Reading, noun: str, other: str = "") -> InputError:
        found, others = first_with(column, strays), max(column.tally(strays, True)) - 1
        assert found
        more = f" and {counted(others, 'other value')}" if others else ""
        mend = f"Correct that, or pass --missing {Text.first(*found)!r:.80} if it means missing"
        problem = f"column {column.name!r} must hold {noun}, but has {Text.example(*found)}{more}"
        return InputError(f"{problem}. {self.notes.mend(mend + other)}")

    def _plain_numbers(self, column: Texts) -> Reading | None:
        """Of a column that raises no question."""
        sample, given = column.sample[:10], self.options.decimal
        mark, odd = given or ("," if "," in "".join(sample) else "."), ""
        if not (column.has_repeats or any(map(DECIMAL.fullmatch, sample))):
            has_rival = self.notes.has_commas or self._trained.usual_decimal == ","
            is_sure = given or (mark + self.notes.separator == ".," and not has_rival)
            odd = CODE if is_sure else f"{CODE}|.*[.,].*"
        read, is_empty = partial(self._plain, mark), True
        for text in column.pages:
            numbers = text.read(read)
            if (gaps := np.isnan(numbers)).any() and self._strays(text, numbers).any():
                return None
            if odd and text.each(matches, odd).any():
                return None
            is_empty = is_empty and bool(gaps.all())
        if is_empty and sample:
            return None
        if mark == ",":
            self.notes.marks.add(mark)
        absent = [*map(float, filter(_PLAIN.fullmatch, self.options.missing))]  # -99 as -99.000
        if not absent:
            return read
        return lambda text: np.where(np.isin(own := text.read(read), absent), np.nan, own)

    def _plain(self, mark: str, text: Text) -> np.ndarray:
        numbers = text.each(plain_numbers, mark)
        return np.where(self._is_value(text), numbers, np.nan) if self.options.missing else numbers

    def _numbers(self, column: Texts) -> Reading:
        if unit := unit_of(column):
            self.notes.units[column.name] = unit
        readings = self._best(column, self._written(self.options.decimal or ".,", unit))
        doubtful = _doubtful(column, readings)
        mark = self._mark(column, doubtful) if doubtful else next(iter(readings))
        has_mark, read = matching(".*,.*" if mark == "." else ".*[.,].*"), readings[mark]
        if first_with(column, lambda text: has_mark(text) & ~np.isnan(text.read(read))):
            self.notes.marks.add(mark)
        return read

    def _written(self, marks: str, unit: str) -> Readings:
        def read(mark: str, text: Text) -> np.ndarray:
            return np.where(self._is_value(text), numbers_in(text, mark, unit), np.nan)

        return {mark: partial(read, mark) for mark in marks}

    def _mark(self, column: Texts, doubtful: str) -> str:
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
            f"{doubtful!r} in column {column.name!r} may be in thousands or have decimals. "
            + self.notes.mend("Name the decimal mark: --decimal . or --decimal ,")
        )

    def _dates(self, column: Texts, bounds: Collection[str] | None = None) -> Reading:
        """Without `bounds`, the rows are those to learn from."""
        name = repr(column.name)
        readings = self._best(column, self._dated(self.options.date_order))
        doubtful = _doubtful(column, readings)
        orders = self._shown & readings.keys() if doubtful else {min(readings)}
        if len(orders) != 1:
            mend = f"Pass --date-order dmy or mdy, or --nominal {name} if these are not dates"
            problem = f"{doubtful!r} in column {name} may have the day or the month first"
            raise InputError(f"{problem}. {self.notes.mend(mend)}")
        read = readings[order := min(orders)]

        def is_short(text: Text) -> np.ndarray:
            return text.each(has_short_year) & ~np.isnat(text.read(read))

        if not first_with(column, is_short):
            return read
        first = self.options.first_year or self._trained.first_years.get(column.name)
        first = first or self._first_year(column, read, is_short, bounds)
        return lambda text: np.where(
            text.read(is_short), text.each(written_dates, first)[order], text.read(read)
        )

    def _first_year(
        self, column: Texts, read: Reading, is_short: Reading, bounds: Collection[str] | None
    ) -> int:
        """Where neither the user nor the model has one. `read` is under the usual one."""
        years, last_date = np.empty(0, int), np.datetime64("NaT", "us")
        for text in column.pages:
            dates = text.read(read)[text.read(is_short)]
            years = np.union1d(years, years_of(dates))
            last_date = np.fmax.reduce(dates, initial=last_date)
        if bounds is not None:  # the model may have learned under the usual one
            last = max((int(bound[:4]) for bound in bounds if bound[:4].isdecimal()), default=9999)
            if years.max() <= max(last + 50, date.today().year):
                return USUAL_FIRST_YEAR
        elif first := first_year_of(years % 100, bool(_BIRTH_NAME.search(column.name))):
            if self.notes.file:
                return first
            if first <= years.min() and years.max() < first + 100:  # nothing remembers a frame's
                return USUAL_FIRST_YEAR
        latest = first_with(column, lambda text: is_short(text) & (text.read(read) == last_date))
        assert latest
        mend = "Write the years with four digits, or pass the earliest possible: --first-year 1930"
        raise InputError(
            f"{Text.example(*latest)} in column {column.name!r} may be in {years.max() - 100} "
            f"or in {years.max()}. {self.notes.mend(mend)}"
        )

    def _dated(self, given: str | None = None) -> Readings:
        def read(order: str, text: Text) -> np.ndarray:
            if self._strays(text, dates := text.each(iso_dates)).any():
                written = text.each(written_dates, USUAL_FIRST_YEAR)[order]
                dates = np.where(np.isnat(dates), written, dates)
            return np.where(self._is_value(text), dates, np.datetime64("NaT", "us"))

        return {order: partial(read, order) for order in ([given] if given else ["dmy", "mdy"])}

    def _best(self, column: Texts, readings: Readings) -> Readings:
        """Those that leave the fewest texts unread. Only those that lead go on to the next page."""
        tallies = {way: column.tally(self._unread(read), False) for way, read in readings.items()}
        unread = dict.fromkeys(readings, 0)
        while leading := [way for way in tallies if unread[way] == min(unread.values())]:
            for way in leading:
                if (count := next(tallies[way], None)) is None:
                    del tallies[way]
                else:
                    unread[way] = count
        return {way: readings[way] for way in readings if unread[way] == min(unread.values())}

    @cached_property
    def _shown(self) -> set[str]:
        """The decimal marks and date orders that some column of the table shows beyond doubt."""
        shown = set[str]()
        for column in self._others:
            if any(map(may_be_quantities, column.pages)):
                is_date = first_with(column, matching(DATE))
                ways = self._dated() if is_date else self._written(".,", unit_of(column))
                fitting = [way for way in ways if not first_with(column, self._unread(ways[way]))]
                shown.update(fitting if len(fitting) == 1 else ())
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


def _doubtful(column: Texts, readings: Readings) -> str | None:
    """A text, such as 1,234 or 01/02/03, on which equally good readings differ."""

    def differs(text: Text) -> np.ndarray:
        first, last = map(text.read, readings.values())
        return (first != last) & ~np.isnan(first) & (~np.isnan(last) | (first.dtype != float))

    found = len(readings) > 1 and first_with(column, differs)
    return Text.first(*found) if found else None
