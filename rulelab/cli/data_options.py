"""The DATA argument and the options for reading it, shared by the commands that take one."""

import warnings
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulelab.cli.file_options import Command, file_options, read_options
from rulelab.cli.terminal import say, working
from rulelab.errors import InputError, RulelabWarning, listing

if TYPE_CHECKING:
    from rulelab.data.dataset import Dataset
    from rulelab.data.target import Target
    from rulelab.data.task import Task


_COLUMN_FLAGS = {
    "drop": "Leave these columns out.",
    "keep": "Use these columns although they look like identifiers, or give the outcome away.",
    "nominal": "Read these columns as labels, exactly as written.",
    "sets": "Read these columns as tags, split at commas, semicolons and bars.",
    "words": "Read these columns as the words of a text.",
}
_DATA = [
    click.argument("data"),
    click.option("-t", "--target", metavar="COL", help="The class column.  [default: the last]"),
    click.option("--positive", metavar="CLASS", help="The class of interest."),
    *(
        click.option(f"--{name}", metavar="COL,...", multiple=True, help=text)
        for name, text in _COLUMN_FLAGS.items()
    ),
]
_ROLES = {
    "weight": "How much each row counts.",
    "count": "How many equal cases each row stands for.",
    "group": "Rows with one value are one case.  [default: an identifier that repeats]",
    "time": "Every split trains on the past and tests on what follows.",
}


def data_options(command: Command) -> Command:
    """Add DATA and every option that `load_data` takes. The command passes them on as keywords."""
    command = file_options(command)
    for option in reversed(_DATA):
        command = option(command)
    return command


def role_options(*roles: str, independent: tuple[str, ...] = ()) -> Callable[[Command], Command]:
    """Add the options that give a column one of these roles, and `--independent` with any other
    names that it has. `load_data` takes them too."""

    def add(command: Command) -> Command:
        text = "The rows are separate cases, whatever repeats."
        command = click.option("--independent", *independent, is_flag=True, help=text)(command)
        for role in reversed(roles):
            command = click.option(f"--{role}", metavar="COL", help=_ROLES[role])(command)
        return command

    return add


def load_data(
    data: str, target: str | None, positive: str | None, data_dirs: tuple[str, ...], **flags: Any
) -> "Task[Target]":
    """Read a file or a catalogue name, and say on stderr what was understood."""
    from pyarrow import default_memory_pool

    from rulelab.data.files import read_dataset
    from rulelab.data.files.roles import (
        COLUMN_ROLES,
        QUESTION_ROLES,
        keeping,
        known_columns,
        read_with_roles,
        with_roles,
    )

    options = read_options(flags)
    roles, numeric = COLUMN_ROLES + QUESTION_ROLES, flags.get("numeric", False)
    independent = flags["independent"]
    columns = {role: flags[role] for role in roles if flags.get(role) is not None}
    with working("Reading"), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RulelabWarning)
        try:
            if isinstance(source := source_of(data, data_dirs), Path):
                task = read_with_roles(
                    source, columns, target, positive, options, None, numeric, independent
                )
            else:
                columns = known_columns(columns, [*source.X, source.y.name])
                dataset = read_dataset(source, target, positive, keeping(columns, options), numeric)
                task = with_roles(dataset, columns, options, independent=independent)
        finally:
            for warning in caught:
                say(f"Warning: {warning.message}")
    default_memory_pool().release_unused()  # or it keeps the room of the file's text for itself
    warned = [str(warning.message) for warning in caught]
    notes = [note for note in task.notes if not any(text.endswith(note) for text in warned)]
    say("\n  ".join([*_understood(task), *notes]) + "\n")
    return task


def source_of(data: str, data_dirs: Collection[str]) -> "Path | Dataset":
    """The file that DATA is or names in a data folder, or else the catalogue's data set."""
    path = Path(data)
    if path.suffix or path.name != data or path.is_file():
        return path
    from rulelab.data.catalogue import CATALOGUE, find_dataset, locate

    return (data not in CATALOGUE and locate(data, data_dirs)) or find_dataset(data, data_dirs)


def check_output(output: Path | None, inputs: Iterable[str | Path]) -> None:
    """Refuse, before any work, an output that cannot be written or would replace an input."""
    if output is None:
        return
    if not output.parent.is_dir():
        raise InputError(f"cannot write {output}: there is no folder {output.parent}")
    if output.exists() and not output.is_file():
        raise InputError(f"cannot write {output}: it is not an ordinary file. Choose another name")
    if output.exists() and any(Path(path).exists() and output.samefile(path) for path in inputs):
        raise InputError(f"{output} is an input, and would be overwritten. Choose another name")


def _understood(task: "Task[Target]") -> list[str]:
    from rulelab.data.values.columns import kind_of
    from rulelab.data.values.options import counted

    X = task.X
    by_kind: dict[str, list[str]] = {}
    for name, column in X.items():
        missing = int(column.isna().sum())
        by_kind.setdefault(kind_of(column), []).append(
            f"{name} ({missing:,} missing)" if missing else str(name)
        )
    return [
        f"{task.name}: {counted(len(X), 'row')}, {counted(X.shape[1], 'column')} and the target",
        f"target {task.target.name}: {task.target.describe()}",
        *(f"{kind}: {listing(names)}" for kind, names in by_kind.items()),
        *(f"{role}: {column.source}" for role, column in task.roles.items()),
    ]
