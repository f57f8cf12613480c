"""Whether a worker may be a fork of this process.

A fork starts at once, with the libraries and kernels loaded. But it has none of the other
threads, so a runtime that depends on its own, as Java's does, hangs in it.
"""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PROCESS = Path("/proc/self")
_of_plugins: set[Path] = set()


def start_method() -> str:
    if sys.platform != "linux":  # which alone forks safely
        return "spawn"
    has_java = b"/libjvm.so" in (_PROCESS / "maps").read_bytes()  # the caller's own, perhaps
    return "spawn" if has_java or _of_plugins & _threads() else "fork"


@contextmanager
def noting_threads() -> Iterator[None]:
    """Around a plug-in's code, which may start some."""
    before = _threads()
    try:
        yield
    finally:
        if started := _threads() - before:
            _of_plugins.update(started)
            for number in signal.SIGINT, signal.SIGTERM:  # Java takes them, and ends us untidily
                with suppress(TypeError, ValueError):  # no handler of ours, or not the main thread
                    signal.signal(number, signal.getsignal(number))


def _threads() -> set[Path]:
    return set((_PROCESS / "task").iterdir()) if sys.platform == "linux" else set()
