"""CSV and its relatives."""

import codecs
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
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.csv import ConvertOptions, ParseOptions, read_csv
from pyarrow.csv import ReadOptions as ReadCsv

from rulelab.data import parts
from rulelab.data.files import orange
from rulelab.data.files.content import check_cells, check_size, in_lines, joined, line_ends
from rulelab.data.files.grid import Cells, Row, Split
from rulelab.data.files.layout import HEAD_ROWS, Check, Head, columns_of, head_of, table_under
from rulelab.data.parts import Parts, Scratch, Spool
from rulelab.data.values.labels import tidy
from rulelab.data.values.options import Notes, ReadOptions
from rulelab.data.values.texts import matches
from rulelab.errors import InputError

_SEPARATORS = "\t;,|"  # the first wins a tie
_SEPARATOR_LINE = re.compile(rb'"?sep=(.)"?[\r\n]', re.IGNORECASE)  # Excel's own hint
_QUOTED_LINE = re.compile(rb'^"((?:[^"\n]++|"")*+)"(?=\r?$)', re.MULTILINE)
_LAST_COMMAS = re.compile(rb"(?<!,),++(?=\r|$)", re.MULTILINE)
_COMMENTS = re.compile(rb"\A(?:[#|].*\n)++(?=\s*\S)")
_BLANK_LINES = (b"\n\n", b"\n\r", b"\r\r")
_WITHIN_QUOTES = re.compile(rb'(?:[^"]++|"")*+')
_FIVE_LINES = re.compile(rb"(?:[^\r\n]*+(?>\r\n?|\n)){5}(?=.)", re.DOTALL)
_GAPS = (b" ", b"\n", b"\r")
_SAMPLE_BYTES = 1_000_000
_PIECE = 1 << 18
_MOST_PART_BYTES = 4 << 20

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole document


def read_delimited(text: Parts[bytes], options: ReadOptions, notes: Notes) -> Cells:
    """Text cells from UTF-8: in parts if the text has a scratch, and else whole."""
    if any(b"\0" in block for block in text):
        raise InputError("is not a table of text. Save it as CSV in UTF-8, or name its --encoding")
    if text.scratch:
        line = len(start := _start(text)) // (line_ends(start) + 1) + 1
        text = text.then(partial(in_lines, size=min(parts.PART_ROWS * line, _MOST_PART_BYTES)))
    text, separator, quote = _dialect(text, options, notes)
    blocks = _by_rows(text, separator) if quote else text
    rows = chain.from_iterable(_rows_by_block(blocks, separator, quote))
    top = list(islice(rows, 3))
    if options.header_row in (None, 1) and orange.is_header(top, notes):
        head = head_of(chain([[], [], top[0]], rows), 3, notes)
        splits = _splits(Parts.of(joined(text)), separator, quote, head, notes, check_cells)
        cells = table_under(head, splits, notes).whole()
        return Cells.of(orange.declared(cells, top, options, notes))
    check = (lambda _, width: check_cells(1, width)) if text.scratch else check_cells
    head = head_of(chain(top, rows), options.header_row, notes, check)
    splits = _splits(blocks, separator, quote, head, notes, check)
    table = table_under(head, splits, notes, text.scratch)
    # Unlike `_rows`, a database keeps the space in `a, b`.
    lines = io.TextIOWrapper(io.BytesIO(_start(text)), "utf-8", newline="")
    first = next(csv.reader(lines, delimiter=separator))
    notes.headers |= {tidy(name): name for name in first if name.startswith(" ")}
    return table


def _dialect(
    text: Parts[bytes], options: ReadOptions, notes: Notes
) -> tuple[Parts[bytes], str, str]:
    """The lines without what a spreadsheet has added to them, their separator and their quote."""
    if _has_stray_commas(start := _start(text)):
        notes.append("the commas at the ends of lines are dropped")
        start = _start(text := text.map(partial(_LAST_COMMAS.sub, b"")))
    if _has_quoted_lines(start):
        notes.append("the quotes round whole lines are dropped")
        start = _start(text := text.map(_unquoted_lines))
    hint = _SEPARATOR_LINE.match(start)
    notes.separator = options.separator or (hint[1].decode() if hint else _find_separator(start))
    if notes.separator == " ":
        text = text.map(_without_tabs)
    if notes.separator == "\t" and _has_bare_quotes(text):
        notes.warn("its quotes do not enclose cells, so they are read as text")
        return text, notes.separator, ""
    return text, notes.separator, '"'


def _without_tabs(content: bytes) -> bytes:
    has_tabs = b"\t" in content
    return re.sub(rb'("[^"\n]*")|\t', lambda at: at[1] or b" ", content) if has_tabs else content


def _by_rows(text: Parts[bytes], separator: str) -> Parts[bytes]:
    step = partial(_in_rows, separator=separator, scratch=text.scratch)
    return text if text.is_single else text.then(step)


def _in_rows(
    text: Iterable[bytes], separator: str, scratch: Scratch | None = None
) -> Iterator[bytes]:
    """From pieces that end with a line to those that end with a row, and so not within quotes."""
    other, between = f"[^{re.escape(separator)}\r\n]*+", re.escape(separator)
    cell = f' *+(?:"(?:[^"]++|"")*+"|(?!")){other}'
    rows = re.compile(f"(?:(?:{cell}{between})*+{cell}[\r\n])*+")
    held = Spool[bytes]((), scratch)  # on disk, as the quote may never be closed
    for block in text:
        if held and _WITHIN_QUOTES.fullmatch(block):
            held.append(block)
            continue
        if held:
            check_size(sum(map(len, held)))
            block, held = b"".join([*held, block]), Spool((), scratch)
        if b'"' in block and not (separator in _SEPARATORS and _is_well_quoted(block, separator)):
            if rest := rows.sub("", block.decode(), 1).encode():
                held.append(rest)
            block = block[: len(block) - len(rest)]
        if block:
            yield block
    yield from islice(held, 1)  # a last row without a line end, or enough to show an open quote


def _rows_by_block(blocks: Parts[bytes], separator: str, quote: str) -> Iterator[Iterator[Row]]:
    return (_rows(block, separator, quote, islice(blocks, at)) for at, block in enumerate(blocks))


def _splits(
    blocks: Parts[bytes], separator: str, quote: str, head: Head, notes: Notes, check: Check
) -> Iterator[Split]:
    """The rows under the header, of each block that has any."""
    skip, done, width = head.start, 0, len(head.names)
    for at, block in enumerate(blocks):
        rows = _rows(block, separator, quote, islice(blocks, at))
        above = list(islice(rows, skip))
        split = _split_fast(block, separator, quote, above, width, notes)
        found = [split or columns_of(rows, width, head.start + 1 + done, check)]
        del split
        skip, done = skip - len(above), done + (length := len(found[0][1]))
        check(done, width)
        if length:
            yield found.pop()  # and keep no hold on it


def _split_fast(
    block: bytes, separator: str, quote: str, above: list[Row], width: int, notes: Notes
) -> Split | None:
    """Arrow skips lines and not rows, and cannot tell a blank line from a row of empty cells."""
    if re.search("[\r\n]", "".join(chain.from_iterable(above))):
        return None
    split = _split_above_footer(block, separator, quote, len(above), width)
    if split and notes.known is not None and pc.index(split[0][0], "").as_py() >= 0:
        return None if _has_blank_lines(block) else split
    return split


def _has_blank_lines(content: bytes) -> bool:
    blanks = _BLANK_LINES if b"\r" in content else _BLANK_LINES[:1]
    return content.startswith((b"\n", b"\r")) or any(blank in content for blank in blanks)


def cells_a_line(content: bytes) -> float:
    """From the start of a file in any encoding."""
    start, widths = _start([content]).replace(b"\0", b"").decode("latin-1").encode(), Counter([0])
    with suppress(InputError):  # the start may end within quotes
        widths.update(map(len, filter(None, _rows(start, _find_separator(start)))))
    share = widths.total() / max(line_ends(start), 1)  # of the lines that end a row
    return widths.most_common(1)[0][0] * (1 if share > 0.98 else share)


def _start(text: Iterable[bytes]) -> bytes:
    """Some whole lines, however long they are."""
    content = b""
    for block in text:
        if lines := _FIVE_LINES.match(content := content + block, _SAMPLE_BYTES // 10):
            return content[: lines.end()]
    return content


def _rows(
    content: bytes, separator: str, quote: str = '"', above: Iterable[bytes] = ()
) -> Iterator[Row]:
    """What stands `above` is read only to number a line that is at fault."""
    pieces: Iterable[bytes] = [content]
    if quote and separator != " ":  # by the piece, since often just the first rows are wanted
        pieces = map(
            partial(_unpadded, separator=separator), _in_rows(in_lines(pieces, _PIECE), separator)
        )
    lines = chain.from_iterable(
        io.TextIOWrapper(io.BytesIO(p), "utf-8", newline="") for p in pieces
    )
    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE
    reader = csv.reader(
        _not_too_wide(lines, separator),
        delimiter=separator,
        quoting=quoting,
        skipinitialspace=True,
        strict=True,
    )
    last_good = 0
    try:
        for row in reader:
            last_good = reader.line_num
            yield row
    except csv.Error as error:
        last_good += sum(len(block.splitlines()) for block in above)
        raise InputError(
            f"line {last_good + 1} has a quote that is not closed at the end of its cell. "
            'Close it, and write a quote inside a quoted cell as ""'
        ) from error


def _unpadded(content: bytes, separator: str) -> bytes:
    """Without the space in `"a" ,b`."""
    ends = re.escape(separator).encode() + rb"\r\n"
    if b'"' not in content or not re.search(rb'" +(?![^%b])' % ends, content):
        return content
    padded = rb'((?<![^%b]) *"(?:[^"]++|"")*+")(?: +(?![^%b]))?' % (ends, ends)
    return re.sub(padded, rb"\1", content)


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
    if end == len(content):
        return table, np.zeros(len(table), bool)
    with suppress(InputError):  # the slow way numbers the line that is at fault
        footer, is_short = columns_of(_rows(content[end:], sep, quote), width, 0, lambda *_: None)
        return pa.concat_tables([table, footer]), np.pad(is_short, (len(table), 0))
    return None


def split_at_once(content: bytes, sep: str, quote: str, skip: int, width: int) -> pa.Table | None:
    """Arrow's parser is several times faster, and agrees with `_rows` on a regular file."""
    is_single = sep == " " and content[:1] != b" " and not any(x + b" " in content for x in _GAPS)
    if not (sep in _SEPARATORS or is_single) or (quote and not _is_well_quoted(content, sep)):
        return None
    if content.startswith(codecs.BOM_UTF8):  # which Arrow would drop
        return None
    texts = {str(at): pa.large_string() for at in range(width)}
    block = min(max(1 << 21, width << 12, 8 * len(_start([content]))), 1 << 24)  # small is quick
    read = ReadCsv(column_names=list(texts), skip_rows=skip, block_size=block, use_threads=False)
    parse = ParseOptions(delimiter=sep, quote_char=quote or False, ignore_empty_lines=False)
    parse.newlines_in_values = b'"' in content
    with suppress(pa.ArrowInvalid):  # rows differ in length
        return read_csv(
            pa.BufferReader(content),
            read,
            parse,
            ConvertOptions(check_utf8=False, column_types=texts),
        )
    return None


def _is_well_quoted(content: bytes, separator: str, inside: str = '[^"]', pad: str = "") -> bool:
    """Whether each quote that opens a cell also ends it. Arrow would pass over one left open."""
    if b'"' not in content or (inside == '[^"]' and _is_strictly_quoted(content, separator)):
        return True
    ends = f"{separator}\r\n"
    cell = f'(?:{pad}"(?:{inside}|"")*"{pad}| *(?:[^ "{ends}][^{ends}]*)?)'
    return matches(pa.array([content], pa.large_binary()), f"(?:{cell}[{ends}])*{cell}")[0]


def _is_strictly_quoted(content: bytes, separator: str) -> bool:
    """The usual case, which is found faster: quotes open and close in turn, each at the edge of a
    cell or beside another."""
    data, is_edge, seen = np.frombuffer(content, np.uint8), np.zeros(256, bool), 0
    is_edge[[*f'{separator}\r\n"'.encode()]] = True
    for start in range(0, len(data), _PIECE):
        quotes = np.flatnonzero(data[start : start + _PIECE] == ord('"')) + start
        outside = np.concatenate([quotes[seen % 2 :: 2] - 1, quotes[1 - seen % 2 :: 2] + 1])
        if not is_edge.take(data.take(outside, mode="clip")).all():
            return False
        seen += len(quotes)
    return not seen % 2


def _has_bare_quotes(text: Parts[bytes]) -> bool:
    """Many programs write tabs with no quoting. A quoted header shows one that does quote."""
    blocks = _by_rows(text, "\t")
    if text.first.startswith(b'"') or all(_is_well_quoted(b, "\t", '[^"\n]', " *") for b in blocks):
        return False
    tabs = {line.count(b"\t") for block in text for line in block.splitlines() if line}
    return len(tabs) == 1 or not all(_is_well_quoted(block, "\t", pad=" *") for block in blocks)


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


def _find_separator(start: bytes) -> str:
    start = _COMMENTS.sub(b"", start, 1)
    rows = {separator: _agreement(start, separator) for separator in _SEPARATORS}
    return max(rows, key=rows.__getitem__) if any(rows.values()) else ","


def _agreement(start: bytes, separator: str) -> int:
    """How many of the first rows the separator splits into the same number of cells."""
    widths: Counter[int] = Counter()
    with suppress(InputError):  # quotes make no sense under the wrong separator
        if separator.encode() in start:
            widths.update(map(len, islice(filter(None, _rows(start, separator)), HEAD_ROWS)))
    return max((rows for width, rows in widths.items() if width > 1), default=0)
