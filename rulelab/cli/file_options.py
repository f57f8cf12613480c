"""The options that say how a file is written."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from rulelab.errors import InputError

if TYPE_CHECKING:
    from rulelab.data.files import ReadOptions
    from rulelab.rules.model_file import SavedModel

Command = Callable[..., Any]

_FILE = [
    click.option("--missing", metavar="TEXT", multiple=True, help="Also means missing, as -1 may."),
    click.option("--percent", metavar="COL,...", multiple=True, help="Here 12 and 12% are one."),
    click.option("--separator", metavar="CHAR", help="Between cells: a character, tab or space."),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="For 01/02/03."),
    click.option(
        "--first-year",
        metavar="YEAR",
        type=click.IntRange(1000, 9000),
        help="The earliest that a year of two digits may be.",
    ),
    click.option("--encoding", metavar="NAME", help="Such as windows-1250 or shift-jis."),
    click.option("--sheet", metavar="NAME", help="The sheet of an Excel workbook."),
    click.option(
        "--header-row",
        metavar="N",
        type=click.IntRange(0),
        help="The row that names the columns; 0 if none does.",
    ),
    click.option(
        "--data-dir",
        "data_dirs",
        metavar="DIR",
        multiple=True,
        help="A folder in which to look up a catalogue name.",
    ),
]


def file_options(command: Command) -> Command:
    """Add the options that say how a file is written."""
    for option in reversed(_FILE):
        command = option(command)
    return command


def read_options(flags: dict[str, Any]) -> "ReadOptions":
    from pydantic import ValidationError

    from rulelab.data.values.options import TrainedOptions

    given = {name: value for name, value in flags.items() if value not in (None, ())}
    try:
        return TrainedOptions(
            **{name: given[name] for name in given.keys() & TrainedOptions.model_fields}
        )
    except ValidationError as error:
        problem = error.errors()[0]
        message = problem["msg"].removeprefix("Value error, ")
        raise InputError(f"--{problem['loc'][0]} {message}, not {problem['input']!r}") from error


def options_for(saved: "SavedModel", flags: dict[str, Any]) -> "ReadOptions":
    """Those of the training file, and the command's own."""
    from rulelab.data.reading import as_trained

    return as_trained(saved.read_options(), read_options(flags))
