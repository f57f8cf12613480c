"""The `rulelab` program: the command line, in a process of its own."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress

# Imports and compiling make objects by the million and little garbage: at Python's pace,
# looking for it takes a third of a short command.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def program() -> None:
    usual = gc.get_threshold()
    if hasattr(os, "register_at_fork"):  # workers live long, and their garbage may be large
        os.register_at_fork(after_in_child=lambda: gc.set_threshold(*usual))
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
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
    finally:
        _flush_stdout()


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
