"""Whether a column's texts are numbers or dates, and under which decimal mark or date order."""

import re
from collections.abc import Collection, Iterable
from datetime import date
from functools import cached_property, lru_cache

import numpy as np

from rulelab.data.values import readings
from rulelab.data.values.dates import (
    DATE,
    MONTH_AND_NUMBER,
    PERIOD,
    USUAL_FIRST_YEAR,
    first_year_of,
    years_of,
)
from rulelab.data.values.labels import MISSING, NO_VALUE
from rulelab.data.values.numbers import CODE, UNIT, unit_of
from rulelab.data.values.options import Notes, ReadOptions, counted, trained
from rulelab.data.values.texts import (
    DECIMAL,
    SAMPLE,
    Reading,
    Text,
    Texts,
    all_of,
    first_with,
    matches,
    matching,
)
from rulelab.errors import InputError

Readings = dict[str, Reading]  # under each decimal mark or date order
MOST_CODES = 10  # up to so many different numbers among text are labels, as in 2, 3, 4, 5more
_MOSTLY = 0.8
_MOST_MARKERS = 2  # so few different texts stand for no value, however many rows have them
_PLAIN = re.compile(r"-?\d+(\.\d\d?)?")
_DRESSED = re.compile(r"[$€£]\d.*|[\d.,]+ ?[%€]|\d+/\d+/\d+|[1-9]\d{3}-\d.*")  # so surely not plain
_SHAPE = re.compile(rf"(?:{UNIT}|[\W_])*+\d(?:{UNIT}|[\W\deE])*+|{DATE}", re.ASCII)
_DAY_NAME = re.compile(r"(?i)(?<![a-z])da(te|tum|y)(?![a-z])|(?-i:Date)")
_BIRTH_NAME = re.compile(r"(?i)birth|geburt|(?<![a-z])(born|dob)(?![a-z])")
_HAS_POINTS = re.compile(r"\.|^[-(]?[$£]")  # nobody means 1.2 by $1,200
_IS_DATE, _IS_CODE = matching(DATE), matching(CODE)
_SERIAL = r"[1-6]\d{4}([.,]\d+)?"
_ABSENT = "|".join([*map(re.escape, MISSING), f"(?i:{'|'.join(map(re.escape, NO_VALUE))})"])


class Quantities:
    """Finds the one way to read all parts of a column. The `others` may settle a doubt."""

    def __init__(self, options: ReadOptions, notes: Notes, others: Iterable[Texts]):
        self.options, self.notes, self._others = options, notes, others
        self._trained, self._absent = trained(options), f"{_ABSENT}|{options.missing_pattern}"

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
        if not text.has(valued := Reading(readings.is_value, self._absent)):
            return None
        rows, column = text.rows * (is_value := text.read(valued)), f"column {text.name!r}"
        is_date = text.has(_IS_DATE) and 2 * rows.dot(text.read(_IS_DATE)) > rows.dot(is_value)
        has_codes = not is_date and text.has(codes := Reading(all_of, _IS_CODE, valued))
        if has_codes and not text.each(matches, ".*[.,].*")[is_value].any():
            code = text.first(text.read(codes))
            self.notes.append(f"{column} has codes such as {code}, so is read as labels")
            return None
        if is_date and _are_days_of_any_year(text):
            return None
        parsed = text.read(read := self._dates(text) if is_date else self._numbers(text))
        if not text.has(unread := self._unread(read)):
            return parsed
        strays = text.read(unread)
        if is_date and text.each(matches, PERIOD)[strays].all():  # weeks, or seasons as 2012-13
            return None
        share, noun = np.average(~strays, weights=rows), "dates" if is_date else "numbers"
        are_markers = share > 0.5 and len(text.texts.filter(strays).unique()) <= _MOST_MARKERS
        are_many = len(np.unique(parsed[is_value & ~strays])) > MOST_CODES
        if are_many and (share >= _MOSTLY or are_markers):
            other = f", or --nominal {text.name!r} if all are labels"
            raise self._refusal(text, unread, noun, other)
        if share > 0.5:
            mend = self.notes.mend("If that means missing, pass --missing")
            why = f"because of {text.example(strays)}"
            self.notes.warn(f"{column} is read as labels, not {noun}, {why}. {mend}")
        return None

    def numbers(self, column: Texts) -> Reading:
        """Of a column that must hold them."""
        if plain := self._plain_numbers(column):
            return plain
        if not column.has(self._unread(read := self._numbers(column))):
            return read
        if not column.has(Reading(readings.is_past_one, read)):
            read = Reading(readings.with_truths, read, self._absent)
        if not column.has(strays := self._unread(read)):
            return read
        dates = Reading(all_of, _IS_DATE, strays)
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
        if not column.has(strays := self._unread(read := self._dates(column, bounds))):
            return read
        if serials := first_with(column, Reading(all_of, strays, matching(_SERIAL))):
            raise InputError(  # programs differ in day 0
                f"column {column.name!r} must hold dates, but has {Text.example(*serials)}, which "
                "may be a spreadsheet's serial number for one. "
                + self.notes.mend("Give the column a date format, and save it again")
            )
        raise self._refusal(column, strays, "dates")

    def _unread(self, read: Reading) -> Reading:
        return Reading(readings.is_stray, read, self._absent)

    def _refusal(self, column: Texts, strays: Reading, noun: str, other: str = "") -> InputError:
        found, others = first_with(column, strays), max(column.tally(strays, True)) - 1
        assert found
        is_fraction = DECIMAL.fullmatch(Text.first(*found)) and noun != "dates"
        if is_fraction and (signed := first_with(column, matching(".*%.*"))):
            return InputError(
                f"column {column.name!r} has {Text.example(*signed)} beside "
                f"{Text.example(*found)}, which may be a fraction or a per cent. Write all alike"
            )
        more = f" and {counted(others, 'other value')}" if others else ""
        mend = f"Correct that, or pass --missing {Text.first(*found)!r:.80} if it means missing"
        problem = f"column {column.name!r} must hold {noun}, but has {Text.example(*found)}{more}"
        return InputError(f"{problem}. {self.notes.mend(mend + other)}")

    def _plain_numbers(self, column: Texts) -> Reading | None:
        """Of a column that raises no question."""
        sample, given, missing = column.sample[:10], self.options.decimal, self.options.missing
        if sample and not missing and _DRESSED.fullmatch(sample[0]):
            return None
        mark, odd = given or ("," if "," in "".join(sample) else "."), ""
        if not (column.has_repeats or any(map(DECIMAL.fullmatch, sample))):
            has_rival = self.notes.has_commas or self._trained.usual_decimal == ","
            is_sure = given or (mark + self.notes.separator == ".," and not has_rival)
            odd = CODE if is_sure else f"{CODE}|.*[.,].*"
        read = Reading(readings.plain, mark, self._absent if missing else None)
        if column.has(self._unread(read)) or (odd and column.has(matching(odd))):
            return None
        if sample and not column.has(Reading(readings.is_read, read)):
            return None
        if mark == ",":
            self.notes.marks.add(mark)
        codes = [*map(float, filter(_PLAIN.fullmatch, missing))]  # -99 as -99.000
        return Reading(readings.without, read, *codes) if codes else read

    def _numbers(self, column: Texts) -> Reading:
        if unit := unit_of(column):
            self.notes.units[column.name] = unit
        ways = self._best(column, self._written(self.options.decimal or ".,", unit))
        doubtful = _doubtful(column, ways)
        mark = self._mark(column, doubtful) if doubtful else next(iter(ways))
        has_mark, read = matching(".*,.*" if mark == "." else ".*[.,].*"), ways[mark]
        if column.has(Reading(all_of, has_mark, Reading(readings.is_read, read))):
            self.notes.marks.add(mark)
        return read

    def _written(self, marks: str, unit: str) -> Readings:
        return {mark: Reading(readings.written, mark, unit, self._absent) for mark in marks}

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
        ways = self._best(column, self._dated(self.options.date_order))
        doubtful = _doubtful(column, ways)
        orders = self._shown & ways.keys() if doubtful else {min(ways)}
        if len(orders) != 1:
            mend = f"Pass --date-order dmy or mdy, or --nominal {name} if these are not dates"
            problem = f"{doubtful!r} in column {name} may have the day or the month first"
            raise InputError(f"{problem}. {self.notes.mend(mend)}")
        read = ways[order := min(orders)]
        if not column.has(is_short := Reading(readings.is_short, read)):
            return read
        first = self.options.first_year or self._trained.first_years.get(column.name)
        first = first or self._first_year(column, read, is_short, bounds)
        return Reading(readings.from_year, read, order, first)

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
        latest = first_with(
            column, Reading(all_of, is_short, Reading(readings.equals, read, last_date))
        )
        assert latest
        mend = "Write the years with four digits, or pass the earliest possible: --first-year 1930"
        raise InputError(
            f"{Text.example(*latest)} in column {column.name!r} may be in {years.max() - 100} "
            f"or in {years.max()}. {self.notes.mend(mend)}"
        )

    def _dated(self, given: str | None = None) -> Readings:
        orders = [given] if given else ["dmy", "mdy"]
        return {order: Reading(readings.dated, order, self._absent) for order in orders}

    def _best(self, column: Texts, ways: Readings) -> Readings:
        """Those that leave the fewest texts unread. Only those that lead go on to the next page."""
        if fitting := self._fitting(column, ways):
            return fitting
        tallies = {way: column.tally(self._unread(read), False) for way, read in ways.items()}
        unread = dict.fromkeys(ways, 0)
        while leading := [way for way in tallies if unread[way] == min(unread.values())]:
            for way in leading:
                if (count := next(tallies[way], None)) is None:
                    del tallies[way]
                else:
                    unread[way] = count
        return {way: ways[way] for way in ways if unread[way] == min(unread.values())}

    def _fitting(self, column: Texts, ways: Readings) -> Readings:
        return {way: read for way, read in ways.items() if not column.has(self._unread(read))}

    @cached_property
    def _shown(self) -> set[str]:
        """The decimal marks and date orders that some column of the table shows beyond doubt."""
        shown = set[str]()
        for column in self._others:
            if any(map(may_be_quantities, column.pages)):
                is_date = column.has(_IS_DATE)
                ways = self._dated() if is_date else self._written(".,", unit_of(column))
                shown.update(fitting if len(fitting := self._fitting(column, ways)) == 1 else ())
        return shown


def may_be_quantities(text: Text) -> bool:
    """A cheap test on the first texts and the last, which spares most columns the full one."""
    if text.has_repeats or any(map(_has_shape, sample := text.sample)):
        return True
    return len(sample) == SAMPLE and _has_shape(text.texts[-1].as_py())


@lru_cache(maxsize=1024)  # the columns of a wide table share their labels
def _has_shape(text: str) -> bool:
    return bool(_SHAPE.fullmatch(text))


def _are_days_of_any_year(text: Text) -> bool:
    """`Mar-24` is a month, unless such numbers run through the days of one."""
    if not (found := first_with(text, matching(MONTH_AND_NUMBER))):
        return False
    numbers = {int(each[-2:]) for each in text.texts.filter(found[1]).to_pylist()}
    return len(numbers) >= 28 and numbers <= {*range(1, 32)}


def _doubtful(column: Texts, ways: Readings) -> str | None:
    """A text, such as 1,234 or 01/02/03, on which equally good ways differ."""
    found = len(ways) > 1 and first_with(column, Reading(readings.differs, *ways.values()))
    return Text.first(*found) if found else None
