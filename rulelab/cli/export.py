"""`rulelab export`: a saved model as SQL, as a workbook, or as rules to edit."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from rulelab.cli.data_options import check_output, horizons_option
from rulelab.cli.options import FILE, choice, number_option, output_option
from rulelab.cli.terminal import emit, say, working
from rulelab.errors import InputError


@click.command()
@click.argument("model", type=FILE)
@click.option("--to", type=choice(["sql", "xlsx", "yaml"]), required=True, help="What to write.")
@output_option(help="Write here, not to stdout.")
@horizons_option("Give the risk of an event by these times.  [default: the model's]")
@click.option(
    "--dialect",
    metavar="D",
    default="sqlite",
    show_default=True,
    help="SQL: sqlite, duckdb or postgres.",
)
@click.option(
    "--table", metavar="NAME", default="data", show_default=True, help="SQL: the table to score."
)
@click.option("--prefix", default="", help="SQL: put this before the added columns' names.")
@click.option("--lower-names", is_flag=True, help="SQL: the table's columns are in lower case.")
@click.option("--explain", is_flag=True, help="SQL: add a card's points, and three reasons.")
@click.option(
    "--adverse",
    metavar="CLASS",
    help="SQL: explain this class as the bad outcome.  [default: the card's class]",
)
@number_option("--rows", default=1000, help="Workbook: the rows that have formulas.")
@click.pass_context
def export(
    context: click.Context,
    model: Path,
    to: str,
    output: Path | None,
    at: tuple[float, ...],
    rows: int,
    **sql: Any,
) -> None:
    """Write a saved MODEL as SQL, as an Excel workbook, or as YAML to edit.

    The SQL is one SELECT: the table's columns, then the predictions, probabilities or risks, just
    as `rulelab predict` gives them. The workbook has a card or a list on a sheet to read,
    and a sheet of formulas that scores pasted rows. The YAML has a card's rules, for
    `rulelab fit --rules`.
    """
    from rulelab.output import writing
    from rulelab.rules.export import check_excel
    from rulelab.rules.model_file import SavedModel

    for name, own in (dict.fromkeys(sql, "sql") | {"rows": "xlsx"}).items():
        if own != to and context.get_parameter_source(name) is ParameterSource.COMMANDLINE:
            raise InputError(f"--{name.replace('_', '-')} does not apply to --to {to}")
    check_output(output, [model])
    saved = SavedModel.read(model).by(at)
    if to == "xlsx":
        if not output:
            raise InputError("a workbook needs a file. Name one, as in -o card.xlsx")
        check_excel()
        from rulelab.rules.export.workbook import write_xlsx

        with working("Writing"):
            write_xlsx(saved, output, rows)
    else:
        if to == "sql":
            from rulelab.rules.export.sql import sql_of

            text = sql_of(saved, **sql)
        else:
            from rulelab.rules.export.yaml_card import yaml_of

            text = yaml_of(saved)
        if not output:
            emit(text)
            return
        with writing(output, "an export") as file:
            file.write(text.encode())
    say(f"Wrote {output}")
