"""Rows under a header that are not data: units, repeated headers, totals and remarks."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulelab.data.files.summaries import summary_rows
from rulelab.data.values.dates import DATE
from rulelab.data.values.labels import BLANKS, MISSING, NO_VALUE
from rulelab.data.values.numbers import INFINITY, written_numbers
from rulelab.data.values.options import Notes, counted

Row = list[str]
Columns = list[pa.ChunkedArray]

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


def data_rows(
    columns: Columns,
    filled: np.ndarray,
    names: Row,
    head: list[Row],
    is_short: np.ndarray,
    first: int,
    notes: Notes,
) -> np.ndarray:
    """Which rows are data. `head` has the first of them, and `first` is that one's number.

    Among new rows for a model, a row of empty cells is data, though a blank line is not. Nor are
    several such rows at the end, which a spreadsheet leaves.
    """
    is_data = filled > 0
    is_inside = np.arange(len(filled)) < len(filled) - np.argmax(is_data[::-1])
    if notes.known is not None and len(names) == 1:  # where a blank line is an empty cell
        is_data |= ~is_short | is_inside
    elif notes.known is not None:
        is_data |= ~is_short
        if (last := int((is_data & ~is_inside).sum())) > 1:
            is_data &= is_inside
            notes.skip(f"{counted(last, 'empty row')} at the end skipped")
        if (bare := np.flatnonzero(is_data & (filled == 0))).size:
            rows = f"{counted(len(bare), 'row')} with no value (the first is row {first + bare[0]})"
            notes.warn(f"{rows}: kept, so that the output lines up with the file")
    if empty := int((is_inside & ~is_data).sum()):
        notes.skip(f"{counted(empty, 'empty row')} skipped")
    repeats = is_data.copy()
    for column, name in zip(columns, names, strict=True):
        if not (repeats := repeats & np.asarray(pc.equal(column, name))).any():
            break
    else:
        notes.skip(f"the header is repeated in {counted(int(repeats.sum()), 'row')}: skipped")
    is_data &= ~repeats
    for at in range(min(_MOST_SUBHEADINGS, len(head) - 1)):
        if not (text := _subheading(head[at], head[at + 1 :])):
            break
        is_data[at] = False
        notes.warn(
            f"row {first + at} ({text!r:.40}) belongs to the header, and is left out. "
            f"If it names the columns, pass --header-row {first + at}"
        )
    for at in np.flatnonzero(is_data & (filled > 0))[: -_MOST_FOOTER_ROWS - 1 : -1]:
        if not at or not _is_footer(columns, filled, at, is_short[at], f"row {first + at}", notes):
            break
        is_data[at] = False
    for at in summary_rows(columns, np.flatnonzero(is_data & (filled > 0))):
        is_data[at] = False
        notes.warn(f"row {first + at} sums up those above it, and is left out")
    if not is_data[is_inside][-1:].all():  # empty rows part a table from what stands under it
        is_data &= np.arange(len(filled)) < len(filled) - np.argmax((is_data & (filled > 0))[::-1])
    if (short := np.flatnonzero(is_short & is_data & (filled > 0))).size:
        notes.warn(
            f"{counted(len(short), 'row')} with fewer cells than the header (the first is row "
            f"{first + short[0]}): the last columns are read as missing there"
        )
    return is_data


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


def _is_footer(
    columns: Columns, filled: np.ndarray, at: int, is_short: bool, row: str, notes: Notes
) -> bool:
    """Whether the last row is a total or a remark, of which it then warns."""
    column, text = next((column, text) for column in columns if (text := column[at].as_py()))
    is_thin = filled[at] < filled.max()
    is_total = _TOTAL.fullmatch(text) or (is_thin and _SUMMARY.fullmatch(text))
    if is_total and (text in (notes.known or ()) or pc.any(pc.equal(column[:at], text)).as_py()):
        return False
    may_be_label = text.isalpha() and not is_thin and not _VALUE.fullmatch(column[0].as_py())
    if is_total and may_be_label and not any(_adds_up(each[: at + 1]) for each in columns):
        notes.warn(f"{row} ({text!r}) is no sum of those above it, so it is read as data")
        return False
    stands_apart = filled[:at][filled[:at] != 1][-1:].tolist() == [0]
    signs = [is_short, stands_apart, bool(_PROSE.search(text))]
    if is_footer := bool(is_total or (filled[at] == 1 < len(columns) and sum(signs) >= 2)):
        notes.warn(f"{row} ({text!r:.40}) is a total or a remark, and is left out")
    return is_footer


def _adds_up(column: pa.ChunkedArray) -> bool:
    """Whether the last number is the sum of the others, give or take their rounding."""
    readings = (written_numbers(column.combine_chunks(), mark) for mark in ".,")
    return any(n[-1] and np.isclose(n[-1], np.nansum(n[:-1]), rtol=0.01) for n in readings)
