"""The report of `rulelab fit`: the method on unseen rows, then the model on its training rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from rulelab.data.leaks import Leak
from rulelab.data.task import Task
from rulelab.evaluation.unseen import Validation
from rulelab.learners.base import RuleLearner
from rulelab.reports.html.page import data_facts, page
from rulelab.reports.html.rules import ClassCounts, RuleRow, growth_plot, overlap, roc_panels
from rulelab.rules.card import Card
from rulelab.rules.model import RuleModel
from rulelab.statistics.intervals import Estimate
from rulelab.statistics.roc import auc, roc_curve, weighted_auc

_GROWTH_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class _Rows:
    """The training rows under a model. Their `weights`, if they have any, average 1."""

    model: RuleModel
    covers: np.ndarray
    actual: np.ndarray
    weights: np.ndarray | None

    def counts(self, rows: Any = slice(None)) -> np.ndarray:
        weights = None if self.weights is None else self.weights[rows]
        return np.bincount(self.actual[rows], weights, len(self.model.classes))

    def counted(self, rule: RuleRow, rows: Any) -> RuleRow:
        size = None if self.weights is None else int(rows.sum())
        return rule._replace(counts=self.counts(rows), rows=size)

    def sample(self, most: int) -> "_Rows":
        rows = np.random.default_rng(0).permutation(len(self.actual))[:most]
        weights = None if self.weights is None else self.weights[rows]
        return _Rows(self.model, self.covers[rows], self.actual[rows], weights)


def model_report(
    learner: RuleLearner,
    task: Task,
    notes: Sequence[str] = (),
    validation: Validation | None = None,
    leaks: Sequence[Leak] = (),
) -> str:
    """`task` is what the learner was fitted on."""
    model: RuleModel = learner.rules_
    combiner = model.combination
    covers, actual = model.covers(task.X), task.y
    weights = None if task.weights is None else task.weights / task.weights.mean()
    training = _Rows(model, covers, actual, weights)
    probabilities = combiner.probabilities(covers)
    predicted = model.predicted(probabilities)
    card = model.tables[0].label if model.tables else None
    classes = ClassCounts.of(model.classes, training.counts(), task.target.chosen_label or card)
    listed = [
        training.counted(RuleRow(number, rule.phrases, head, np.empty(0)), covers[:, number - 1])
        for number, (rule, head) in enumerate(zip(model, model.heads.tolist(), strict=True), 1)
    ]
    # A rule in a list speaks only for the rows that reach it.
    reached = combiner.deciders(covers) if combiner.is_list else covers
    rows = [
        training.counted(shown, taken)._replace(says=combiner.says(rule) + "*" * (not rule.proven))
        for rule, shown, taken in zip(model, listed, reached.T, strict=True)
    ]
    if validation:
        times, folds = validation.recurrence(model, task.X), len(validation.models)
        rows = [row._replace(recurred=f"{times[row.number - 1]} of {folds}") for row in rows]
    (usual,) = model.predicted(np.array([combiner.fallback])).tolist()
    otherwise = f"{model.default[usual]:.3f}" if combiner.unit == "probability" else ""
    default = RuleRow(0, [], usual, np.empty(0), otherwise)
    targets = range(len(model.classes)) if classes.focus is None else [classes.focus]
    curves = {t: roc_curve(actual == t, probabilities[:, t], weights) for t in targets}
    settings = ", ".join(f"{name}={value}" for name, value in learner.get_params().items())
    return page(
        "model",
        name=type(learner).__name__,
        model=model,
        task=task,
        notes=notes,
        validation=validation,
        leaks=leaks,
        is_weighted=weights is not None,
        classes=classes,
        combiner=combiner,
        accuracy=np.average(predicted == actual, weights=weights),
        auc=getattr(weighted_auc(actual, probabilities, weights), "value", None),
        by_class=list(_by_class(training, classes, predicted)),
        rows=rows,
        cards=[(each, _lines(each, rows), _called(model, each)) for each in combiner.cards],
        default=training.counted(default, ~covers.any(axis=1)),
        listed=listed,
        roc=roc_panels(classes, listed, curves),
        growth=growth_plot("rules", partial(_area, training.sample(_GROWTH_ROWS)), len(model)),
        sampled=_GROWTH_ROWS if len(actual) > _GROWTH_ROWS else None,
        overlap=overlap(covers, weights),
        facts=data_facts(task) | {"Settings": settings},
    )


def _lines(card: Card, rows: Sequence[RuleRow]) -> list[RuleRow]:
    return [
        rows[line.number - 1]._replace(aside=line.aside, joins_next=line is not group[-1])
        for group in card.groups
        for line in group
    ]


def _called(model: RuleModel, card: Card) -> list[int]:
    """The totals at which the only card, of two classes, predicts its own."""
    if len(model.tables) > 1 or len(model.classes) != 2:
        return []
    head, chances = model.classes.index(card.label), np.array([*card.chances.values()])
    both = np.column_stack([(1 - chances).round(15), chances])[:, :: 1 if head else -1]
    return np.array([*card.chances])[model.predicted(both) == head].tolist()


def _by_class(training: _Rows, classes: ClassCounts, predicted: np.ndarray) -> Iterator[tuple]:
    """Each class's name, rows, recall, times predicted and precision."""
    right = training.counts(predicted == training.actual)
    for at, name in enumerate(classes.names):
        parts = [
            (rows.sum(), right[at] / size if (size := training.counts(rows).sum()) else None)
            for rows in (training.actual == at, predicted == at)
        ]
        yield name, *parts[0], *parts[1]


def _area(training: _Rows, size: int) -> Estimate | None:
    """The AUC of the model cut short after `size` rules."""
    model, actual, weights = training.model, training.actual, training.weights
    if len(model.tables) > 1:  # part of one card cannot be weighed against another
        return None
    rules, first = model.rules[:size], training.covers[:, :size]
    if model.tables:
        return auc(actual == model.heads[0], first @ np.array([r.weight for r in rules]), weights)
    left = training.counts(~first.any(axis=1))
    default = model.default if size == len(model) or not left.any() else tuple(left / left.sum())
    cut_short = replace(model.combination, rules=rules, default=default)
    return weighted_auc(actual, cut_short.probabilities(first), weights)
