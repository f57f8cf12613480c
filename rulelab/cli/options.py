"""Options, and kinds of option, that several commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulelab.errors import InputError

if TYPE_CHECKING:
    from rulelab.data.files import ReadOptions
    from rulelab.rules.model_file import SavedModel

Command = Callable[..., Any]
Decorator = Callable[[Command], Command]

FILE = click.Path(dir_okay=False, path_type=Path)
choice = partial(click.Choice, case_sensitive=False)
number_option = partial(click.option, type=click.IntRange(1), metavar="N", show_default=True)
columns_option = partial(click.option, metavar="COL,...", multiple=True)
output_option = partial(click.option, "-o", "--output", type=FILE)
folder_option = partial(
    output_option, type=click.Path(file_okay=False, path_type=Path), metavar="DIR"
)
data_dir_option = partial(click.option, "--data-dir", "data_dirs", multiple=True)
jobs_option = number_option("-j", "--jobs", help="Processes.  [default: all cores]")
report_option = click.option("--report", type=FILE, help="Also write a report, as one HTML file.")
_FORMATS = choice(["text", "markdown", "csv", "latex", "json"])
format_option = click.option("--format", type=_FORMATS, default="text", show_default=True)


def together(*options: Decorator) -> Decorator:
    """As if they were written one above the other."""

    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


#: How a file is written.
file_options = together(
    click.option("--missing", metavar="TEXT", multiple=True, help="Also means missing, as -1 may."),
    columns_option("--percent", help="Here 12 and 12% are one."),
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
    number_option(
        "--header-row",
        type=click.IntRange(0),
        help="The row that names the columns; 0 if none does.",
    ),
    data_dir_option(metavar="DIR", help="A folder in which to look up a catalogue name."),
)


def read_options(flags: dict[str, Any]) -> "ReadOptions":
    from pydantic import ValidationError

    from rulelab.data.values.options import TrainedOptions

    fields = flags.keys() & TrainedOptions.model_fields
    given = {name: flags[name] for name in fields if flags[name] not in (None, ())}
    try:
        return TrainedOptions(**given)
    except ValidationError as error:
        problem = error.errors()[0]
        message = problem["msg"].removeprefix("Value error, ")
        raise InputError(f"--{problem['loc'][0]} {message}, not {problem['input']!r}") from error


def options_for(saved: "SavedModel", flags: dict[str, Any]) -> "ReadOptions":
    """Those of the training file, and the command's own."""
    from rulelab.data.reading import as_trained

    return as_trained(saved.read_options(), read_options(flags))
