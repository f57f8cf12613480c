"""A run's failed cells, with like failures told once."""

import re

import click

from rulelab.cli.terminal import say
from rulelab.errors import listing
from rulelab.experiments.folder import ResultFolder
from rulelab.experiments.results.manifest import Failure
from rulelab.sequences import distinct, grouped

_MOST_SHOWN = 20
_MOST_LINES = 4  # of one cause: some libraries append a stack or an essay
# What differs from one fold or data set to the next: numbers, quoted values and lists of them.
# The number of a line, a signal or an exit status tells faults apart, and stays.
_DETAIL = re.compile(
    r"(?P<kept>\b(?:line|signal|status) \d+|'\w+' object has no attribute '\w+')"
    r"""|\[[^][]*\]|(?<!\w)'[^']*'|"[^"]*"|0x[0-9a-f]+|-?\d+(?:[.,]\d+)*(?:e[-+]?\d+)?"""
)


def show_failures(results: ResultFolder) -> None:
    failures = results.manifest.failures
    alike = grouped((_DETAIL.sub(lambda at: at["kept"] or "#", f.cause), f) for f in failures)
    for group in list(alike.values())[:_MOST_SHOWN]:
        say(_told(group))
    hidden = len(alike) - _MOST_SHOWN
    more = f", with {hidden:,} more kind(s) of fault" if hidden > 0 else ""
    click.echo(
        f"{len(failures):,} cell(s) failed; {results.path / 'run.json'} lists them{more}. "
        "The same command retries them.",
        err=True,
    )


def _told(group: list[Failure]) -> str:
    labels = distinct(failure.algorithm for failure in group)
    variants = grouped((label.partition("[")[0], label) for label in labels)
    who = listing(f"{k} ({len(v)} settings)" if v[1:] else v[0] for k, v in variants.items())
    folds = {(failure.dataset, failure.repeat, failure.fold) for failure in group}
    where = listing(dict.fromkeys(failure.dataset for failure in group))
    example = ", for example" if len({failure.cause for failure in group}) > 1 else ""
    lines = [line.strip() for line in group[0].cause.splitlines() if line.strip()]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 : -1] = ["..."]  # the last has the file and line
    return f"Failed: {who} on {len(folds)} fold(s) of {where}{example}: {' '.join(lines)}"
