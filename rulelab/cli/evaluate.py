"""`rulelab evaluate`: measure a saved model on labelled rows."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulelab.cli.data_options import check_output, role_options, source_of
from rulelab.cli.decision_options import cost_options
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
from rulelab.errors import InputError, blaming, warn

if TYPE_CHECKING:
    import pandas as pd

    from rulelab.data.files import ReadOptions
    from rulelab.evaluation.measures import Measure
    from rulelab.reports.assessment import Evaluation
    from rulelab.rules.model_file import SavedModel

_ROLES = ("weight", "count", "group")
_TABLES = ("summary", "metrics", "classes", "bands", "cutoffs", "rules", "stability")
_ASKED_BY = {"segments": "by", "against": "against", "swaps": "against", "swapped": "against"}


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
@click.option("--by", metavar="COL", help="Give the figures for each segment of this column.")
@click.option("--against", type=FILE, metavar="MODEL", help="Compare with this model, row by row.")
@cost_options("as fitted, or 1")
@click.option(
    "--table",
    type=choice([*_TABLES, *_ASKED_BY]),
    metavar="NAME",
    help=f"Print only one of: {', '.join([*_TABLES, *_ASKED_BY])}.  "
    "[default: all, or metrics as CSV or JSON]",
)
@format_option
@report_option
@file_options
def evaluate(
    model: Path, data: str, table: str | None, format: str, report: Path | None, **flags: Any
) -> None:
    """Measure a saved MODEL on DATA, whose classes are known.

    Opens with verdicts on ranking, calibration and shift. Then gives AUC, Gini, KS, precision,
    recall and more with intervals; gains; cut-offs; and how the rules, the score and the columns
    have changed since training.

    \b
    rulelab evaluate model.json june.csv --report june.html
    rulelab evaluate model.json june.csv --table cutoffs --cost-fn 5
    rulelab evaluate model.json june.csv --by region --metric AUC,OE --format csv
    rulelab evaluate model.json june.csv --against old.json
    """
    from rulelab.rules.model_file import SavedModel
    from rulelab.text.tables import render

    check_output(report, filter(None, [model, data, flags["against"]]))
    is_flat = format in ("csv", "json")
    table = _table(table or ("metrics" if is_flat else None), flags, bool(report))
    saved, measures = SavedModel.read(model), _measures(flags["metric"])
    old = flags["against"] and SavedModel.read(flags["against"])
    with working("Measuring"):
        target = flags["target"] or saved.target or (old and old.target)
        target = target or _last_column(saved, old or saved, data, flags)
        found = _measured(saved, data, target, measures, flags)
        found = found.costing(flags["cost_fp"], flags["cost_fn"])
        if old:
            found = _beside(found, old, data, target, flags)
        if table and is_flat:
            tables = [found.flat(table)]
        else:
            tables = [*found.tables(table, is_text=format == "text").values()]
    for warning in found.flattered if table not in (None, "summary") else ():
        warn(warning)
    # Printing comes last, since a pager that is closed early ends the command.
    if report:
        from rulelab.reports.html.evaluation import evaluation_report

        facts = {"Model": f"{model.name}: {saved.algorithm}, from {saved.written_by}"}
        if old:
            facts["Against"] = f"{found.old_name}: {old.algorithm}, from {old.written_by}"
        facts |= {"Notes": " ".join(saved.notes), "Data": Path(data).name}
        facts |= {"Target": target, "Weight": flags["weight"], "Group": flags["group"]}
        with working("Drawing the report"):
            page = evaluation_report(found, target, {k: v for k, v in facts.items() if v})
        write_report(report, page)
    emit("\n".join(render(each, format) for each in tables))


def _table(table: str | None, flags: dict[str, Any], has_report: bool) -> str | None:
    """The one to print, if not all. With --by or --against, the metrics are theirs."""
    given = [flag for flag in ("by", "against") if flags[flag] is not None]
    if table == "metrics" and given:
        if len(given) > 1:
            raise InputError(
                "--by and --against each have a table. Choose --table segments or --table against"
            )
        return "segments" if given == ["by"] else "against"
    if table in _ASKED_BY and _ASKED_BY[table] not in given:
        raise InputError(f"--table {table} needs --{_ASKED_BY[table]}")
    if table in _TABLES and table != "summary" and given and not has_report:
        raise InputError(f"--{given[0]} has no effect on --table {table}. Leave one of them out")
    return table


def _last_column(saved: "SavedModel", old: "SavedModel", data: str, flags: dict[str, Any]) -> str:
    """A model saved from Python does not name its target."""
    from rulelab.data.files import read_cells

    if not isinstance(source := source_of(data, flags["data_dirs"]), Path):
        return str(source.y.name)
    names = read_cells(source, options_for(saved, flags)).columns
    used = {*saved.model.schema, *old.model.schema, *map(flags.get, (*_ROLES, "by"))}
    others = [name for name in names if name not in used]
    if not others:
        raise InputError(
            f"{data} has no column for the classes. Add one, and name it with --target"
        )
    say(f"The target is taken to be {others[-1]}. --target chooses another.")
    return others[-1]


def _measured(
    saved: "SavedModel",
    data: str,
    target: str,
    measures: Sequence["Measure"],
    flags: dict[str, Any],
) -> "Evaluation":
    import numpy as np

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
    options, is_independent = options_for(saved, flags), flags["independent"]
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
    by = None if flags["by"] is None else _segments(flags["by"], X, others, target, options)
    y = X[target].astype("str").reset_index(drop=True)
    rows = with_roles(Dataset(data, X, y), roles, options, None, X, is_independent)
    others = others.take(rows.places).reset_index(drop=True)
    if rows.groups is None and not is_independent and (cases := named_cases(others)):
        say(f"Rows with one {cases.source} count as one case. If they are not, pass --independent")
        rows = rows.with_roles(group=Role(*cases))
    # A column with a role, such as the amount lent, may be one that the model tests.
    unused = {target, *roles.values()} - saved.model.columns.keys()
    X = X.drop(columns=[*unused]).take(rows.places).reset_index(drop=True)
    table, positive = saved.model.table(X), flags["positive"]
    if positive is None and len(saved.model.classes) == 2:
        positive = saved.params.get("positive")
    found = Evaluation.of(
        saved.model, table, rows.target.series, positive, rows.weights, rows.groups
    )
    if not all(m.is_built_in or m.ranks for m in measures):  # a user's own may look at any column
        X = X.join(inferred(others, options))
    if by is not None:
        found = found.segmented(by.take(rows.places))
    # So that a row keeps its number in the file.
    rows = replace(rows, features=X, places=np.flatnonzero(~unlabelled)[rows.places])
    return found.measuring(measures, rows)


def _segments(
    name: str, X: "pd.DataFrame", others: "pd.DataFrame", target: str, options: "ReadOptions"
) -> "pd.Series":
    """The column as the model reads it, or else as its cells suggest."""
    from rulelab.data.files.new_rows import inferred
    from rulelab.data.files.roles import known_columns

    name = known_columns({"--by": name}, [*X, *others])["--by"]
    if name == target:
        raise InputError(f"--by: {name!r} is the target. Choose another column")
    return (X if name in X else inferred(others[[name]], options))[name]


def _beside(
    found: "Evaluation", old: "SavedModel", data: str, target: str, flags: dict[str, Any]
) -> "Evaluation":
    """The old model reads the file in its own way, and its warnings carry its name."""
    name = str(flags["against"])
    with blaming(f"--against {name}"), warnings.catch_warnings(record=True) as caught:
        # The groups are those that were found for the new model.
        own = {"positive": found.positive_for(old.model), "by": None, "group": None}
        own["independent"] = True
        found = found.beside(_measured(old, data, target, found.asked, flags | own), name)
    for warning in caught:
        warn(f"for {name}, {warning.message}")
    return found


def _measures(texts: tuple[str, ...]) -> list["Measure"]:
    """As a config names them. An import path is looked for in the working folder."""
    if not texts:
        return []
    from rulelab.evaluation.rare import top_measure_named
    from rulelab.experiments.config.sections import spelt_metric
    from rulelab.experiments.plugins.metric import columns_of, metric_named

    given = [name.strip() for text in texts for name in text.split(",") if name.strip()]
    tops = {at: top_measure_named(name) for at, name in enumerate(given) if "@" in name}
    names = dict.fromkeys(spelt_metric(name) for name in given if "@" not in name)
    metrics = columns_of((metric_named(name, Path.cwd()) for name in names), "test")
    if of_a_fit := [m.name for m in metrics if m.on_training or m.source == "TIME"]:
        raise InputError(f"--metric {of_a_fit[0]} needs the fit, so only `rulelab run` measures it")
    measures = [metric.measure() for metric in metrics]
    for at, measure in tops.items():
        measures.insert(at, measure)
    return list({measure.name: measure for measure in measures}.values())
