"""The report of a cross-validated run."""

import base64
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from rulelab.comparison.curves import AXES, Against, curve
from rulelab.comparison.labels import parsed
from rulelab.comparison.notes import twin_notes, unit_notes
from rulelab.comparison.ranking import rank
from rulelab.comparison.study import Study
from rulelab.data.positive import REST
from rulelab.errors import InputError, listing
from rulelab.evaluation.measures import TRAIN, Measure
from rulelab.evaluation.prediction import Prediction
from rulelab.experiments.execution.cell import TestedRule
from rulelab.experiments.folder import ResultFolder
from rulelab.reports.figures import figure_bytes
from rulelab.reports.figures.critical_difference import diagram
from rulelab.reports.figures.curves import COLUMN, PAGE, curve_figure
from rulelab.reports.html.page import page
from rulelab.reports.html.plots import Pen, Plot
from rulelab.reports.html.rules import roc_points
from rulelab.reports.tables.curves import curve_table
from rulelab.reports.tables.scores import measure_table, summary_table
from rulelab.reports.tables.training import gap_table, paired
from rulelab.rules.html import ClassCounts
from rulelab.rules.lines import RuleLine
from rulelab.statistics.roc import roc_curve
from rulelab.text.markup import tag
from rulelab.text.tables import Marked, Shown, TextTable, number

_FP_RATES = np.r_[0:0.1:0.01, 0.1:1.001:0.025].clip(0, 1)
_MOST_POINTS = 100

Means = dict[str, dict[str, float]]  # by measure, then algorithm


class CurveView(NamedTuple):
    title: str
    wide: str
    narrow: str  # for a phone, where the wide one's text would be too small
    caption: str
    table: TextTable


class FoldModel(NamedTuple):
    """One algorithm's rules in its first fold, counted on that fold's test rows."""

    algorithm: str
    classes: ClassCounts
    rules: list[RuleLine]
    plot: Plot


def run_report(folder: ResultFolder) -> str:
    manifest = folder.manifest
    study = folder.study
    pens = {label: Pen.number(at) for at, label in enumerate(study.algorithms)}
    measures = [measure for measure in study.measures if study.measured(measure)]
    shared = {m.name: study.shared_datasets(m, study.measured(m)) for m in measures}
    means = {m.name: _means(study, m, shared[m.name]) for m in measures if shared[m.name]}
    averaged = [measure for measure in measures if measure.name in means]
    if gaps := gap_table(study, paired(study)):
        trained = [TRAIN + measure.name for measure in paired(study)]
        averaged = [measure for measure in averaged if measure.name not in trained]
    main = min(averaged, key=lambda m: _precedence(m, len(shared[m.name])), default=None)
    main = main and main.sized(list(means[main.name].values()))
    ranking = None
    if main and len(means[main.name]) > 1 and study.size(shared[main.name]) > 1:
        ranking = rank(study, main)
    side = 320 if len(study.datasets) < 3 else 160
    of_classes = [name for name in study.datasets if manifest.datasets[name].classes]
    datasets = {name: _dataset(folder, name, pens, side) for name in of_classes}
    cards = {name: _cards(folder, name) for name in study.datasets if name not in of_classes}
    return page(
        "run",
        manifest=manifest,
        study=study,
        pens=pens,
        special={name: data for name, data in manifest.datasets.items() if data.roles},
        main=main,
        means=means,
        shared=shared,
        overview=_overview(study, averaged, means, shared),
        gaps=gaps,
        trade_offs=list(_curve_views(study, main)) if main else [],
        ranking=ranking,
        diagram=ranking and _embedded(diagram(ranking)),
        summary=summary_table(study),
        tables=[measure_table(study, measure) for measure in measures],
        curves=[plot for plot, _ in datasets.values() if plot.lines],
        models={name: models for name, (_, models) in datasets.items() if models},
        of_classes=of_classes,
        cards={name: own for name, own in cards.items() if own},
        setup=_setup(folder),
        failures=Counter((f.algorithm, f.dataset, f.cause) for f in manifest.failures),
    )


def _precedence(measure: Measure, datasets: int) -> tuple[bool, ...]:
    """The report leads with AUC, ACC, or else the first measure of predictions on test rows; if it
    can, with one whose mean is not over unlike units."""
    name, is_mixed = measure.name, measure.has_units and datasets > 1
    is_aside = name.startswith(TRAIN), name == "TIME", measure.needs_rules
    return name != "AUC", name != "ACC", *is_aside, is_mixed


def _means(study: Study, measure: Measure, datasets: list[str]) -> dict[str, float]:
    """Each algorithm's mean over the data sets, best first."""
    means = {a: study.average(measure, a, datasets) or 0.0 for a in study.measured(measure)}
    return dict(sorted(means.items(), key=lambda item: -measure.merit(item[1])))


def _overview(
    study: Study, measures: list[Measure], means: Means, shared: dict[str, list[str]]
) -> TextTable:
    def cell(measure: Measure, label: str) -> Shown:
        own = means[measure.name]
        if label not in own:
            return Shown("–")
        is_best = len(own) > 1 and np.isclose(
            own[label], next(iter(own.values())), rtol=1e-9, atol=0
        )
        digits = measure.sized(list(own.values())).digits
        return Shown(f"{own[label]:z.{digits}f}", own[label], bool(is_best))

    titles = "; ".join(f"{m.name}: {m.title}" for m in measures if m.title)
    small_print = [f"{titles}{titles and '. '}The best is in bold."]
    small_print += unit_notes(study, measures, tested=False)
    small_print += twin_notes(study, *(shared[m.name] for m in measures))
    if partial := [m.name for m in measures if len(shared[m.name]) < len(study.datasets)]:
        sizes = listing(f"{name} {study.size(shared[name])}" for name in partial)
        small_print.append(f"Data sets with a gap are left out of a mean. Those used: {sizes}.")
    return TextTable(
        ["algorithm", *(measure.name for measure in measures)],
        [[label, *(cell(measure, label) for measure in measures)] for label in study.algorithms],
        notes=small_print,
    )


def _curve_views(study: Study, measure: Measure) -> Iterator[CurveView]:
    """Against size, and against each axis of the config."""
    sizes = {m.name: m for m in study.measures if m != measure and study.measured(m)}
    subjects: dict[str, Against] = {}
    for name in filter(sizes.__contains__, ("SIZE", "CONDITIONS")):
        subjects[f"{name.title()} against {measure.name}"] = sizes[name]
    for name, axis in AXES.items():
        if len({parsed(label).settings.get(name) for label in study.algorithms} - {None}) > 1:
            subjects[f"{measure.name} against {axis.title}"] = name
    for title, against in subjects.items():
        with suppress(InputError):  # no data set has them all, as the tables show
            drawn = curve(study, measure, against)
            wide, narrow = (_embedded(curve_figure(drawn, w, False)) for w in (PAGE, COLUMN))
            yield CurveView(title, wide, narrow, " ".join(drawn.caption), curve_table(drawn))


def _embedded(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(figure_bytes(figure, 'svg')).decode()}"


def _setup(folder: ResultFolder) -> tuple[TextTable, TextTable]:
    """The algorithms, and the data sets."""
    algorithms, datasets = [], []
    for label, algorithm in folder.manifest.algorithms.items():
        text = ", ".join(f"{name}={value}" for name, value in algorithm.params.items())
        text += "; others tuned within each fold" * bool(algorithm.chosen)
        settings = Marked(text, tag("small", text), "body")
        algorithms.append([label, settings, number(algorithm.fit_seconds, 1)])
    for name, data in folder.manifest.datasets.items():
        split = data.split.description if data.split else "stratified"
        sizes = Shown(f"{data.rows:,}"), data.columns, len(data.classes) or data.target().noun
        fingerprint = Marked(data.fingerprint, tag("code", data.fingerprint), "n")
        datasets.append([name, split, *sizes, fingerprint])
    target = "classes" if data.classes else "target"  # all are of one kind
    return (
        TextTable(["algorithm", "parameters", "CPU seconds"], algorithms),
        TextTable(["data set", "split", "rows", "columns", target, "fingerprint"], datasets),
    )


def _cards(folder: ResultFolder, name: str) -> dict[str, str]:
    """Without classes: each algorithm's rules in its first fold, as `fit` prints them."""
    firsts = {
        a: next(iter(folder.cells(name, a).values()), None) for a in folder.manifest.algorithms
    }
    return {label: cell.text for label, cell in firsts.items() if cell and cell.text}


def _dataset(
    folder: ResultFolder, name: str, pens: dict[str, Pen], side: int
) -> tuple[Plot, list[FoldModel]]:
    """Every algorithm's ROC curve, and the rules of those that have any."""
    record = folder.manifest.datasets[name]
    failed = {failure.algorithm for failure in folder.manifest.failures if failure.dataset == name}
    plot, models = Plot.roc(name, side), []
    for label in (label for label in pens if label not in failed):
        results = list(folder.cells(name, label).values())
        if not results:
            continue

        said = [folder.prediction(name, result) for result in results]
        counts = sum(each.target.counts for each in said)
        focus = ClassCounts.of(record.classes, counts, record.positive).focus
        if len(mean := _mean_curve(said, focus)):
            plot.line(mean, pens[label], label)
        if results[0].rules:
            classes = ClassCounts(record.classes, said[0].target.counts, focus)
            rules = [_line(n, rule, record.classes) for n, rule in enumerate(results[0].rules, 1)]
            own = Plot.roc(f"{label} on {name}", 160)
            unweighted = said[0].rows.with_roles(weight=None)  # as its points are
            own.line(_mean_curve([replace(said[0], rows=unweighted)], focus))
            own.scatter(roc_points(classes, rules[:_MOST_POINTS]))
            models.append(FoldModel(label, classes, rules, own))
    return plot, models


def _line(number: int, rule: TestedRule, classes: list[str]) -> RuleLine:
    """On one of several cards, a rule may speak against a class."""
    heads = {REST.format(name): at for at, name in enumerate(classes)}
    heads |= {name: at for at, name in enumerate(classes)}
    line = RuleLine(number, [rule.body], heads[rule.label], rule.counts)
    return line if rule.label in classes else line._replace(aside="against this class")


def _mean_curve(predictions: list[Prediction], focus: int | None) -> np.ndarray:
    """In percent. The curves are averaged, as scores from different folds do not rank together.

    With no class in focus, each class's curve counts by its rows, as in the AUC.
    """
    curves: list[tuple[np.ndarray, int]] = []
    for said in predictions:
        actual, scores, weights = said.actual, said.scores, said.rows.weights
        sizes = np.bincount(actual, weights)
        for target in np.flatnonzero(sizes) if focus is None else [focus]:
            own = roc_curve(actual == target, scores[:, target], weights)
            if len(own) and np.isfinite(scores).all():
                curves.append((own, sizes[target] if focus is None else 1))
    if len(curves) < 2:
        return 100 * curves[0][0] if curves else np.empty((0, 2))
    rates = [np.interp(_FP_RATES, *own.T) for own, _ in curves]
    mean = np.average(rates, axis=0, weights=[weight for _, weight in curves])
    return 100 * np.vstack([(0, 0), np.column_stack([_FP_RATES, mean])])
