"""rulelab compare"""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from rulelab.cli.options import FILE, choice, format_option, number_option, read_options
from rulelab.cli.terminal import emit, say
from rulelab.errors import InputError


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("--baseline", metavar="A", help="Default: the run's own, or the first algorithm.")
@click.option("--metric", multiple=True, metavar="M", help="Only these: ACC,AUC,mine.cost.")
@click.option("--table", metavar="N", help="Only these of a file's tables: III or 12,13.")
@click.option(
    "--algorithm", multiple=True, metavar="A", help="Only these, or these grids. Repeatable."
)
@click.option("--datasets", multiple=True, metavar="A,B", help="Only these data sets.")
@click.option(
    "--show",
    type=choice(["summary", "scores", "ranks", "pairs", "folds", "bayes", "curve", "gap"]),
    multiple=True,
    default=["summary"],
    help="What to print: see above. Repeatable.",
)
@click.option(
    "--test",
    type=choice(["wilcoxon-holm", "wilcoxon", "paired-t-holm", "paired-t"]),
    help="The test across data sets. Default: the first source's own, or wilcoxon-holm.",
)
@click.option(
    "--holm/--no-holm", default=None, help="Give that test Holm's correction, or take it away."
)
@click.option(
    "--twins",
    type=choice(["once", "apart"]),
    help="How to count data sets of the same rows. Default: as the first source does, or once.",
)
@click.option(
    "--fold-test",
    type=choice(["corrected-t", "paired-t"]),
    help="The test within a data set. Default: the run's own, or corrected-t.",
)
@click.option("--same-folds", is_flag=True, help="Vouch that the files given share their folds.")
@click.option("--alpha", default=0.05, show_default=True, help="The significance level.")
@click.option(
    "--rope",
    type=float,
    help="For bayes: the largest difference that does not matter. Of RMSE and MAE, in per cent.",
)
@click.option("--lower-is-better", multiple=True, metavar="M", help="For a measure of your own.")
@click.option(
    "--diagram", type=FILE, help="Draw the critical-difference diagram as .svg, .pdf or .png."
)
@click.option(
    "--curve",
    type=FILE,
    help="Draw the measure against size, a line for each grid, as .svg, .pdf or .png.",
)
@click.option(
    "--against",
    metavar="X",
    help="For a curve: a measure, a grid's parameter, label_noise or train_size. Default: SIZE.",
)
@format_option
@click.option("--separator", metavar="CHAR", help="A scores file's separator, if it is misread.")
@click.option("--decimal", type=choice([".", ","]), help="Its decimal mark.")
@click.option("--encoding", metavar="NAME", help="Its encoding, if not UTF-8.")
@click.option("--missing", multiple=True, metavar="TEXT", help="What it has for no value.")
@number_option("--header-row", help="The row of its header.")
@click.option("--sheet", metavar="NAME", help="Its sheet, if it is a workbook.")
def compare(
    sources: tuple[str, ...],
    baseline: str | None,
    metric: tuple[str, ...],
    table: str | None,
    algorithm: tuple[str, ...],
    datasets: tuple[str, ...],
    show: tuple[str, ...],
    test: str | None,
    holm: bool | None,
    twins: str | None,
    fold_test: str | None,
    same_folds: bool,
    alpha: float,
    rope: float | None,
    lower_is_better: tuple[str, ...],
    diagram: Path | None,
    curve: Path | None,
    against: str | None,
    format: str,
    **reading: Any,
) -> None:
    """Win/loss/draw tables with p-values.

    A SOURCE is a result folder, a CSV with the columns dataset,algorithm,metric,value (repeat
    and fold are optional), or a paper's figures: published:apriori-sd, published:prie.

    \b
    --show summary  each algorithm against the baseline (the default)
    --show scores   the mean on each data set, with arrows
    --show ranks    Friedman's test, mean ranks and post-hoc tests
    --show pairs    each algorithm against each other one
    --show folds    a t-test within each data set
    --show bayes    the Bayesian correlated t-test within each data set
    --show curve    the numbers that --curve draws
    --show gap      training and test scores side by side

    \b
    rulelab compare published:apriori-sd --metric ACC
    rulelab compare results/uci mine.csv --test wilcoxon-holm
    rulelab compare results/uci --metric AUC --show ranks --diagram ranks.pdf
    rulelab compare results/mine --metric AUC --curve size.pdf
    """
    from rulelab.comparison.curves import against_named
    from rulelab.comparison.selection import narrowed, with_measures_set, with_testing
    from rulelab.experiments.results.sources import load_study
    from rulelab.reports.tables import views
    from rulelab.text.tables import render

    flat = format in ("csv", "json")
    if flat and len(show) > 1:
        raise InputError(f"--format {format} holds one table. Give --show once")
    if not 0 < alpha < 1:
        raise InputError(f"--alpha must be between 0 and 1, such as 0.05, not {alpha:g}")
    if rope is not None and not ("bayes" in show and 0 <= rope < float("inf")):
        raise InputError("--rope must be 0 or more, and goes with --show bayes")
    has_curve = curve or "curve" in show
    if against is not None and not has_curve:
        raise InputError("--against goes with --curve FILE or --show curve")
    if curve and diagram and curve.resolve() == diagram.resolve():
        raise InputError(f"--curve and --diagram both name {curve}. Give each its own file")
    study = load_study(sources, table, read_options(reading), same_folds)
    study = with_measures_set(study, lower_is_better, rope)
    shows = dict(views.VIEWS)
    if has_curve:  # before --metric narrows the measures
        across = against_named(study, against or "SIZE")
        shows["curve"] = partial(views.curve, against=across)
    study = narrowed(study, baseline, metric, algorithm, datasets)
    fold_test = fold_test or study.fold_test
    study = replace(with_testing(study, test, holm, twins), fold_test=fold_test, alpha=alpha)
    tables = [shown for view in show for shown in shows[view](study, flat)]
    tables = list({shown.key: shown for shown in tables}.values())  # the summary has the gap too
    if curve:
        from rulelab.reports.figures.curves import save_curve

        save_curve(study, across, curve)
    if diagram:
        from rulelab.reports.figures.critical_difference import save_diagram

        save_diagram(study, diagram)
    emit("\n".join(render(shown, format) for shown in tables))
    if flat:  # these formats have no place for the small print
        say("\n".join(tables[0].notes))
