"""The report of `rulelab discover`. Its figures are from the held-out rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rulelab.data.survival import Survival
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.discovery import Discovery
from rulelab.discovery.results import Subgroup
from rulelab.discovery.sentences import swamped
from rulelab.discovery.tables import numbered
from rulelab.reports.html.kaplan_meier import kaplan_meier
from rulelab.reports.html.page import data_facts, page
from rulelab.reports.html.plots import Plot
from rulelab.reports.html.rules import growth_plot, overlap, roc_panels
from rulelab.reports.subgroups import has_boxes, headline, pictures, title
from rulelab.rules.html import ClassCounts
from rulelab.rules.lines import RuleLine
from rulelab.rules.tally import Tally
from rulelab.statistics.intervals import Estimate
from rulelab.statistics.roc import auc, roc_curve, weighted_auc
from rulelab.text.markup import joined, tag
from rulelab.text.tables import Marked, TextTable, percent


def discovery_report(
    found: Discovery, task: Task[Target], seed: int, cautions: Sequence[str] = ()
) -> str:
    table, target = found.table(), str(task.target.name)
    measure, covers = table.header[table.header.index("held out") + 1], found.rules.covers(task.X)
    outermost = [place for place, s in enumerate(found) if s.parent is None]
    ranking = dict.fromkeys(["roc", "growth", "together"])
    if found and found.question.kind == "class" and not found.question.is_lower:
        ranking = _ranking(found, task, covers[found.held_out])
    drawn: dict[str, Any]
    if isinstance(task.target, Survival):
        drawn = {"curves": _curves(found, task.with_target(task.target), covers[found.held_out])}
    else:
        drawn = {"curves": [], "pictures": pictures(found), "has_boxes": has_boxes(found)}
    return page(
        "discovery",
        found=found,
        task=task,
        title=title(found, target),
        headline=found and headline(found, target),
        cautions=cautions,
        swamped=swamped(found.subgroups, found.question),
        measure=measure,
        subgroups=found and _illustrated(found, table, measure),
        places=[place for place, _ in numbered(found.subgroups)],
        overlap=overlap(covers[:, outermost], task.weights),
        bodies=[found.rules[place].phrases for place in outermost],
        method=[note for note in table.notes if note not in found.notes],
        facts=data_facts(task) | {"Seed": str(seed)},
        **ranking,
        **drawn,
    )


def _curves(found: Discovery, task: Task[Survival], covers: np.ndarray) -> list[Plot]:
    """Of the held-out rows in each subgroup, which `covers` has, and of the others."""
    rows = task.without_features().take(found.held_out)
    sides = ({"inside": holds, "the rest": ~holds} for holds in covers.T)
    return [kaplan_meier(rows.target, each, rows.weights) for each in sides]


def _illustrated(found: Discovery, table: TextTable, measure: str) -> TextTable:
    """The printed table with each interval under its value, and in its place a share's bar."""

    def over(text: str, under: str, kind: str = "") -> Marked:
        html = joined([tag("span", text, kind=kind), tag("small", under, kind="under")])
        return Marked(text, html, "n")

    records, total = [], sum(found.rules.class_counts)
    for s, row in zip(found, table.rows, strict=True):
        cells = dict(zip(table.header, row, strict=True))
        cells["#"] = Marked(cells["#"], kind="number")
        cells["rows"] = over(cells["rows"].text, percent(s.rule.rows / total))
        cells[measure] = over(cells[measure].text, cells["95% interval"].text, "best")
        if isinstance(s, Subgroup):
            cells["95% interval"] = _share_bar(s)
        else:
            del cells["95% interval"]
        if len(found.targets) == 1:
            cells.pop("class", None)  # the title names it
        records.append(cells)
    names = {"rows": "all rows", "95% interval": "0 to 100%"}
    return TextTable([names.get(n, n) for n in records[0]], [[*r.values()] for r in records])


def _share_bar(subgroup: Subgroup) -> Marked:
    low, high = subgroup.interval
    marks = {
        "": f"width:{subgroup.share:.1%}",
        "interval": f"left:{low:.1%};right:{1 - high:.1%}",
        "base": f"left:{subgroup.base_share:.1%}",
    }
    parts = (tag("b", kind=kind, style=style) for kind, style in marks.items())
    return Marked("", tag("div", *parts, kind="bar estimate"), "shares")


def _ranking(found: Discovery, task: Task[Target], covers: np.ndarray) -> dict[str, Any]:
    """How well the subgroups, whose `covers` are of the held-out rows, pick out their classes."""
    model, rows = found.rules, task.without_features().take(found.held_out).of_classes()
    actual, weights, counts = rows.y, rows.weights, Tally(rows).weighted

    def scores(size: int) -> np.ndarray:
        """Rows x classes: the best share on the other rows, of the first subgroups that hold."""
        best = np.zeros((len(actual), len(model.classes)))
        for s, head, holds in zip(list(found)[:size], model.heads, covers.T, strict=False):
            assert isinstance(s, Subgroup)
            share = (s.rule.correct - s.correct) / (s.rule.rows - s.held_out)
            best[:, head] = np.maximum(best[:, head], holds * share)
        return best

    def area(size: int) -> Estimate | None:
        if len(found.targets) > 1:
            return weighted_auc(actual, scores(size), weights)
        return auc(actual == model.heads[0], scores(size)[:, model.heads[0]], weights)

    everyone, heads = rows.target.sizes(weights), model.heads.tolist()
    places: list[Any] = [place for place, _ in numbered(found.subgroups)]
    listed = [
        RuleLine(place, rule.phrases, head, counts(holds))
        for place, rule, head, holds in zip(places, model, heads, covers.T, strict=True)
    ]
    final, covered = scores(len(found)), counts(covers.sum(axis=1) > 0)
    curves = {head: roc_curve(actual == head, final[:, head], weights) for head in heads}
    together = covered.sum() / everyone.sum(), covered[heads[0]] / everyone[heads[0]]
    classes = ClassCounts.of(model.classes, everyone, found.targets[0])
    return {
        "roc": roc_panels(classes, listed, curves),
        "growth": growth_plot("subgroups", area, len(found)),
        "together": together if len(found.targets) == 1 else None,
    }
