"""Writing a file that the user named, so that nothing already there is lost.

A CSV file has no place for a digest, so the cache remembers what was written: an empty file for
each output, named by the digest of its path, its kind and its content. Commands that run at once
need no lock for that, and an output whose receipt is gone is only kept once too often.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import BinaryIO

from rulelab.drafts import replacing
from rulelab.errors import InputError, warn
from rulelab.resources import cache_folder

_MOST_RECEIPTS = 2_000
_NO_CACHE = (OSError, RuntimeError)  # the second, for want of a home folder


@contextmanager
def writing(path: str | Path, what: str) -> Iterator[BinaryIO]:
    """A file that becomes `path` once it is whole, with the permissions of the one it follows.

    That one is renamed, unless it is empty, the same, or still just `what` rulelab wrote there.
    """
    target, warning = Path(path).resolve(), ""
    if target.exists() and not target.is_file():
        raise InputError(f"cannot write {path}: it is not an ordinary file. Choose another name")
    with replacing(target) as file:
        if target.exists():  # first, so that what is private is never open to others
            with suppress(OSError, AttributeError):  # not our group, or a system without groups
                os.fchown(file.fileno(), -1, target.stat().st_gid)
            with suppress(OSError):  # a file system without permissions
                shutil.copymode(target, file.name)
        yield file
        file.flush()
        os.fsync(file.fileno())  # which may fail, or take long, so nothing has been moved yet
        receipt = _receipt(target, what, Path(file.name))
        if target.exists() and target.stat().st_size:
            earlier = _receipt(target, what, target)
            if earlier != receipt and not _redeem(earlier):
                warning = set_aside(target, what)
        _remember(receipt)
    if warning:
        warn(warning)


def digest(content: bytes | Path) -> str:
    """Git may change the line ends of a committed file; that is not an edit."""
    found = hashlib.sha256()
    with content.open("rb") if isinstance(content, Path) else BytesIO(content) as file:
        while lines := file.read(1 << 20) + file.readline():
            found.update(lines.replace(b"\r\n", b"\n") if b"\r" in lines else lines)
    return found.hexdigest()[:16]


def set_aside(path: Path, what: str) -> str:
    """Rename it, and give the warning. As data.old.csv, it still opens as what it is."""
    stem, dot, suffixes = path.name.partition(".")
    marks = ("old" if number == 1 else f"old-{number}" for number in count(1))
    names = (path.with_name(f"{stem}.{mark}{dot}{suffixes}") for mark in marks)
    aside = path.rename(next(name for name in names if not os.path.lexists(name)))
    return (
        f"{path.name} may have been edited, or was not {what} of rulelab's. It is kept as {aside}"
    )


def _receipt(target: Path, what: str, content: Path) -> str:
    return digest(os.fsencode(f"{target}\0{what}\0{digest(content)}"))


def _redeem(receipt: str) -> bool:
    """Whether the cache had it. It then has it no longer."""
    with suppress(*_NO_CACHE):
        (cache_folder() / "written" / receipt).unlink()
        return True
    return False


def _remember(receipt: str) -> None:
    with suppress(*_NO_CACHE):
        (folder := cache_folder() / "written").mkdir(parents=True, exist_ok=True)
        (folder / receipt).touch()
        if len(receipts := list(folder.iterdir())) > _MOST_RECEIPTS:
            for oldest in sorted(receipts, key=os.path.getmtime)[: _MOST_RECEIPTS // 2]:
                oldest.unlink()
