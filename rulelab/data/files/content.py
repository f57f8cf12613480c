"""From a path to bytes, and from bytes to text."""

import bz2
import gzip
import logging
import lzma
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from rulelab.data.values.options import Notes
from rulelab.errors import InputError, listing
from rulelab.limits import FILE_MB, TABLE_CELLS

Gauge = Callable[[bytes], float]  # from the start of a text, how many cells a line holds
_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_PACKED = (*_UNPACKERS, ".zip")
_SHRINK = "Take a sample of its rows"
_COLUMN_COST = 2_500  # in cells: a column takes this long to understand, however short it is
_BLOCK = 1 << 22

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # `decode` reports failures


def check_size(size: int) -> None:
    FILE_MB.check(size / 1e6, "the file", _SHRINK)


def check_cells(rows: float, columns: float) -> None:
    TABLE_CELLS.check(rows * columns, "the table", _SHRINK)
    what = f"a table of {columns:,.0f} columns, each counted as {_COLUMN_COST:,} rows or more,"
    if columns > _COLUMN_COST:
        TABLE_CELLS.check(_COLUMN_COST * columns, what, "Use fewer columns")


def unpacked_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _PACKED else path


def unpack(path: Path, gauge: Gauge, binary: Collection[str]) -> tuple[bytes, str]:
    """The file's content and the suffix that tells its format, such as `.csv` for `a.csv.gz`."""
    try:
        with _opened(path) as (stream, name, size):
            check_size(size)
            suffix = name.suffix.lower()
            blocks = _blocks(stream, size, None if suffix in binary else gauge)
            if not path.is_file():
                return b"".join(blocks), suffix
            if name != path or size > TABLE_CELLS.value:  # measured first: refusing takes no memory
                deque(blocks, maxlen=0)
                stream.seek(0)
            return stream.read(), suffix
    except FileNotFoundError:
        raise InputError("no such file") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', '') or error}") from error


@contextmanager
def _opened(path: Path) -> Iterator[tuple[IO[bytes], Path, int]]:
    """The unpacked content, its name, and its size or less."""
    if path.suffix.lower() != ".zip":
        with _UNPACKERS.get(path.suffix.lower(), open)(path, "rb") as stream:
            yield stream, unpacked_name(path), path.stat().st_size
        return
    with zipfile.ZipFile(path) as archive:
        names = [n for n in archive.namelist() if not (n.startswith("__MACOSX/") or n[-1:] == "/")]
        if len(names) != 1:
            raise InputError(f"holds {len(names)} files ({listing(names)}). Unpack the one to read")
        try:
            stream = archive.open(names[0])
        except RuntimeError as error:  # a password, or a packing method that Python lacks
            raise InputError("is locked or packed in an unknown way. Unpack it first") from error
        yield stream, Path(names[0]), archive.getinfo(names[0]).file_size


def _blocks(stream: IO[bytes], size: int, gauge: Gauge | None) -> Iterator[bytes]:
    """A block at a time within the limits, since a pipe does not tell its size."""
    taken, lines, width = 0, 0, 0.0
    while block := stream.read(_BLOCK):
        lines += line_ends(block)
        if gauge and not taken and len(block) == _BLOCK:
            width = gauge(block)
            check_cells(lines * size / _BLOCK / 2, width)  # later lines may be twice as long
        check_size(taken := taken + len(block))
        check_cells(lines - block.endswith((b"\n", b"\r")), width)  # all begun, less the header
        yield block


def line_ends(content: bytes) -> int:
    return content.count(b"\n") or content.count(b"\r")


def decode(content: bytes, encoding: str | None, notes: Notes) -> bytes:
    """The text in UTF-8. Without a named encoding the library settles it, which is reported."""
    if not encoding and content.isascii():  # the library takes long to import
        return content
    from bs4.dammit import EncodingDetector, UnicodeDammit

    if encoding:
        content, marked = EncodingDetector.strip_byte_order_mark(content)
        try:
            return content.decode(encoding := marked or encoding).encode()
        except UnicodeDecodeError as error:
            line = content[: error.start].decode(encoding).count("\n") + 1
            raise InputError(f"line {line} is not {encoding}. Check it and --encoding") from error
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    if decoded.contains_replacement_characters:
        raise InputError("is not text. Save it as CSV in UTF-8, or name its --encoding")
    if not str(used := decoded.original_encoding).startswith("utf"):
        notes.warn(f"not UTF-8, so read as {used}. If letters look wrong, pass --encoding")
    return (decoded.unicode_markup or "").encode()
