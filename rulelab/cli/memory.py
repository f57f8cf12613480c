"""Running out of memory, which libraries report in many ways, or by aborting the process."""

import errno
import mmap
import os
import signal
import sys

from rulelab.drafts import remove_drafts

OUT_OF_MEMORY = "out of memory. Use fewer rows or columns, or give rulelab more memory"
_LARGEST_LIBRARY = 256 << 20  # bytes; a larger request is for data, and raises MemoryError


def is_out_of_memory(error: BaseException) -> bool:
    """An import or a thread that finds no room raises an error that does not say so."""
    while not isinstance(error, MemoryError) and error.__cause__:
        error = error.__cause__
    if isinstance(error, OSError) and error.errno:
        return error.errno == errno.ENOMEM
    return isinstance(error, MemoryError) or (not isinstance(error, ValueError) and _is_used_up())


def report_aborts() -> None:
    """Arrow and LLVM abort where an allocation fails, as it does under a limit such as ulimit's."""
    if sys.platform != "linux":
        return
    from resource import RLIM_INFINITY, RLIMIT_AS, RLIMIT_DATA, getrlimit

    if {getrlimit(limit)[0] for limit in (RLIMIT_AS, RLIMIT_DATA)} != {RLIM_INFINITY}:
        import ctypes

        # The signal module's handlers run only once the library has returned, and it never will.
        handler = ctypes.CFUNCTYPE(None, ctypes.c_int)(_on_abort)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(handler))  # it must last as long as the process
        ctypes.CDLL(None).signal(signal.SIGABRT, handler)


def _on_abort(_: int) -> None:
    remove_drafts()
    if _is_used_up():
        os.write(2, f"Error: {OUT_OF_MEMORY}\n".encode())
        os._exit(2)


def _is_used_up() -> bool:
    try:
        mmap.mmap(-1, _LARGEST_LIBRARY, access=mmap.ACCESS_COPY).close()
    except (OSError, MemoryError):
        return True
    return False
