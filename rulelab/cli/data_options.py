"""The DATA argument and the options for reading it, shared by the commands that take one."""

import warnings
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulelab.cli.options import Decorator, columns_option, file_options, read_options, together
from rulelab.cli.terminal import say, working
from rulelab.errors import InputError, RulelabWarning, listing

if TYPE_CHECKING:
    from rulelab.data.dataset import Dataset
    from rulelab.data.target import Target
    from rulelab.data.task import Task


def _horizons(_: click.Context, __: click.Parameter, texts: tuple[str, ...]) -> tuple[float, ...]:
    if not texts:
        return ()
    from rulelab.data.values.events import horizons_in

    try:
        return horizons_in(texts)
    except InputError as error:
        raise click.BadParameter(f"{error}.") from None


def horizons_option(text: str) -> Decorator:
    return click.option("--at", metavar="TIME,...", multiple=True, callback=_horizons, help=text)


#: DATA and every option that `load_data` takes. The command passes them on as keywords.
data_options = together(
    click.argument("data"),
    click.option("-t", "--target", metavar="COL", help="What to predict.  [default: the last]"),
    click.option("--positive", metavar="CLASS", help="The class of interest."),
    click.option("--numeric", is_flag=True, help="The target is a number, however few its values."),
    click.option(
        "--event",
        metavar="COL[=VALUE]",
        help="The target is the time to this event: 1 or yes if it happened, 0 or no if censored.",
    ),
    horizons_option("With --event: give the risk by these times.  [default: round ones]"),
    columns_option("--drop", help="Leave these columns out."),
    columns_option(
        "--keep",
        help="Use these columns although they look like identifiers, or give the outcome away.",
    ),
    columns_option("--nominal", help="Read these columns as labels, exactly as written."),
    columns_option("--numbers", help="Read these columns as quantities, not as codes."),
    columns_option(
        "--sets", help="Read these columns as tags, split at commas, semicolons and bars."
    ),
    columns_option("--words", help="Read these columns as the words of a text."),
    file_options,
)
_ROLES = {
    "weight": "How much each row counts.",
    "count": "How many equal cases each row stands for.",
    "group": "Rows with one value are one case.  [default: an identifier that repeats]",
    "time": "Every split trains on the past and tests on what follows.",
}


def role_options(*roles: str, independent: tuple[str, ...] = ()) -> Decorator:
    """Add the options that give a column one of these roles, and `--independent` with any other
    names that it has. `load_data` takes them too."""
    text = "The rows are separate cases, whatever repeats."
    return together(
        *(click.option(f"--{role}", metavar="COL", help=_ROLES[role]) for role in roles),
        click.option("--independent", *independent, is_flag=True, help=text),
    )


def stated_kind(flags: dict[str, Any]) -> "type[Target]":
    """The target that the flags speak of. One that seems a class may yet be read as a number."""
    from rulelab.data.files.outcome import check_question
    from rulelab.data.survival import Survival
    from rulelab.data.target import Classes, Number

    check_question(*(flags[key] for key in ("positive", "numeric", "event", "at")))
    return Survival if flags["event"] is not None else Number if flags["numeric"] else Classes


def load_data(
    data: str,
    target: str | None,
    positive: str | None,
    data_dirs: tuple[str, ...],
    tested: Callable[[list[str]], list[str]] = lambda names: [],
    **flags: Any,
) -> "Task[Target]":
    """Read a file or a catalogue name, and say on stderr what was understood."""
    from pyarrow import default_memory_pool

    from rulelab.data.files import read_dataset, roles

    options = read_options(flags)
    numeric, independent = flags["numeric"], flags["independent"]
    survival = {"event": flags["event"], "at": flags["at"]}
    possible = roles.COLUMN_ROLES + roles.QUESTION_ROLES
    columns = {role: flags[role] for role in possible if flags.get(role) is not None}
    with working("Reading"), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", RulelabWarning)
        try:
            if isinstance(source := source_of(data, data_dirs), Path):
                asked = source, columns, target, positive, options, None, numeric
                task = roles.read_with_roles(*asked, independent, tested, **survival)
            else:
                columns = roles.known_columns(columns, [*source.X, source.y.name])
                tested([*source.X])
                kept = roles.keeping(columns, options)
                dataset = read_dataset(source, target, positive, kept, numeric, **survival)
                task = roles.with_roles(dataset, columns, options, independent=independent)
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
        told = f"{name} ({missing:,} missing)" if missing else str(name)
        by_kind.setdefault(kind_of(column), []).append(told)
    return [
        f"{task.name}: {counted(len(X), 'row')}, {counted(X.shape[1], 'column')} and the target",
        f"target {task.target.name}: {task.target.describe()}",
        *(f"{kind}: {listing(names)}" for kind, names in by_kind.items()),
        *(f"{role}: {column.source}" for role, column in task.roles.items()),
    ]
