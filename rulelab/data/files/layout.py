"""From rows of text to a table of cells: find the header, and split what is under it."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, repeat, zip_longest
from statistics import median_high, mode
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api.internals import create_dataframe_from_blocks

from rulelab.data.files.content import check_cells
from rulelab.data.files.grid import Cells, Grid, Row, Split
from rulelab.data.files.margins import NUMBER, data_rows
from rulelab.data.parts import Scratch
from rulelab.data.values.labels import BLANKS, tidy
from rulelab.data.values.options import Notes, counted
from rulelab.errors import InputError, listing

Check = Callable[[float, float], None]  # of so many rows and columns
_STR = pd.StringDtype("pyarrow", np.nan)
HEAD_ROWS = 200
_FEWEST_HEAD_ROWS = 30
_WIDE, _CHUNK_CELLS = 500, 10_000


class Head(NamedTuple):
    """The `names` of the columns, the number of their row, and the first rows under it."""

    names: Row
    start: int
    body: list[Row]


def table_of_rows(rows: Iterable[Row], header_row: int | None, notes: Notes) -> pd.DataFrame:
    """Stripped text cells under their header. The index is the row's number in the file."""
    head = head_of(rows := iter(rows), header_row, notes)
    splits = map(columns_of, [chain(head.body, rows)], [len(head.names)], [head.start + 1])
    return table_under(head, splits, notes).whole()


def head_of(
    rows: Iterator[Row], header_row: int | None, notes: Notes, check: Check = check_cells
) -> Head:
    head = list(islice(rows, _FEWEST_HEAD_ROWS + (header_row or 0)))
    width = max(map(len, head), default=0)
    check(len(head), width)
    head += islice(rows, HEAD_ROWS - _FEWEST_HEAD_ROWS if width < _WIDE else 0)
    if not any(map(_filled, head)):
        raise InputError("is empty")
    start = header_row or _count_comments(head, header_row is None)
    if start and not header_row:
        notes.skip(f"{counted(start, 'line')} of comment skipped")
    if header_row is None:
        start = _find_header(head, start, notes)
    if start > len(head):
        raise InputError(f"has no row {start} to take the header from (--header-row)")
    body = head[start:]
    unnamed = [""] * max(map(len, body), default=0)
    names = unnamed if header_row == 0 else [*map(tidy, head[start - 1])]
    if not body or not names:
        raise InputError("has no rows under its header")
    notes.has_commas = bool(re.search(r",(?<=\d,)\d", " ".join(chain.from_iterable(body))))
    if header_row != 0:
        notes.headers = {n: raw for n, raw in zip(names, head[start - 1], strict=True) if n != raw}
    return Head(names, start, body)


def table_under(
    head: Head, splits: Iterable[Split], notes: Notes, scratch: Scratch | None = None
) -> Cells:
    """The rows of data among the `splits`, which have all rows under the header."""
    grid, first = Grid(splits, head.names, scratch), head.start + 1
    is_data = data_rows(grid, head.body, first, notes)
    used = [at for at, name in enumerate(head.names) if name or is_data & grid.has_value(at)]
    names = [head.names[at] or f"column {at + 1}" for at in used]

    def frames(places: Sequence[int]) -> Iterator[pd.DataFrame]:
        parts = grid.columns([used[at] for at in places]), grid.spans, is_data.truths
        for columns, span, truths in zip(*parts, strict=True):
            index = pd.RangeIndex(first + span.start, first + span.stop)
            cells = frame_of_texts(columns, index, [names[at] for at in places])
            if truths.any():
                yield cells if truths.all() else cells[truths]

    if not is_data:
        raise InputError("has no rows under its header")
    return Cells.made(names, len(is_data), frames, scratch, grid.spans.is_single)


def frame_of_texts(columns: list[pa.ChunkedArray], index: pd.Index, names: Row) -> pd.DataFrame:
    """Several times faster than `to_pandas`, which shows with thousands of columns."""
    arrays = (pd.arrays.ArrowStringArray(column, dtype=_STR) for column in columns)
    blocks = [(array, np.array([at])) for at, array in enumerate(arrays)]
    return create_dataframe_from_blocks(blocks, index, pd.Index(names, dtype="str"))


def _filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row, repeat(BLANKS))))


def _count_comments(head: list[Row], has_header: bool) -> int:
    """The first lines that start with # or |, unless they are as a header or data would be."""
    for at, row in enumerate(head[:-1]):
        if not "".join(row[:1]).startswith(("#", "|")) or (row[0] == "#" and len(row) > 1):
            return at
        below = [other for other in head[at + 1 :] if _filled(other)] or [row]
        fits = len(row) == median_high(map(len, below)) and _filled(row) >= min(2, len(row))
        if not (fits or _filled(row) == median_high(map(_filled, below))):
            continue
        recurs = any(top and top in rest for top, *rest in zip_longest(*below))
        is_header = has_header and (_has_number(below[0]) or recurs)
        if is_header or not (row[0].startswith(("# ", "|")) or _is_header_over_numbers(below[:2])):
            return at
    return max(len(head) - 1, 0)


def _find_header(head: list[Row], skipped: int, notes: Notes) -> int:
    """The number of the first row that is about as full as the rows of data."""
    head = [[]] * skipped + head[skipped:]
    counts = [_filled(row) for row in head]
    usual = median_high([count for count in counts if count > 1] or [1])
    width = mode(len(row) for row, count in zip(head, counts, strict=True) if count >= usual)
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
    return any(NUMBER.fullmatch(cell.strip()) for cell in row)


def _is_header_over_numbers(rows: list[Row]) -> bool:
    return list(map(_has_number, rows)) == [False, True] and _filled(rows[0]) == len(rows[1])


def _looks_like_data(row: Row, below: list[Row]) -> bool:
    """Whether the last cell and most others are numbers or recur in their column."""
    if row and not (
        NUMBER.fullmatch(row[-1].strip())
        or any(o[len(row) - 1 : len(row)] == row[-1:] for o in below)
    ):
        return False
    is_number = np.array([bool(NUMBER.fullmatch(cell.strip())) for cell in row])
    wholes = [float(cell) for cell in row if cell.strip().isdecimal()]
    if set(np.diff(wholes)) == {1}:  # names may count, as years do
        return False
    below = [other for other in below if other != row]
    recurs = [bool(cell) and cell in rest for cell, *rest in zip_longest(row, *below)][: len(row)]
    is_data = is_number | recurs
    return bool(is_number.all() or (any(recurs) and is_data[-1] and is_data.mean() > 0.5))


def columns_of(rows: Iterator[Row], width: int, first: int, check: Check = check_cells) -> Split:
    chunks, lengths = [], list[int]()

    def fitted(row: Row) -> Row:
        if _filled(row[width:]):
            raise InputError(
                f"row {first + len(lengths) - 1} has {len(row)} cells, but the header has "
                f"{width}. Put quotes round values that hold the separator, or pass "
                "--separator or --header-row"
            )
        return (row + [""] * width)[:width]

    def even() -> Iterator[Row]:
        for row in rows:
            lengths.append(len(row))
            yield row if len(row) == width else fitted(row)

    evened = even()
    while chunk := list(islice(evened, max(_CHUNK_CELLS // width, HEAD_ROWS))):
        check(len(lengths), width)
        flat = pa.array(list(chain.from_iterable(chunk)), pa.large_string())
        chunks.append((flat.take(np.arange(len(flat)).reshape(-1, width).T.ravel()), len(chunk)))
    parts = ([flat.slice(at * n, n) for flat, n in chunks] for at in range(width))
    columns = {str(at): pa.chunked_array(part, pa.large_string()) for at, part in enumerate(parts)}
    return pa.table(columns), np.array(lengths) < width
