"""The report of `rulelab discover`. Its figures are from the held-out rows."""

import numpy as np

from rulelab.data.dataset import Dataset
from rulelab.data.examples import Examples
from rulelab.evaluation.discovery import Discovery
from rulelab.evaluation.roc import auc, roc_curve
from rulelab.reports.html.page import data_facts, page
from rulelab.reports.html.rules import Classes, Listed, growth_plot, overlap, roc_panels
from rulelab.reports.subgroups import method_notes, subgroup_table


def discovery_report(found: Discovery, dataset: Dataset, seed: int) -> str:
    model = found.rules
    everywhere = model.covers(dataset.X)
    covers = everywhere[found.held_out]
    actual = Examples.of(dataset.X[[]], dataset.y).y[found.held_out]

    def counts(rows: np.ndarray) -> np.ndarray:
        return np.bincount(rows, minlength=len(model.classes))

    def scores(rules: np.ndarray) -> np.ndarray:
        """A row ranks by the best subgroup that holds it, judged without the held-out rows."""
        searched = [(s.rule.correct - s.correct) / (s.rule.rows - s.held_out) for s in found]
        return (covers[:, rules] * np.array(searched)[rules]).max(axis=1)

    classes = Classes.of(model.classes, counts(actual), found.targets[0])
    listed = [
        Listed(at + 1, [str(c) for c in rule.conditions], head, counts(actual[covers[:, at]]))
        for at, (rule, head) in enumerate(zip(model, model.heads.tolist(), strict=True))
    ]
    curves = {
        head: roc_curve(actual == head, scores(np.flatnonzero(model.heads == head)))
        for head in set(model.heads.tolist())
    }
    together, areas = None, {}
    if found and len(found.targets) == 1:
        is_positive, is_covered = actual == model.heads[0], covers.any(axis=1)
        together = is_covered.mean(), is_covered[is_positive].mean()
        areas = {
            size: auc(is_positive, scores(np.arange(size))) for size in range(1, len(found) + 1)
        }
    return page(
        "discovery",
        found=found,
        dataset=dataset,
        together=together,
        rows=list(zip(found, listed, subgroup_table(found).texts(), strict=True)),
        roc=roc_panels(classes, listed, curves),
        growth=growth_plot("subgroups", areas),
        overlap=overlap(everywhere),
        listed=listed,
        method=method_notes(found),
        facts=data_facts(dataset) | {"Seed": str(seed)},
    )
