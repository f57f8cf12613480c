"""`rulelab predict`: apply a saved model to a file."""

from pathlib import Path
from typing import Any

import click

from rulelab.cli.data_options import check_output, horizons_option
from rulelab.cli.options import FILE, columns_option, file_options, output_option
from rulelab.cli.terminal import emit, say, working


@click.command()
@click.argument("model", type=FILE)
@click.argument("data")
@output_option(
    help="Write here, not to stdout: as Excel for .xlsx, Parquet for .parquet, else CSV."
)
@columns_option("--copy", help="Repeat these columns, such as an id.")
@horizons_option("Give the risk of an event by these times.  [default: the model's]")
@click.option("--explain", is_flag=True, help="Add a card's points, and three reasons for them.")
@click.option(
    "--adverse",
    metavar="CLASS",
    help="Explain what speaks for this class, as the bad outcome.  [default: the card's class]",
)
@columns_option("--accept", help="Score although these columns look broken.")
@file_options
def predict(
    model: Path,
    data: str,
    output: Path | None,
    copy: tuple[str, ...],
    at: tuple[float, ...],
    explain: bool,
    adverse: str | None,
    accept: tuple[str, ...],
    **flags: Any,
) -> None:
    """Apply a saved MODEL to each row of DATA.

    Writes CSV: the prediction, the probability of each class, the score if the model has a scale,
    and the rules that decided. For a number, the prediction has the low and high ends of its 90%
    interval. For a time to an event, there are the points and the risk by each horizon.
    """
    from rulelab.cli.new_rows import read_rows
    from rulelab.data.parts import Scratch, Spool
    from rulelab.data.values.options import counted
    from rulelab.rules.model_file import SavedModel
    from rulelab.rules.predictions import PredictionFile, check_format

    check_output(output, [model, data])
    if output:
        check_format(output)
    saved = SavedModel.read(model).by(at)
    reasons = None
    if explain or adverse is not None:
        from rulelab.rules.reasons import Reasons

        reasons = Reasons(saved.model, adverse)
    with Scratch() as scratch:
        with working("Reading"):
            rows = read_rows(saved, data, flags, copy=copy, accepted=accept, scratch=scratch)
        predictions = PredictionFile(saved.model, rows, reasons.columns if reasons else None)
        if reasons and adverse is None:
            say(str(reasons))
        if output:
            with working("Predicting"):
                predictions.write(output)
            click.echo(f"Wrote {counted(rows.n_rows, 'prediction')} to {output}", err=True)
        else:
            with working("Predicting"):  # all first, so that a stop leaves no part of the rows
                texts = Spool(predictions.csv(), scratch)
            for text in texts:
                emit(text.decode())
