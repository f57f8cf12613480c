"""Printing whatever may hold users' text, and showing long work going on."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from rulelab.progress import position
from rulelab.text.controls import harmless

_QUIET_SECONDS, _REDRAW_SECONDS = 2, 0.25
_PROGRESS_LINES = 10
_ERASE_LINE = "\r\x1b[K"
_STARTED = time.monotonic()


def say(message: str) -> None:
    """A line for a person, on stderr."""
    click.echo(_ERASE_LINE * sys.stderr.isatty() + harmless(message), err=True)


def emit(result: str) -> None:
    """Text on stdout: harmless on a terminal, and exact for a program or a file."""
    # `color`, or click takes what looks like a colour code out of the data.
    click.echo(harmless(result) if sys.stdout.isatty() else result, nl=False, color=True)


@contextmanager
def working(doing: str, is_shown: bool = True) -> Iterator[None]:
    """On a terminal, once the command has taken two seconds: what it does, how far, how long."""
    done = threading.Event()

    def draw() -> None:
        while not done.wait(_REDRAW_SECONDS):
            if (seconds := time.monotonic() - _STARTED) >= _QUIET_SECONDS:
                line = ": ".join(filter(None, [doing, position()]))
                # Back at the line's start, so that any other message overwrites it.
                click.echo(f"{_ERASE_LINE}{line} ({seconds:.0f} s)\r", nl=False, err=True)
        click.echo(_ERASE_LINE, nl=False, err=True)

    if not (is_shown and sys.stderr.isatty()):
        yield
        return
    drawer = threading.Thread(target=draw, daemon=True)
    drawer.start()
    try:
        yield
    finally:
        done.set()
        drawer.join()


@contextmanager
def showing_progress(work: str = "run") -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and a few plain lines anywhere else."""
    from rich import progress as rich
    from rich.console import Console

    # Drawn only when told to, as a busy thread would be unsafe to fork workers beside.
    bar = rich.Progress(
        rich.BarColumn(),
        rich.MofNCompleteColumn(),
        rich.TimeElapsedColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("")

    def show(done: int, total: int) -> None:
        if not done:
            click.echo(f"Cells to {work}: {total:,}" if total else "Every cell is stored", err=True)
        if not sys.stderr.isatty():
            if done and done * _PROGRESS_LINES % total < _PROGRESS_LINES:
                click.echo(f"{done:,}/{total:,}", err=True)
        elif done < total:
            bar.start()
            bar.update(task, completed=done, total=total, refresh=not done % (1 + total // 2000))
        else:
            bar.stop()

    try:
        yield show
    finally:
        if bar.live.is_started:
            bar.stop()
