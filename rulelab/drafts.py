"""Files that are being written, which must not outlast the process, however it is told to end."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_drafts: set[Path] = set()


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".rulelab-{os.urandom(16).hex()}")
    try:
        with _drafting(draft):
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
    except OSError as error:
        if error.errno and error.filename in (None, str(draft)):  # name the file that was meant
            error.filename = str(path)
        raise


@contextmanager
def _drafting(path: Path) -> Iterator[None]:
    """Remove `path` after the block, or before a signal ends the process within it.

    Signals are heard no longer than that, since a handler must wait for a compiled kernel to
    return. One that the program handles or ignores, as under nohup, is left alone.
    """
    is_main = threading.current_thread() is threading.main_thread()  # which alone gets signals
    heard = [each for each in _ENDINGS if is_main and signal.getsignal(each) is signal.SIG_DFL]
    _drafts.add(path)
    for number in heard:
        signal.signal(number, _end)
    try:
        yield
    finally:
        with suppress(OSError):
            path.unlink()
        _drafts.discard(path)
        for number in heard:
            signal.signal(number, signal.SIG_DFL)


def remove_drafts() -> None:
    """Before the process ends without unwinding."""
    # openpyxl drafts each sheet in the temporary folder, and tidies up only at an orderly exit.
    sheets = getattr(sys.modules.get("openpyxl.worksheet._writer"), "ALL_TEMP_FILES", ())
    for draft in [*_drafts, *sheets]:
        with suppress(OSError):
            Path(draft).unlink()


def _end(number: int, _: object) -> None:
    remove_drafts()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # the first process of a container survives its own signal
