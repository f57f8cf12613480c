"""`rulelab evaluate`: measure a saved model on labelled rows."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulelab.cli.data_options import check_output, role_options, source_of
from rulelab.cli.options import (
    FILE,
    choice,
    file_options,
    format_option,
    options_for,
    report_option,
)
from rulelab.cli.report import write_report
from rulelab.cli.terminal import emit, say, working
from rulelab.errors import InputError, warn

if TYPE_CHECKING:
    from rulelab.evaluation.measures import Measure
    from rulelab.reports.assessment import Evaluation
    from rulelab.rules.model_file import SavedModel

_ROLES = ("weight", "count", "group")


@click.command()
@click.argument("model", type=FILE)
@click.argument("data")
@click.option("-t", "--target", metavar="COL", help="The class column.  [default: as in training]")
@click.option("--positive", metavar="CLASS", help="The class of interest.")
@role_options(*_ROLES)
@click.option(
    "--metric",
    multiple=True,
    metavar="M,...",
    help="These measures in place of the usual ones: any that a run takes, such as F1,LOGLOSS.",
)
@click.option(
    "--table",
    type=choice(["metrics", "classes", "bands", "rules", "stability"]),
    help="Print only this.  [default: all, or metrics as CSV or JSON]",
)
@format_option
@report_option
@file_options
def evaluate(
    model: Path, data: str, table: str | None, format: str, report: Path | None, **flags: Any
) -> None:
    """Measure a saved MODEL on DATA, whose classes are known.

    Gives AUC, Gini, KS, Brier score, accuracy, precision and recall with intervals; calibration
    and gains; and how the rules, the score and the columns have changed since training.

    \b
    rulelab evaluate model.json june.csv
    rulelab evaluate model.json june.csv --metric F1,LOGLOSS --table metrics
    rulelab evaluate model.json june.csv --format csv --report june.html
    """
    from rulelab.rules.model_file import SavedModel
    from rulelab.text.tables import render

    check_output(report, [model, data])
    saved, measures = SavedModel.read(model), _measures(flags["metric"])
    with working("Measuring"):
        target = flags["target"] or saved.target or _last_column(saved, data, flags)
        found = _measured(saved, data, target, measures, flags)
        if format in ("csv", "json"):
            tables = [found.flat(table or "metrics")]
        else:
            tables = [found.tables(None)[table]] if table else [*found.tables().values()]
    # Printing comes last, since a pager that is closed early ends the command.
    if report:
        from rulelab.reports.html.evaluation import evaluation_report

        facts = {"Model": f"{model.name}: {saved.algorithm}, from {saved.written_by}"}
        facts |= {"Notes": " ".join(saved.notes), "Data": Path(data).name}
        facts |= {"Target": target, "Weight": flags["weight"], "Group": flags["group"]}
        with working("Drawing the report"):
            page = evaluation_report(found, target, {k: v for k, v in facts.items() if v})
        write_report(report, page)
    emit("\n".join(render(each, format) for each in tables))


def _last_column(saved: "SavedModel", data: str, flags: dict[str, Any]) -> str:
    """A model saved from Python does not name its target."""
    from rulelab.data.files import read_cells

    if not isinstance(source := source_of(data, flags["data_dirs"]), Path):
        return str(source.y.name)
    names = read_cells(source, options_for(saved, flags)).columns
    others = [n for n in names if n not in (*saved.model.schema, *map(flags.get, _ROLES))]
    if not others:
        raise InputError(
            f"{data} has no column for the classes. Add one, and name it with --target"
        )
    say(f"The target is taken to be {others[-1]}. --target chooses another.")
    return others[-1]


def _measured(
    saved: "SavedModel", data: str, target: str, measures: list["Measure"], flags: dict[str, Any]
) -> "Evaluation":
    from rulelab.cli.new_rows import read_rows
    from rulelab.data.dataset import Dataset
    from rulelab.data.files.new_rows import inferred
    from rulelab.data.files.roles import with_roles
    from rulelab.data.grouping import named_cases
    from rulelab.data.task import Role
    from rulelab.data.values.options import counted
    from rulelab.reports.assessment import Evaluation

    roles = {role: flags[role] for role in _ROLES if flags[role] is not None}
    if target in saved.model.columns or target in roles.values():
        raise InputError(f"{target!r} has another use here. Name the class column with --target")
    kinds: dict[str, Any] = {n: "nominal" if r == "group" else "numeric" for r, n in roles.items()}
    try:
        X, others = read_rows(saved, data, flags, kinds | {target: "nominal"}, copy=None)
    except InputError as error:
        if f"lacks the column {target!r}" not in str(error):
            raise
        raise InputError(f"{error}. Name the class column with --target") from error
    if (unlabelled := X[target].isna()).all():
        raise InputError(f"{data}: {target!r} is empty. Name the class column with --target")
    if unlabelled.any():
        warn(f"{data}: {counted(unlabelled.sum(), 'row')} with no {target!r} left out")
    if (declared := X.attrs["weight"]) not in (None, *roles.values(), *saved.model.columns):
        roles.setdefault("weight", declared)
    X, others = X[~unlabelled], others[~unlabelled]
    y = X[target].astype("str").reset_index(drop=True)
    options, is_independent = options_for(saved, flags), flags["independent"]
    rows = with_roles(Dataset(data, X, y), roles, options, None, X, is_independent)
    others = others.take(rows.places).reset_index(drop=True)
    if rows.groups is None and not is_independent and (cases := named_cases(others)):
        say(f"Rows with one {cases.source} count as one case. If they are not, pass --independent")
        rows = rows.with_roles(group=Role(*cases))
    table, positive = saved.model.table(rows.X), flags["positive"]
    if positive is None and len(saved.model.classes) == 2:
        positive = saved.params.get("positive")
    found = Evaluation.of(
        saved.model, table, rows.target.series, positive, rows.weights, rows.groups
    )
    X = rows.X.drop(columns=target)
    if not all(measure.is_built_in for measure in measures):  # which may look at any column
        X = X.join(inferred(others, options))
    return found.measuring(measures, replace(rows, features=X)) if measures else found


def _measures(texts: tuple[str, ...]) -> list["Measure"]:
    """As a config names them. An import path is looked for in the working folder."""
    if not texts:
        return []
    from rulelab.experiments.config.sections import spelt_metric
    from rulelab.experiments.plugins.metric import columns_of, metric_named

    names = dict.fromkeys(spelt_metric(n) for text in texts for n in text.split(",") if n.strip())
    metrics = columns_of((metric_named(name, Path.cwd()) for name in names), "test")
    if of_a_fit := [m.name for m in metrics if m.on_training or m.source == "TIME"]:
        raise InputError(f"--metric {of_a_fit[0]} needs the fit, so only `rulelab run` measures it")
    return [metric.measure() for metric in metrics]
