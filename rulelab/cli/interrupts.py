"""Ctrl-C ends a command at once, with status 130 and no traceback."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click

from rulelab.drafts import remove_drafts

_STATUS = 130
_GRACE_SECONDS = 1
_TIDY_TERMINAL = "\x1b[K\x1b[?25h"  # erase progress, show the cursor; click drops it off a terminal


@contextmanager
def ending_on_ctrl_c(message: str = "Interrupted.") -> Iterator[None]:
    """The command has a moment to tidy up, and is then ended from another thread.

    A KeyboardInterrupt alone is not enough: it waits for the compiler or a library to return, and
    those may swallow it or raise something else.
    """
    if threading.current_thread() is not threading.main_thread():  # which alone gets signals
        yield
        return
    pressed, ended = threading.Event(), threading.Event()
    signals, sender = socket.socketpair()

    def watch() -> None:
        if bytes([signal.SIGINT]) in iter(lambda: signals.recv(1), b""):
            pressed.set()
            if not ended.wait(_GRACE_SECONDS):
                click.echo(_TIDY_TERMINAL + message, err=True)
                remove_drafts()
                os._exit(_STATUS)

    sender.setblocking(False)
    earlier, hook = signal.set_wakeup_fd(sender.fileno()), sys.unraisablehook
    sys.unraisablehook = lambda lost: lost.exc_type is KeyboardInterrupt or hook(lost)
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    except KeyboardInterrupt:
        pressed.set()
    finally:
        ended.set()
        signal.set_wakeup_fd(earlier)
        # What was cut off halfway may complain when it is collected, as a workbook's archive does.
        sys.unraisablehook = (lambda lost: None) if pressed.is_set() else hook
        with signals, sender:
            sender.shutdown(socket.SHUT_WR)  # forked workers may hold it open
            watcher.join()
        if pressed.is_set():
            click.echo(message, err=True)
            sys.exit(_STATUS)
