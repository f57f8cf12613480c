"""The command line: parse, call, print. Commands import what they need when they run."""

import io
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

import click

from rulelab import __version__
from rulelab.cli.interrupts import ending_on_ctrl_c
from rulelab.cli.memory import OUT_OF_MEMORY, is_out_of_memory
from rulelab.cli.terminal import say
from rulelab.errors import InputError, RulelabWarning
from rulelab.text.controls import harmless

# Each is the function of that name in the module of that name.
_COMMANDS = (
    "fit",
    "predict",
    "evaluate",
    "export",
    "discover",
    "run",
    "compare",
    "report",
    "reproduce",
    "init",
    "datasets",
    "algorithms",
)


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        return getattr(import_module(f"rulelab.cli.{cmd_name}"), cmd_name)

    def make_context(self, *args: Any, **settings: Any) -> click.Context:
        with _in_one_line():  # --help and --version print here
            return super().make_context(*args, **settings)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # tables hold arrows, whatever the locale
        with _in_one_line(), ending_on_ctrl_c(), warnings.catch_warnings():
            warnings.simplefilter("default", RulelabWarning)
            once = cache(say)  # Python forgets what it has shown whenever a filter changes
            warnings.showwarning = lambda message, *_, **__: once(f"Warning: {message}")
            return super().invoke(ctx)


@contextmanager
def _in_one_line() -> Iterator[None]:
    """What is no fault of rulelab's needs no traceback."""
    try:
        yield
    except (click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError):
        raise  # click's to handle. It ends quietly when a pager or `head` stops reading
    except Exception as error:
        if is_out_of_memory(error):
            raise _BadInput(OUT_OF_MEMORY) from None
        if isinstance(error, InputError):
            raise _BadInput(harmless(str(error))) from error
        if isinstance(error, OSError):
            where = f"{error.filename}: " if error.filename else ""
            raise _BadInput(harmless(f"{where}{error.strerror or error}")) from error
        raise


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="rulelab")
def main() -> None:
    """Learn readable rules from a table, and measure rule learners against each other."""
