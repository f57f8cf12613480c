"""From rows of text to a table of cells: find the header, and leave out what is not data."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from statistics import median_high

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulelab.data.files.labels import composed
from rulelab.data.files.options import Notes, counted
from rulelab.data.files.source import check_cells
from rulelab.errors import InputError, listing

Row = list[str]
Columns = list[list[pa.Array]]  # each in chunks

HEAD_ROWS = 200
BLANKS = " \t\r\n\u00a0\u202f\u2009\u200b\ufeff\x1a"
_CHUNK_CELLS = 200_000
_MOST_FOOTER_ROWS = 20
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+")
_TOTAL = re.compile(r"(?i)((grand|sub)[ -]?)?(totals?|totale|totaal|summe|gesamt)( *\(.*\))? *:?")
_PROSE = re.compile(r" |^\W{3,}$")  # words, or a rule such as ---
_UNIT = re.compile(r"\(\D.*\)|\[[^'\"]+\]")
_SUMMARY = re.compile(r"(?i)(sum|average|mean) *:?")  # in a full row, these may be labels


def table_of_rows(
    rows: Iterable[Row],
    header_row: int | None,
    notes: Notes,
    is_ragged: bool = False,
    bulk: Callable[[list[Row], int], Columns | None] = lambda above, width: None,
) -> pd.DataFrame:
    """Stripped text cells under their header. The index is the row's number in the file.

    `is_ragged` says that the format leaves off the empty cells at the end of a row. `bulk` may
    give the columns under the rows `above` faster than going through `rows` would.
    """
    rows = iter(rows)
    head = list(islice(rows, HEAD_ROWS + (header_row or 0)))
    if is_ragged:
        blank = [""] * max(map(len, head), default=0)
        head = [row + blank[len(row) :] for row in head]
        rows = (row + blank[len(row) :] for row in rows)
    if not any(map(_filled, head)):
        raise InputError("is empty")
    start = _find_header(head, notes) if header_row is None else header_row
    if start > len(head):
        raise InputError(f"has no row {start} to take the header from (--header-row)")
    names = [tidy(name) for name in head[start - 1]] if start else [""] * max(map(len, head))
    if not head[start:] or not names:
        raise InputError("has no rows under its header")
    if columns := bulk(head[:start], len(names)):
        is_short = np.zeros(sum(map(len, columns[0])), dtype=bool)
    else:
        columns, is_short = _columns(chain(head[start:], rows), len(names), start + 1)
    cells = pd.DataFrame(
        {at: pd.array(pa.chunked_array(parts), dtype="str") for at, parts in enumerate(columns)},
        index=pd.RangeIndex(start + 1, start + 1 + len(is_short)),
    )
    filled = np.zeros(len(cells), dtype=np.int32)
    for parts in columns:
        filled += pc.binary_length(pa.chunked_array(parts)).to_numpy() > 0
    is_data = filled > 0
    if empty := int((~is_data[: len(is_data) - np.argmax(is_data[::-1])]).sum()):
        notes.skip(f"{counted(empty, 'empty row')} skipped")
    _unmark_repeated_headers(cells, names, is_data, notes)
    _unmark_units(cells, is_data, notes)
    _unmark_footer(cells, filled, is_short, is_data, notes)
    if (short := cells.index[is_short & is_data]).size:
        notes.warn(
            f"{counted(len(short), 'row')} with fewer cells than the header (the first is row "
            f"{short[0]}): the last columns are read as missing there"
        )
    cells = cells[is_data] if not is_data.all() else cells
    unused = [at for at, name in enumerate(names) if not name and not (cells[at] != "").any()]
    named = {at: name or f"column {at + 1}" for at, name in enumerate(names)}
    return cells.drop(columns=unused).rename(columns=named)


def tidy(name: str) -> str:
    return composed(" ".join(name.strip(BLANKS).split()))


def _filled(row: Row) -> int:
    return sum(bool(cell.strip(BLANKS)) for cell in row)


def _find_header(head: list[Row], notes: Notes) -> int:
    """The number of the first row that is about as full as the rows of data."""
    counts = [_filled(row) for row in head]
    usual = median_high([count for count in counts if count > 1] or [1])
    width = Counter(len(row) for row in head if _filled(row) >= usual).most_common(1)[0][0]
    for at, (row, count) in enumerate(zip(head, counts, strict=True)):
        stands_apart = counts[at + 1 : at + 2] == [0]
        if stands_apart and _is_header_over_numbers(head[at + 2 : at + 4]):
            continue
        is_over_numbers = any(map(_has_number, head[at + 1 : at + 2]))
        has_unnamed = (count == usual - 1 and row[:1] == [""]) or (
            count > 1 and _filled(row[usual - 1 :]) and is_over_numbers
        )
        is_nearly_full = count > max(usual / 2, 2) and len(row) >= width and not stands_apart
        if count >= usual or has_unnamed or is_nearly_full:
            break
    if above := sum(map(bool, counts[:at])):
        notes.skip(f"header found in row {at + 1}; {counted(above, 'row')} above it skipped")
    if _looks_like_data(head[at], head[at + 1 :]):
        raise InputError(
            f"row {at + 1} looks like data, not column names: {listing(head[at][:8])}. Pass "
            "--header-row 0 if the file has no header, or else the number of the header's row"
        )
    return at + 1


def _has_number(row: Row) -> bool:
    return any(_NUMBER.fullmatch(cell.strip()) for cell in row)


def _is_header_over_numbers(rows: list[Row]) -> bool:
    return list(map(_has_number, rows)) == [False, True] and _filled(rows[0]) == len(rows[1])


def _looks_like_data(row: Row, below: list[Row]) -> bool:
    """Whether the last cell and most others are numbers or recur in their column."""
    is_number = np.array([bool(_NUMBER.fullmatch(cell.strip())) for cell in row])
    wholes = [float(cell) for cell in row if cell.strip().isdecimal()]
    if set(np.diff(wholes)) == {1}:  # names may count, as years do
        return False
    below = [other for other in below if other != row]
    recurs = [
        bool(cell) and any(other[at : at + 1] == [cell] for other in below)
        for at, cell in enumerate(row)
    ]
    is_data = is_number | recurs
    return bool(is_number.all() or (any(recurs) and is_data[-1] and is_data.mean() > 0.5))


def _columns(rows: Iterator[Row], width: int, first: int) -> tuple[Columns, np.ndarray]:
    """The rows as Arrow columns, a chunk at a time, and which of them were padded."""
    chunks: Columns = [[] for _ in range(width)]
    lengths: list[int] = []
    while chunk := list(islice(rows, _CHUNK_CELLS // width + 1)):
        check_cells(len(lengths) + len(chunk), width)
        sizes = list(map(len, chunk))
        for at in np.flatnonzero(np.array(sizes) != width):
            if _filled(chunk[at][width:]):
                raise InputError(
                    f"row {first + len(lengths) + at} has {sizes[at]} cells, but the header has "
                    f"{width}. Put quotes round values that hold the separator, or pass "
                    "--separator or --header-row"
                )
            chunk[at] = (chunk[at] + [""] * width)[:width]
        lengths += sizes
        flat = pa.array(list(chain.from_iterable(chunk)), pa.large_string())
        flat = pc.utf8_trim(flat, BLANKS)
        for column, parts in enumerate(chunks):
            parts.append(flat.take(np.arange(column, len(flat), width)))
    return chunks, np.array(lengths) < width


def _unmark_repeated_headers(
    cells: pd.DataFrame, names: Row, is_data: np.ndarray, notes: Notes
) -> None:
    repeats = is_data.copy()
    for at, name in enumerate(names):
        repeats &= (cells[at] == name).to_numpy()
        if not repeats.any():
            return
    notes.skip(f"the header is repeated in {counted(int(repeats.sum()), 'row')}: skipped")
    is_data &= ~repeats


def _unmark_units(cells: pd.DataFrame, is_data: np.ndarray, notes: Notes) -> None:
    """Leave out a row such as `(kg),,[cm]` between the header and numbers."""
    first, *second = cells.iloc[:2].to_numpy().tolist()
    units = [
        (cell, below) for row in second for cell, below in zip(first, row, strict=True) if cell
    ]
    if units and all(_UNIT.fullmatch(cell) and not _UNIT.fullmatch(below) for cell, below in units):
        is_data[0] = False
        notes.warn(f"row {cells.index[0]} holds units, and is left out")


def _unmark_footer(
    cells: pd.DataFrame, filled: np.ndarray, is_short: np.ndarray, is_data: np.ndarray, notes: Notes
) -> None:
    """Leave out totals and remarks under the table."""
    for at in np.flatnonzero(is_data)[: -_MOST_FOOTER_ROWS - 1 : -1]:
        column, text = next((name, cell) for name, cell in cells.iloc[at].items() if cell)
        sums_up = _TOTAL.fullmatch(text) or (filled[at] < filled.max() and _SUMMARY.fullmatch(text))
        is_total = sums_up and not (cells[column].iloc[:at] == text).any()
        above = filled[:at][filled[:at] != 1]
        stands_apart = is_short[at] or above[-1:].tolist() == [0]
        is_remark = filled[at] == 1 < cells.shape[1] and stands_apart and _PROSE.search(text)
        if not (is_total or is_remark) or at == 0:
            break
        is_data[at] = False
        notes.warn(f"row {cells.index[at]} ({text!r}) is a total or a remark, and is left out")
