"""CSV and its relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.csv import ConvertOptions, ParseOptions, read_csv
from pyarrow.csv import ReadOptions as ReadCsv

from rulelab.data.files import orange
from rulelab.data.files.content import check_cells, line_ends
from rulelab.data.files.layout import HEAD_ROWS, Row, Split, columns_of, table_of_rows
from rulelab.data.values.labels import tidy
from rulelab.data.values.options import Notes, ReadOptions
from rulelab.data.values.texts import matches
from rulelab.errors import InputError

_SEPARATORS = "\t;,|"  # the first wins a tie
_SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?[\r\n]', re.IGNORECASE)  # Excel's own hint
_QUOTED_LINE = re.compile(rb'^"((?:[^"\n]++|"")*+)"(?=\r?$)', re.MULTILINE)
_LAST_COMMAS = re.compile(rb"(?<!,),++(?=\r|$)", re.MULTILINE)
_COMMENTS = re.compile(rb"\A(?:[#|].*\n)++(?=\s*\S)")
_BLANK_LINES = (b"\n\n", b"\n\r\n", b"\r\r")
_GAPS = (b" ", b"\n", b"\r")
_SAMPLE_BYTES = 1_000_000

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document


def read_delimited(content: bytes, options: ReadOptions, notes: Notes) -> pd.DataFrame:
    """Text cells from UTF-8."""
    if b"\0" in content:
        raise InputError("is not a table of text. Save it as CSV in UTF-8, or name its --encoding")
    if _has_stray_commas(_start(content)):
        notes.append("the commas at the ends of lines are dropped")
        content = _LAST_COMMAS.sub(b"", content)
    if _has_quoted_lines(_start(content)):
        notes.append("the quotes round whole lines are dropped")
        content = _unquoted_lines(content)
    hint = _SEPARATOR_LINE.match(content)
    separator = options.separator or (hint[1].decode() if hint else _find_separator(content))
    if separator == " " and b"\t" in content:
        content = re.sub(rb'("[^"\n]*")|\t', lambda found: found[1] or b" ", content)
    notes.separator, quote = separator, '"'
    if separator == "\t" and _has_bare_quotes(content):
        notes.warn("its quotes do not enclose cells, so they are read as text")
        quote = ""
    # Arrow cannot tell a blank line from a row of empty cells.
    needs_care = notes.known is not None and any(blank in content for blank in _BLANK_LINES)
    bulk = None if needs_care else partial(_split_above_footer, content, separator, quote)
    rows = _rows(content, separator, quote)
    head = list(islice(rows, 3))
    if options.header_row in (None, 1) and orange.is_header(head, notes):
        cells = table_of_rows(chain([[], [], head[0]], rows), 3, notes, bulk)
        return orange.declared(cells, head, options, notes)
    cells = table_of_rows(chain(head, rows), options.header_row, notes, bulk)
    # Unlike `_rows`, a database keeps the space in `a, b`.
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline="")
    first = next(csv.reader(lines, delimiter=separator))
    notes.headers |= {tidy(name): name for name in first if name.startswith(" ")}
    return cells


def cells_a_line(content: bytes) -> float:
    """From the start of a file in any encoding."""
    start, widths = _start(content).replace(b"\0", b"").decode("latin-1").encode(), Counter([0])
    with suppress(InputError):  # the start may end within quotes
        widths.update(map(len, filter(None, _rows(start, _find_separator(start)))))
    share = widths.total() / max(line_ends(start), 1)  # of the lines that end a row
    return widths.most_common(1)[0][0] * (1 if share > 0.98 else share)


def _start(content: bytes) -> bytes:
    """Some whole lines, however long they are."""
    end = _SAMPLE_BYTES // 10
    for _ in range(5):
        end = content.find(b"\n", end) + 1 or content.find(b"\r", end) + 1 or len(content)
    return content[:end]


def _rows(content: bytes, separator: str, quote: str = '"') -> Iterator[Row]:
    ends = re.escape(separator).encode() + rb"\r\n"
    is_quoted = quote and separator != " " and b'"' in content
    if is_quoted and re.search(rb'" +(?![^%b])' % ends, content if b'" ' in content else b""):
        content = re.sub(  # as in `"a" ,b`
            rb'((?<![^%b]) *"(?:[^"]++|"")*+")(?: +(?![^%b]))?' % (ends, ends), rb"\1", content
        )
    lines = _not_too_wide(io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=""), separator)
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE
    reader = csv.reader(
        lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True
    )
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


def _not_too_wide(lines: Iterable[str], separator: str) -> Iterator[str]:
    """Refuse a line before it is split: its cells take many times its own memory."""
    for line in lines:
        if len(line) > _SAMPLE_BYTES:
            check_cells(1, line.count(separator))
        yield line


def _split_above_footer(
    content: bytes, sep: str, quote: str, skip: int, width: int
) -> Split | None:
    """Arrow takes no row of fewer cells, so those at the end are split one by one."""
    end = len(content)
    for _ in range(HEAD_ROWS):
        line = content[content.rfind(b"\n", 0, max(end - 1, 0)) + 1 : end]
        if line.count(sep.encode()) + 1 >= width or line.count(b'"') % 2:
            break
        end -= len(line)
    if not (table := split_at_once(content[:end], sep, quote, skip, width)):
        return None
    with suppress(InputError):  # the slow way numbers the line that is at fault
        footer, is_short = columns_of(_rows(content[end:], sep, quote), width, 0)
        return pa.concat_tables([table, footer]), np.pad(is_short, (len(table), 0))
    return None


def split_at_once(content: bytes, sep: str, quote: str, skip: int, width: int) -> pa.Table | None:
    """Arrow's parser is several times faster, and agrees with `_rows` on a regular file."""
    is_single = sep == " " and content[:1] != b" " and not any(x + b" " in content for x in _GAPS)
    if not (sep in _SEPARATORS or is_single) or (quote and not _is_well_quoted(content, sep)):
        return None
    texts = {str(at): pa.large_string() for at in range(width)}
    read = ReadCsv(column_names=list(texts), skip_rows=skip, block_size=1 << 24, use_threads=False)
    parse = ParseOptions(delimiter=sep, quote_char=quote or False, ignore_empty_lines=False)
    parse.newlines_in_values = b'"' in content
    with suppress(pa.ArrowInvalid):  # rows differ in length
        return read_csv(pa.BufferReader(content), read, parse, ConvertOptions(column_types=texts))
    return None


def _is_well_quoted(content: bytes, separator: str, inside: str = '[^"]', pad: str = "") -> bool:
    """Whether each quote that opens a cell also ends it. Arrow would pass over one left open."""
    if b'"' not in content:
        return True
    ends = f"{separator}\r\n"
    cell = f'(?:{pad}"(?:{inside}|"")*"{pad}| *(?:[^ "{ends}][^{ends}]*)?)'
    return matches(pa.array([content], pa.large_binary()), f"(?:{cell}[{ends}])*{cell}")[0]


def _has_bare_quotes(content: bytes) -> bool:
    """Many programs write tabs with no quoting. A quoted header shows one that does quote."""
    if content.startswith(b'"') or _is_well_quoted(content, "\t", '[^"\n]', " *"):
        return False
    is_even = len({line.count(b"\t") for line in content.splitlines() if line}) == 1
    return is_even or not _is_well_quoted(content, "\t", pad=" *")


def _has_stray_commas(start: bytes) -> bool:
    """A spreadsheet that split `0,6;30,9;a` at its commas pads each line to as many of them."""
    lines = [*filter(None, start.splitlines())][:HEAD_ROWS]
    if len({line.count(b",") for line in lines}) > 1 or not any(x[-1:] == b"," for x in lines):
        return False
    bare = _LAST_COMMAS.sub(b"", b"\n".join(lines))
    rows = sum(map(bool, bare.splitlines()))
    return rows > 1 and any(_agreement(bare, other) == rows for other in "\t;|")


def _unquoted_lines(content: bytes) -> bytes:
    return _QUOTED_LINE.sub(lambda line: line[1].replace(b'""', b'"'), content)


def _has_quoted_lines(start: bytes) -> bool:
    """A spreadsheet that took each line for one cell saves it so."""
    if not _QUOTED_LINE.search(start):
        return False
    before = max(_agreement(start, separator) for separator in _SEPARATORS)
    unquoted = _unquoted_lines(start)
    after = max(_agreement(unquoted, separator) for separator in _SEPARATORS)
    return before < after == min(HEAD_ROWS, sum(map(bool, start.splitlines())))


def _find_separator(content: bytes) -> str:
    start = _COMMENTS.sub(b"", _start(content), 1)
    rows = {separator: _agreement(start, separator) for separator in _SEPARATORS}
    return max(rows, key=rows.__getitem__) if any(rows.values()) else ","


def _agreement(start: bytes, separator: str) -> int:
    """How many of the first rows the separator splits into the same number of cells."""
    widths: Counter[int] = Counter()
    with suppress(InputError):  # quotes make no sense under the wrong separator
        if separator.encode() in start:
            widths.update(map(len, islice(filter(None, _rows(start, separator)), HEAD_ROWS)))
    return max((rows for width, rows in widths.items() if width > 1), default=0)
