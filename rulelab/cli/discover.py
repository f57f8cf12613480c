"""`rulelab discover`: subgroups that hold up."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulelab.cli.data_options import check_output, data_options, load_data, role_options
from rulelab.cli.options import FILE, format_option, number_option, options_for, report_option
from rulelab.cli.report import write_report
from rulelab.cli.terminal import emit, working
from rulelab.errors import InputError
from rulelab.text.controls import harmless

if TYPE_CHECKING:
    from rulelab.data.target import Target
    from rulelab.data.task import Task
    from rulelab.discovery import Discovery

_SEARCH_OPTIONS = ("lower", "control", "top", "max_length", "max_cuts")
_OF_THE_SEARCHED_COLUMNS = ("drop", "keep", "nominal", "numbers", "sets", "words")
_AS_TRAINED = ("missing", "date_order", "usual_decimal", "first_years")


@click.command()
@click.option("--lower", is_flag=True, help="Seek a lower share, mean, hazard, loss or effect.")
@click.option("--treatment", metavar="COL", help="Seek where this randomised arm does more.")
@click.option("--control", metavar="VALUE", help="The arm to compare the others with.")
@click.option("--model", type=FILE, help="Seek where this saved model errs.")
@click.option("--prediction", metavar="COL", help="Seek where these predictions err.")
@role_options("weight", "count", "group", independent=("--keep-duplicates",))
@number_option(
    "--top",
    help="The most subgroups to show, cores included.  [default: 5, or one a class or arm]",
)
@number_option("--max-length", default=3, help="The most conditions in a subgroup.")
@number_option("--max-cuts", default=255, help="The most cut points tried in a numeric column.")
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    metavar="N",
    default=0,
    help="Decides which rows are held out.  [default: 0]",
)
@format_option
@report_option
@data_options
def discover(
    format: str, report: Path | None, seed: int, model: Path | None, **options: Any
) -> None:
    """Find subgroups of DATA that stand out.

    They are rich in a class, high in a number, quick to an event, moved most by a treatment, or
    served worst by a model. Some of the rows are searched, and only what holds up on the others is
    shown. Without --positive, the class is the rarer of two, or each in turn of more; with
    --treatment, it is yes, true or 1 if that is one of two.

    \b
    rulelab discover german
    rulelab discover customers.csv --target churned --positive yes --report churn.html
    rulelab discover orders.csv --target spend --group customer
    rulelab discover patients.csv --target days --event died --at 1825
    rulelab discover mailing.csv --target bought --treatment mail --control none
    rulelab discover new.csv --model model.json
    """
    import pandas as pd

    from rulelab import discovery
    from rulelab.data.cases import COPIES
    from rulelab.data.leaks import check_leaks
    from rulelab.data.target import Number

    if sum(each is not None for each in (model, options["treatment"], options["prediction"])) > 1:
        raise click.UsageError("give just one of --treatment, --model and --prediction")
    if options["event"] is not None and (model or options["treatment"] or options["prediction"]):
        raise click.UsageError("--event cannot go with --treatment, --model or --prediction")
    check_output(report, filter(None, [options["data"], model]))
    search = {key: options.pop(key) for key in _SEARCH_OPTIONS}
    options["numeric"] = options["numeric"] or None
    task, cautions = _with_predictions(model, options) if model else (load_data(**options), [])
    roles = {name: pd.Series(role.values, name=role.source) for name, role in task.roles.items()}
    if "group" in roles and roles["group"].name == COPIES:
        del roles["group"]  # it sees to copies itself, under an exact test
    with working("Searching"):
        cautions += map(str, check_leaks(task, options["keep"]))
        found = discovery.discover(
            task.X,
            task.target.for_fit,
            positive=task.target.chosen_label,
            numeric=isinstance(task.target, Number),
            at=options["at"] or None,
            treatment=roles.get("treatment"),
            prediction=roles.get("prediction"),
            sample_weight=task.weights,
            groups=roles.get("group"),
            keep_duplicates="count" in roles or "independent" in roles,
            random_state=seed,
            **search,
        )
    if report:
        from rulelab.reports.html.discovery import discovery_report

        write_report(report, discovery_report(found, task, seed, cautions))
    _print(found, format)  # last, since a pager that is closed early ends the command


def _with_predictions(path: Path, options: dict[str, Any]) -> tuple["Task[Target]", list[str]]:
    """The data, with the model's target and what `rulelab predict` says of each row; and what a
    report must warn of."""
    from rulelab.cli.new_rows import read_rows
    from rulelab.data.survival import Survival
    from rulelab.data.task import Role
    from rulelab.discovery.losses import TRAINING, predictions_of
    from rulelab.rules.model_file import SavedModel
    from rulelab.rules.seen import seems_training

    saved = SavedModel.read(path)
    if saved.model.kind is Survival:
        raise InputError(f"--model is for a class or a number, and {path} is for {Survival.noun}")
    if options["numeric"] and saved.model.classes:
        raise click.UsageError("this model predicts classes. With --numeric, use --prediction")
    read, numeric = options_for(saved, options), not saved.model.classes
    as_trained = {key: getattr(read, key) for key in _AS_TRAINED}
    as_trained |= {"target": options["target"] or saved.target, "numeric": numeric}
    task = load_data(**options | as_trained)
    if (target := str(task.target.name)) in saved.model.columns:
        raise InputError(f"the model tests {target!r}. Name the outcome's column with --target")
    how = {key: value for key, value in options.items() if key not in _OF_THE_SEARCHED_COLUMNS}
    X, _ = read_rows(
        saved, options["data"], how, {target: "numeric" if numeric else "nominal"}
    ).whole()
    X = X[X[target].notna()].take(task.places)
    predicted = predictions_of(saved.model, X)
    is_seen = seems_training(saved.model, saved.model.table(X))
    return task.with_roles(prediction=Role(path.name, predicted)), [TRAINING] * is_seen


def _print(found: "Discovery", format: str) -> None:
    from rulelab.discovery.tables import indented
    from rulelab.text.tables import TextTable, markdown_text, render

    if flat := format in ("csv", "json"):
        frame = found.to_frame()
        emit(render(TextTable(list(frame), list(frame.itertuples(index=False))), format))
    elif found or format == "latex":
        emit(render(indented(found.table()) if format == "text" else found.table(), format))
    if flat or (not found and format != "latex"):
        lines = [found.summary, *found.notes]
        if found:
            sizes = ", ".join(f"{subgroup.held_out:,}" for subgroup in found)
            lines.append(f"rows counts all rows. The other figures are of those held out: {sizes}.")
        # A program reading CSV or JSON gets just the table.
        for line in map(markdown_text, lines) if format == "markdown" else lines:
            click.echo(harmless(line), err=flat)
