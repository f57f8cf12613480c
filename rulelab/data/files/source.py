"""From a path to bytes, and from bytes to text."""

import bz2
import codecs
import gzip
import logging
import lzma
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from bs4.dammit import UnicodeDammit

from rulelab.data.files.options import Notes
from rulelab.errors import InputError, listing
from rulelab.limits import FILE_MB, TABLE_CELLS

_UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_PACKED = (*_UNPACKERS, ".zip")
_USUAL_ENCODINGS = ["utf-8", "cp1252"]
_SHRINK = "Take a sample of its rows"

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # `decode` reports failures


def check_size(size: int) -> None:
    FILE_MB.check(size / 1e6, "the file", _SHRINK)


def check_cells(rows: int, columns: int) -> None:
    TABLE_CELLS.check(rows * columns, "the table", _SHRINK)


def unpacked_name(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in _PACKED else path


def unpack(path: Path) -> tuple[bytes, str]:
    """The file's content and the suffix that tells its format, such as `.csv` for `a.csv.gz`."""
    packing = path.suffix.lower()
    try:
        if packing == ".zip":
            return _only_member(path)
        with _UNPACKERS.get(packing, open)(path, "rb") as stream:
            return _read_within_limit(stream), unpacked_name(path).suffix.lower()
    except FileNotFoundError:
        raise InputError("no such file") from None
    except (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', '') or error}") from error


def _only_member(path: Path) -> tuple[bytes, str]:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
        names = [name for name in names if not name.endswith("/")]
        if len(names) != 1:
            raise InputError(f"holds {len(names)} files ({listing(names)}). Unpack the one to read")
        try:
            with archive.open(names[0]) as stream:
                return _read_within_limit(stream), Path(names[0]).suffix.lower()
        except RuntimeError as error:  # a password, or a packing method that Python lacks
            raise InputError("is locked or packed in an unknown way. Unpack it first") from error


def _read_within_limit(stream: IO[bytes]) -> bytes:
    blocks, size = [], 0
    while block := stream.read(1 << 22):
        check_size(size := size + len(block))
        blocks.append(block)
    return b"".join(blocks)


def decode(content: bytes, encoding: str | None, notes: Notes) -> str:
    """The text in the encoding of its byte order mark, else `encoding` or the usual ones."""
    wanted = [encoding] if encoding else _USUAL_ENCODINGS
    decoded = UnicodeDammit(content, user_encodings=wanted)
    used = codecs.lookup(decoded.original_encoding or "utf-8").name
    text = decoded.unicode_markup or ""
    is_guess = used not in wanted and decoded.original_encoding != decoded.detector.sniffed_encoding
    if text and (is_guess or decoded.contains_replacement_characters or "\0" in text):
        raise InputError(
            f"is not text in {' or '.join(wanted)}. "
            "Save it as CSV in UTF-8, or name its encoding with --encoding"
        )
    if used == "cp1252" and not encoding:
        notes.warn("not UTF-8, so read as Windows-1252. If letters look wrong, pass --encoding")
    return text
