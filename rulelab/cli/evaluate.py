"""`rulelab evaluate`: measure a saved model on labelled rows."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rulelab.cli.data_options import check_output, horizons_option, role_options
from rulelab.cli.decision_options import cost_options
from rulelab.cli.options import FILE, choice, file_options, format_option, report_option
from rulelab.cli.report import write_report
from rulelab.cli.terminal import emit, working
from rulelab.errors import InputError, blaming, listing, warn

if TYPE_CHECKING:
    from rulelab.evaluation.measures import Measure
    from rulelab.rules.model import RuleModel

_TABLES = ("summary", "metrics", "classes", "horizons", "bands", "cutoffs", "rules", "stability")
_ASKED_BY = {"segments": "by", "against": "against", "swaps": "against", "swapped": "against"}


@click.command()
@click.argument("model", type=FILE)
@click.argument("data")
@click.option("-t", "--target", metavar="COL", help="What is predicted.  [default: as in training]")
@click.option(
    "--event", metavar="COL[=VALUE]", help="The event that it is the time to.  [default: the same]"
)
@horizons_option("Judge the risks by these times.  [default: the model's]")
@click.option("--positive", metavar="CLASS", help="The class of interest.")
@role_options("weight", "count", "group")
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
    """Measure a saved MODEL on DATA, whose outcomes are known.

    Opens with verdicts on ranking or accuracy, calibration and shift. Then gives the measures with
    intervals: AUC, Gini, KS and more for classes, R2 and MAE for a number, and the C-index for a
    time to an event. Then predicted against actual by tenths; cut-offs, for classes; and how the
    rules, the score and the columns have changed since training.

    \b
    rulelab evaluate model.json june.csv --report june.html
    rulelab evaluate model.json june.csv --table cutoffs --cost-fn 5
    rulelab evaluate model.json june.csv --by region --metric AUC,OE --format csv
    rulelab evaluate model.json june.csv --against old.json
    """
    from rulelab.cli.measuring import beside, measured, target_column
    from rulelab.evaluation.pairing import check_comparable
    from rulelab.rules.model_file import SavedModel
    from rulelab.text.tables import render

    check_output(report, filter(None, [model, data, flags["against"]]))
    is_flat = format in ("csv", "json")
    table = _table(table or ("metrics" if is_flat else None), flags, bool(report))
    saved, flags["at"] = SavedModel.read(model), flags["at"] or None
    _check_flags(saved.model, table, flags)
    measures = _measures(flags["metric"], saved.model)
    if old := flags["against"] and SavedModel.read(flags["against"]):
        with blaming(f"--against {flags['against']}"):
            check_comparable(saved.model, old.model)
    with working("Measuring"):
        target = flags["target"] = target_column(saved, old, data, flags)
        found = measured(saved, data, measures, flags).costing(flags["cost_fp"], flags["cost_fn"])
        if old:
            found = beside(found, old, data, flags)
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
        facts |= {"Target": target, "Event": getattr(found.said.target, "event_name", "")}
        facts |= {"Weight": flags["weight"], "Group": flags["group"]}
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


def _check_flags(model: "RuleModel", table: str | None, flags: dict[str, Any]) -> None:
    """Refuse those that are for another kind of target, before any rows are read."""
    from rulelab.data.survival import Survival
    from rulelab.data.target import Classes
    from rulelab.reports.assessment import KIND_OF_TABLE
    from rulelab.rules.model import check_suited

    for kind, names in {
        Classes: ("positive", "cost_fp", "cost_fn"),
        Survival: ("event", "at"),
    }.items():
        check_suited(model, kind, **{f"--{name.replace('_', '-')}": flags[name] for name in names})
    if table in KIND_OF_TABLE:
        check_suited(model, KIND_OF_TABLE[table], **{f"--table {table}": True})


def _measures(texts: tuple[str, ...], model: "RuleModel") -> list["Measure"]:
    """As a config names them. An import path is looked for in the working folder."""
    if not texts:
        return []
    from rulelab.evaluation.forecasts import COVERED
    from rulelab.evaluation.rare import top_measure_named
    from rulelab.experiments.config.sections import spelt_metric
    from rulelab.experiments.plugins.metric import columns_of, metric_named

    given = [name.strip() for text in texts for name in text.split(",") if name.strip()]
    # These are no measures of a run.
    own = {at: top_measure_named(name) for at, name in enumerate(given) if "@" in name}
    own |= {at: COVERED for at, name in enumerate(given) if name.upper() == COVERED.name}
    names = dict.fromkeys(spelt_metric(name) for at, name in enumerate(given) if at not in own)
    metrics = columns_of((metric_named(name, Path.cwd()) for name in names), "test")
    if of_a_fit := [m.name for m in metrics if m.on_training or m.source == "TIME"]:
        raise InputError(f"--metric {of_a_fit[0]} needs the fit, so only `rulelab run` measures it")
    measures = [metric.measure() for metric in metrics]
    for at, measure in sorted(own.items()):
        measures.insert(at, measure)
    for measure in (each for each in measures if not issubclass(model.kind, each.target)):
        raise InputError(
            f"--metric {measure.name} is for {measure.target.noun}, but the model predicts "
            f"{model.kind.noun}. Choose another, such as {listing(model.kind.evaluated_by)}"
        )
    return list({measure.name: measure for measure in measures}.values())
