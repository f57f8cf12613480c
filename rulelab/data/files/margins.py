"""Rows under a header that are not data: units, repeated headers, totals and remarks."""

import re
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulelab.data.files.grid import Grid, Row, Rows
from rulelab.data.files.summaries import summary_rows
from rulelab.data.values.dates import DATE
from rulelab.data.values.labels import BLANKS, MISSING, NO_VALUE
from rulelab.data.values.numbers import INFINITY, written_numbers
from rulelab.data.values.options import Notes, counted

NUMBER = re.compile(r"[-+]?(?:\d*+[.,])?\d++")
_VALUE = re.compile(f"{NUMBER.pattern}|{INFINITY}|{DATE}", re.ASCII)
_MOST_FOOTER_ROWS = 20
_MOST_SUBHEADINGS = 3
_FEWEST_UNDER = 10
_DASHES = re.compile(r":?[-=]+:?")
_TOTAL = re.compile(r"(?i)((grand|sub)[ -]?)?(totals?|totale|totaal|summe|gesamt)( *\(.*\))? *:?")
_PROSE = re.compile(r" |^\W{3,}$")  # words, or a rule such as ---
_UNIT = re.compile(r"\(\D.*\)|\[[^'\"]+\]")
_SUMMARY = re.compile(r"(?i)(sum|average|mean) *:?")  # in a full row, these may be labels


def data_rows(grid: Grid, head: list[Row], first: int, notes: Notes) -> Rows:
    """Which rows are data. `head` has the first of them, and `first` is that one's number.

    Among new rows for a model, a row of empty cells is data, though a blank line is not. Nor are
    several such rows at the end, which a spreadsheet leaves.
    """
    is_data = is_filled = grid.where(lambda filled: filled > 0)
    end = 1 + max(is_filled.last(), default=grid.n_rows - 1)
    is_inside = grid.above(end)
    if notes.known is not None and grid.width == 1:  # where a blank line is an empty cell
        is_data |= ~grid.short | is_inside
    elif notes.known is not None:
        is_data |= ~grid.short
        if (last := len(is_data & ~is_inside)) > 1:
            is_data &= is_inside
            notes.skip(f"{counted(last, 'empty row')} at the end skipped")
        if bare := is_data & ~is_filled:
            rows = f"{counted(len(bare), 'row')} with no value"
            rows += f" (the first is row {first + bare.first()})"
            notes.warn(f"{rows}: kept, so that the output lines up with the file")
    if empty := len(is_inside & ~is_data):
        notes.skip(f"{counted(empty, 'empty row')} skipped")
    if repeats := len(is_data & grid.headers):
        notes.skip(f"the header is repeated in {counted(repeats, 'row')}: skipped")
    is_data &= ~grid.headers & ~grid.above(_count_subheadings(head, first, notes))
    for at in reversed((is_data & is_filled).last(_MOST_FOOTER_ROWS)):
        if not at or not _is_footer(grid, at, f"row {first + at}", notes):
            break
        is_data = Rows((is_data & ~grid.between(at, at + 1)).truths.kept())
    for at in summary_rows(grid, is_data & is_filled):
        is_data &= ~grid.between(at, at + 1)
        notes.warn(f"row {first + at} sums up those above it, and is left out")
    if not is_data & grid.between(end - 1, end):  # empty rows part a table from what is under it
        is_data &= grid.above(1 + max((is_data & is_filled).last(), default=grid.n_rows))
    if short := grid.short & is_data & is_filled:
        notes.warn(
            f"{counted(len(short), 'row')} with fewer cells than the header (the first is row "
            f"{first + short.first()}): the last columns are read as missing there"
        )
    return Rows(is_data.truths.kept())


def _count_subheadings(head: list[Row], first: int, notes: Notes) -> int:
    at = 0
    while at < min(_MOST_SUBHEADINGS, len(head) - 1):
        if not (text := _subheading(head[at], head[at + 1 :])):
            break
        notes.warn(
            f"row {first + at} ({text!r:.40}) belongs to the header, and is left out. "
            f"If it names the columns, pass --header-row {first + at}"
        )
        at += 1
    return at


def _subheading(row: Row, below: list[Row]) -> str | None:
    """The first text of a row of units, of a survey's questions or of dashes."""
    columns = []
    for at, cell in enumerate(row):
        if top := cell.strip(BLANKS):
            rest = ["".join(other[at : at + 1]).strip(BLANKS) for other in below]
            if top in rest or _VALUE.fullmatch(top):
                return None
            columns.append((top, rest))
    if not columns:
        return None
    over_values = [
        top
        for top, rest in columns
        if sum(map(bool, map(_VALUE.fullmatch, rest))) > 0.9 * sum(map(bool, rest))
        and top not in MISSING
    ]
    has_gaps = len(columns) < max(map(len, below))
    if all(_DASHES.fullmatch(top) for top, _ in columns):
        is_wide = bool(over_values) and len(columns) > 1
        is_heading = has_gaps or is_wide or len(columns[0][0]) > 2
    else:
        is_heading = any(top.lower() not in NO_VALUE for top in over_values)
        is_heading &= len(columns) > 2 or (has_gaps and len(over_values) == len(columns))
        is_heading &= len(below) >= _FEWEST_UNDER
    are_units = all(_UNIT.fullmatch(top) and not _UNIT.fullmatch(rest[0]) for top, rest in columns)
    return columns[0][0] if is_heading or are_units else None


def _is_footer(grid: Grid, at: int, row: str, notes: Notes) -> bool:
    """Whether the last row is a total or a remark, of which it then warns."""
    cells, above = grid.row(at), grid.above(at)
    (place, text), *others = [(place, text) for place, text in enumerate(cells) if text]
    is_thin = bool(grid.where(lambda filled: filled > 1 + len(others)))
    is_total = _TOTAL.fullmatch(text) or (is_thin and _SUMMARY.fullmatch(text))
    if is_total and (text in (notes.known or ()) or above & _holding(grid, place, text)):
        return False
    may_be_label = text.isalpha() and not is_thin and not _VALUE.fullmatch(grid.top(place, 1)[0])
    if is_total and may_be_label and not _adds_up(grid, cells, above):
        notes.warn(f"{row} ({text!r}) is no sum of those above it, so it is read as data")
        return False
    if not is_total and (others or grid.width == 1):
        return False
    blank, full = (grid.where(test) & above for test in (lambda n: n == 0, lambda n: n > 1))
    stands_apart, is_short = blank.last() > full.last(), bool(grid.short & grid.between(at, at + 1))
    if is_footer := bool(is_total or is_short + stands_apart + bool(_PROSE.search(text)) >= 2):
        notes.warn(f"{row} ({text!r:.40}) is a total or a remark, and is left out")
    return is_footer


def _holding(grid: Grid, place: int, text: str) -> Rows:
    return Rows(grid.column(place).map(lambda texts: np.asarray(pc.equal(texts, text))))


def _adds_up(grid: Grid, cells: Row, above: Rows) -> bool:
    """Whether one of the cells is the sum of those above it, give or take their rounding."""
    for mark in ".,":
        totals = written_numbers(pa.array(cells, pa.large_string()), mark)
        for at in np.flatnonzero(abs(totals) > 0).tolist():
            numbers = above.among(grid.array(at).map(partial(written_numbers, mark=mark)))
            if np.isclose(totals[at], sum(map(np.nansum, numbers)), rtol=0.01):
                return True
    return False
