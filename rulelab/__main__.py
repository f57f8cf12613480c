"""The `rulelab` program: the command line, in a process of its own."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress

# Imports and compiling make objects by the million and little garbage: at Python's pace,
# looking for it takes a third of a short command.
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def program() -> None:
    usual = gc.get_threshold()
    if hasattr(os, "register_at_fork"):  # workers live long, and their garbage may be large
        os.register_at_fork(after_in_child=lambda: gc.set_threshold(*usual))
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    status: list[int] = []
    atexit.register(_end, status)  # before any library does, so it is the last to run
    try:
        from rulelab.cli import main
        from rulelab.cli.memory import report_aborts
    except KeyboardInterrupt:
        sys.exit(130)
    report_aborts()
    # Without a buffer, as under PYTHONUNBUFFERED, Python drops the rest of a short write.
    if isinstance(raw := getattr(sys.stdout, "buffer", None), io.RawIOBase):
        sys.stdout = io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", line_buffering=True)
    try:
        main()
    except SystemExit as ending:
        status += [ending.code] if isinstance(ending.code, int) else []
        raise
    finally:
        _flush_stdout()


# CPython keeps frames in blocks of 16 kB, and gives a block back to the system whenever the calls
# in it return: some 30,000 times in one command's imports. A frame of just over 512 kB gets a block
# of twice that, whose other half then holds all the calls below it.
program.__code__ = program.__code__.replace(co_stacksize=1 << 16)


def _end(status: list[int]) -> None:
    """Without freeing every object first, unless a plug-in may have left a file to be closed."""
    gc.freeze()
    if status == [0] and "rulelab.experiments" not in sys.modules:
        os._exit(0)


def _flush_stdout() -> None:
    """What a command failed to print, and said so, Python would try again with a traceback."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        with suppress(OSError):
            sys.stdout.close()


if __name__ == "__main__":
    program()
