"""The report of `rulelab discover`. Its figures are from the held-out rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.discovery import Discovery
from rulelab.discovery.results import Subgroup
from rulelab.discovery.sentences import swamped
from rulelab.discovery.tables import numbered
from rulelab.reports.html.page import data_facts, page
from rulelab.reports.html.rules import ClassCounts, RuleRow, growth_plot, overlap, roc_panels
from rulelab.reports.subgroups import has_boxes, headline, pictures, title
from rulelab.statistics.intervals import Estimate
from rulelab.statistics.roc import auc, roc_curve, weighted_auc


def discovery_report(
    found: Discovery, task: Task[Target], seed: int, cautions: Sequence[str] = ()
) -> str:
    table, target = found.table(), str(task.target.name)
    header, covers = list(table.header), found.rules.covers(task.X)
    lines = zip(found, numbered(found.subgroups), table.texts(), strict=True)
    outermost = [place for place, s in enumerate(found) if s.parent is None]
    facts = data_facts(task) | {"Seed": str(seed)}
    ranking = dict.fromkeys(["roc", "growth", "together"])
    if found and found.question.kind == "class" and not found.question.is_lower:
        ranking = _ranking(found, task, covers[found.held_out])
    return page(
        "discovery",
        found=found,
        task=task,
        title=title(found, target),
        headline=found and headline(found, target),
        cautions=cautions,
        swamped=swamped(found.subgroups, found.question),
        label=header[2] if len(found.targets) > 1 else None,
        measure=header[header.index("held out") + 1],
        others=header[header.index("base") :],
        rows=[(s, own.phrases, dict(zip(header, row, strict=True))) for s, (_, own), row in lines],
        pictures=pictures(found),
        has_boxes=has_boxes(found),
        overlap=overlap(covers[:, outermost], task.weights),
        listed=[{"conditions": found.rules[place].phrases} for place in outermost],
        method=[note for note in table.notes if note not in found.notes],
        facts=facts,
        **ranking,
    )


def _ranking(found: Discovery, task: Task[Target], covers: np.ndarray) -> dict[str, Any]:
    """How well the subgroups, whose `covers` are of the held-out rows, pick out their classes."""
    model, actual = found.rules, task.y[found.held_out]
    weights = None if task.weights is None else task.weights[found.held_out]

    def counts(rows: Any) -> np.ndarray:
        own = None if weights is None else weights[rows]
        return np.bincount(actual[rows], own, len(model.classes))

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

    everyone, heads = counts(slice(None)), model.heads.tolist()
    places: list[Any] = [place for place, _ in numbered(found.subgroups)]
    listed = [
        RuleRow(place, rule.phrases, head, counts(holds))
        for place, rule, head, holds in zip(places, model, heads, covers.T, strict=True)
    ]
    final, covered = scores(len(found)), counts(covers.any(axis=1))
    curves = {head: roc_curve(actual == head, final[:, head], weights) for head in heads}
    together = covered.sum() / everyone.sum(), covered[heads[0]] / everyone[heads[0]]
    return {
        "roc": roc_panels(
            ClassCounts.of(model.classes, everyone, found.targets[0]), listed, curves
        ),
        "growth": growth_plot("subgroups", area, len(found)),
        "together": together if len(found.targets) == 1 else None,
    }
