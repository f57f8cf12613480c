"""From a path to bytes, and from bytes to text."""

import bz2
import codecs
import gzip
import io
import logging
import lzma
import os
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from rulelab.data.parts import Parts, Scratch, regrouped
from rulelab.data.values.options import Notes
from rulelab.errors import InputError, listing
from rulelab.limits import FILE_MB, TABLE_CELLS

Gauge = Callable[[bytes], float]  # from the start of a text, how many cells a line holds
_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_PACKED = (*_UNPACKERS, ".zip")
_SHRINK = "Take a sample of its rows"
_COLUMN_COST = 2_500  # in cells: a column takes this long to understand, however short it is
_BLOCK = 1 << 22
_STREAMED_BLOCK = 1 << 20
_UNMARKED = {"utf-16": "utf-16-le", "utf-32": "utf-32-le"}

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


def unpack(
    path: Path,
    gauge: Gauge,
    binary: Collection[str],
    whole: Collection[str],
    scratch: Scratch | None,
) -> tuple[bytes | IO[bytes], str]:
    """The file's content and the suffix that tells its format, such as `.csv` for `a.csv.gz`.

    With a `scratch`, the content is left on disk, unless its format is one to read `whole`.
    """
    with _readable(), _opened(path) as (stream, name, size):
        suffix = name.suffix.lower()
        is_streamed = suffix not in whole
        if scratch and is_streamed and name == path and path.is_file():
            return scratch.enter_context(_Unchanging(path)), suffix
        check_size(size)
        if scratch and is_streamed:  # a pipe can be read only once
            return scratch.copy(_blocks(stream, size, None)), suffix
        blocks = _blocks(stream, size, None if suffix in binary else gauge)
        if not path.is_file():
            return b"".join(blocks), suffix
        if name != path or size > TABLE_CELLS.value:  # measured first: refusing takes no memory
            deque(blocks, maxlen=0)
            stream.seek(0)
        return stream.read(), suffix


class _Unchanging(io.BufferedReader):
    """A file that is read in several passes, all of which must see the same."""

    def __init__(self, path: Path) -> None:
        super().__init__(io.FileIO(path))
        self._at_first = self._state()

    def read(self, size: int | None = -1, /) -> bytes:
        content = super().read(size)
        if self._state() != self._at_first:
            raise InputError("changed while it was read. Try again once it is written")
        return content

    def _state(self) -> tuple[int, int]:
        found = os.fstat(self.fileno())
        return found.st_size, found.st_mtime_ns


def blocks_of(file: IO[bytes], scratch: Scratch | None) -> Parts[bytes]:
    size = file.seek(0, 2)

    def blocks() -> Iterator[bytes]:
        for start in range(0, size, _STREAMED_BLOCK):
            with _readable():
                file.seek(start)
                block = file.read(min(_STREAMED_BLOCK, size - start))
            yield block

    return Parts(blocks, scratch)


def joined(blocks: Parts[bytes]) -> bytes:
    """For a format that turns out not to stream."""
    check_size(sum(map(len, blocks)))
    return b"".join(blocks)


def in_lines(blocks: Iterable[bytes], size: int) -> Iterator[bytes]:
    """The same text in pieces of about this size, which end where a line does."""
    rest = bytearray()
    for block in regrouped(blocks, size, b"".join):
        end = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
        if end and len(block) == size:
            yield b"".join([rest, memoryview(block)[:end]])
            rest = bytearray(block[end:])
        else:
            rest += block
            check_size(len(rest) - size)
    if rest:
        yield bytes(rest)


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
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


def decode(blocks: Parts[bytes], encoding: str | None, notes: Notes) -> Parts[bytes]:
    """The text in UTF-8. Without a named encoding, it is the first of the library's guesses that
    fits the whole file, which is reported."""
    if not encoding and all(map(bytes.isascii, blocks)):  # the library takes long to import
        return blocks
    from bs4.dammit import EncodingDetector

    start, marked = EncodingDetector.strip_byte_order_mark(blocks.first)
    blocks = blocks.then(lambda own: chain([start], islice(own, 1, None))) if marked else blocks
    if encoding:
        return _recoded(blocks, marked or encoding)
    sample = next((piece for piece in in_lines(blocks, _BLOCK) if not piece.isascii()), b"")
    usual = ["utf-8", "windows-1252"]
    for guess in EncodingDetector(sample, [marked] if marked else [], False, [], usual).encodings:
        with suppress(InputError, LookupError):
            text = _recoded(blocks, guess)
            break
    else:
        raise InputError("is not text. Save it as CSV in UTF-8, or name its --encoding")
    if not (used := guess.lower()).startswith("utf"):
        notes.warn(f"not UTF-8, so read as {used}. If letters look wrong, pass --encoding")
    return text


def _recoded(blocks: Parts[bytes], encoding: str) -> Parts[bytes]:
    """Refused at once, wherever the fault lies."""
    codec = _UNMARKED.get(encoding, encoding)

    def texts(own: Iterable[bytes]) -> Iterator[bytes]:
        decoder, line = codecs.getincrementaldecoder(codec)(), 1
        try:
            for block in own:
                yield (text := decoder.decode(block).encode())
                line += text.count(b"\n")
            yield decoder.decode(b"", final=True).encode()
        except UnicodeDecodeError as error:
            line += error.object[: error.start].decode(codec, "ignore").count("\n")
            raise InputError(f"line {line} is not {encoding}. Check it and --encoding") from error

    if not blocks.scratch:
        return Parts.of(b"".join(filter(None, texts(blocks))))
    deque(texts(blocks), maxlen=0)
    return blocks.then(texts)
