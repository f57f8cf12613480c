"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import pandas as pd

from rulelab.data.files.grid import HEAD_ROWS, Row, table_of_rows
from rulelab.data.files.options import Notes, ReadOptions
from rulelab.errors import InputError

_SEPARATORS = "\t;,|"  # the first wins a tie
_SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?[\r\n]', re.IGNORECASE)  # Excel's own hint

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document


def read_delimited(text: str, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    content = text.encode()
    hint = _SEPARATOR_LINE.match(content)
    separator = options.separator or (hint[1].decode() if hint else _find_separator(content))
    cells = table_of_rows(_rows(content, separator), options.header_row, notes)
    cells.attrs["separator"] = separator
    return cells


def _rows(content: bytes, separator: str) -> Iterator[Row]:
    lines = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    last_good = 0
    try:
        for row in reader:
            last_good = reader.line_num
            yield row
    except csv.Error as error:
        raise InputError(
            f"line {last_good + 1} has a quote that is not closed at the end of its cell. "
            'Close it, and write a quote inside a quoted cell as ""'
        ) from error


def _find_separator(content: bytes) -> str:
    """The one that splits most of the first rows into the same number of cells."""

    def agreement(separator: str) -> int:
        widths: Counter[int] = Counter()
        with suppress(InputError):  # quotes make no sense under the wrong separator
            widths.update(map(len, islice(_rows(content, separator), HEAD_ROWS)))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    best = max(_SEPARATORS, key=agreement)
    return best if agreement(best) else ","
