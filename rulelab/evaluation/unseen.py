"""The figures of a validation, from the answers that each fold's model gave for its test rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from rulelab.data.table import as_frame
from rulelab.data.task import Task
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, listing
from rulelab.evaluation.operating_point import Costs
from rulelab.evaluation.recurrence import recurrence
from rulelab.rules.model import RuleModel
from rulelab.statistics.intervals import Estimate, Interval, mean_of, weighted_auc_of
from rulelab.text.controls import harmless
from rulelab.text.tables import aligned

BOOSTING = "gradient boosting"
_HEADINGS = {"AUC": "AUC", "ACC": "accuracy", "COST": "cost a row"}


class Answers(NamedTuple):
    """For some rows: a score for each class, and the index of the class predicted."""

    scores: np.ndarray
    predicted: np.ndarray


class Stakes(NamedTuple):
    """For each of two classes, what missing a row of it costs, and its share where in use."""

    costs: np.ndarray
    shares: np.ndarray | None

    @classmethod
    def of(cls, costs: Costs, task: Task, positive: Any) -> "Stakes":
        if len(task.classes) != 2:
            raise InputError(f"costs and a prior need two classes, not: {listing(task.labels)}")
        is_positive = np.arange(2) == task.class_index(positive)
        shares = costs.prior and np.where(is_positive, costs.prior, 1 - costs.prior)
        return cls(np.where(is_positive, costs.cost_fn, costs.cost_fp), shares)  # type: ignore[arg-type]

    def shift(self, task: Task, rows: np.ndarray) -> np.ndarray:
        """The weight for a row of each class, under which these rows have the shares in use."""
        sizes = np.bincount(task.y[rows], None if task.weights is None else task.weights[rows], 2)
        return np.ones(2) if self.shares is None else self.shares / np.where(sizes, sizes, 1)

    def of_a_row(self, task: Task, rows: np.ndarray) -> np.ndarray:
        return self.costs * self.shift(task, rows)


@dataclass(frozen=True, eq=False)
class Tested:
    """The test rows of each fold. No row is in two."""

    task: Task
    folds: list[np.ndarray]
    stakes: Stakes | None

    @cached_property
    def rows(self) -> np.ndarray:
        return np.concatenate(self.folds)

    @cached_property
    def weights(self) -> np.ndarray:
        weights = self.task.weights
        return np.ones(len(self.rows)) if weights is None else weights[self.rows] / weights.max()

    @cached_property
    def groups(self) -> np.ndarray | None:
        return None if self.task.groups is None else self.task.groups[self.rows]

    def auc(self, answers: Sequence[Answers]) -> Estimate | None:
        """The mean over the folds, by their weight: two models' scores do not rank together."""
        areas, ends = [], np.cumsum([len(rows) for rows in self.folds])
        for rows, end, (scores, _) in zip(self.folds, ends, answers, strict=True):
            part = slice(end - len(rows), end)
            if own := weighted_auc_of(self.task.y[rows], scores, self.weights[part]):
                areas.append((own, part, self.weights[part].sum()))
        if not areas:
            return None
        total = sum(size for *_, size in areas)
        value = sum(own.value * size for own, _, size in areas) / total
        influence, evidence = np.zeros((2, len(self.rows)))
        for own, part, size in areas:
            # About the mean of all folds: one positive, or one group, is always at its own fold's.
            apart = (own.value - value) * own.evidence / own.evidence.sum()
            influence[part] = (own.influence + apart) * size / total
            evidence[part] = self.weights[part] * (own.evidence > 0)
        return Estimate(value, influence, evidence)

    def figures(self, answers: Sequence[Answers]) -> dict[str, Interval]:
        figures = self._of_classes(np.concatenate([each.predicted for each in answers]))
        if (area := self.auc(answers)) is None:
            return figures
        # As groups of one, the rows of a rare class get Student's t, which so few of them need.
        groups = np.arange(len(self.rows)) if self.groups is None else self.groups
        return {"AUC": _scaled(area, groups, 100)} | figures

    def constants(self) -> dict[str, dict[str, Interval]]:
        """Always the commonest class, and always the cheapest if that is another."""
        sizes = np.bincount(self.task.y[self.rows], self.weights, len(self.task.classes))
        worth = self.stakes.of_a_row(self.task, self.rows) if self.stakes else 1
        return {
            f"always {as_text(self.task.labels[label])}": {"AUC": Interval(50.0, 50.0, 50.0)}
            | self._of_classes(np.full(len(self.rows), label))
            for label in (sizes.argmax(), (sizes * worth).argmax())
        }

    def gap(self, ahead: Sequence[Answers], behind: Sequence[Answers]) -> Interval | None:
        """The difference in AUC. It is paired, so it is surer than the two intervals suggest."""
        a, b = self.auc(ahead), self.auc(behind)
        if a is None or b is None:
            return None
        influence, evidence = a.influence - b.influence, a.evidence
        if self.groups is not None:
            influence, evidence = (np.bincount(self.groups, x) for x in (influence, evidence))
        cases = evidence.sum() ** 2 / np.square(evidence).sum()  # Kish's effective number
        variance = np.square(influence).sum()
        if cases < 2 or variance < 1e-15:
            return None
        half = stdtrit(cases - 1, 0.975) * np.sqrt(variance * cases / (cases - 1))
        ends = np.clip(a.value - b.value + np.array([0, -half, half]), -1, 1)
        return Interval(*(100 * ends).tolist())

    def _of_classes(self, predicted: np.ndarray) -> dict[str, Interval]:
        actual = self.task.y[self.rows]
        figures = {"ACC": _scaled(mean_of(predicted == actual, self.weights), self.groups, 100)}
        if stakes := self.stakes:
            worst, weights = stakes.costs.max(), stakes.shift(self.task, self.rows)[actual]
            losses = (predicted != actual) * stakes.costs[actual] / worst
            figures["COST"] = _scaled(mean_of(losses, weights * self.weights), self.groups, worst)
        return figures


def _scaled(estimate: Estimate | None, groups: np.ndarray | None, scale: float) -> Interval:
    assert estimate is not None  # every tested row has a weight above 0
    return Interval(*(float(scale * end) for end in estimate.interval(groups)))


@dataclass(frozen=True, eq=False)
class Validation:
    """What a method made of rows that it did not see.

    Attributes
    ----------
    figures : by model and then by metric, a value with its 95% interval. The method comes first.
        `AUC` and `ACC` are times 100, and `COST` is for a row.
    gap : gradient boosting's AUC less the method's.
    splits : how the rows were split, in words.
    models : the model of each fold.
    """

    method: str
    figures: dict[str, dict[str, Interval]]
    gap: Interval | None
    splits: str
    notes: Sequence[str]
    models: Sequence[RuleModel] = field(repr=False)

    @classmethod
    def of(
        cls,
        method: str,
        tested: Tested,
        own: Sequence[Answers],
        yardstick: Sequence[Answers],
        splits: str,
        notes: Sequence[str],
        models: Sequence[RuleModel],
    ) -> "Validation":
        figures = {method: tested.figures(own), BOOSTING: tested.figures(yardstick)}
        if "AUC" not in figures[method]:
            notes = [*notes, "There is no AUC, as no fold tests on more than one class."]
        gap = tested.gap(yardstick, own)
        return cls(method, figures | tested.constants(), gap, splits, notes, models)

    @property
    def auc(self) -> Interval | None:
        return self.figures[self.method].get("AUC")

    @property
    def accuracy(self) -> Interval:
        return self.figures[self.method]["ACC"]

    @property
    def cost(self) -> Interval | None:
        return self.figures[self.method].get("COST")

    def recurrence(self, model: Any, X: Any) -> np.ndarray:
        """For each rule of a fitted learner or a RuleModel, in how many folds its like recurred."""
        model = getattr(model, "rules_", model)
        return recurrence(model, self.models, as_frame(X, model.schema))

    def to_frame(self) -> pd.DataFrame:
        rows = [
            (name, metric, *interval)
            for name, figures in self.figures.items()
            for metric, interval in figures.items()
        ]
        return pd.DataFrame(rows, columns=["model", "metric", "value", "low", "high"])

    @property
    def header(self) -> list[str]:
        return [_HEADINGS[metric] for metric in self.figures[self.method]]

    @property
    def cells(self) -> dict[str, list[tuple[str, str]]]:
        """For each model and each metric of the header: the value and its interval, as text."""
        metrics = self.figures[self.method]
        return {name: [_written(m, own[m]) for m in metrics] for name, own in self.figures.items()}

    @property
    def verdict(self) -> str:
        """The price of a readable model, as a sentence."""
        if self.gap is None:
            return ""
        value, low, high = self.gap
        if abs(value) < 0.05:
            return "Gradient boosting's AUC is the same."
        side = "higher" if value > 0 else "lower"
        gap = f"Gradient boosting's AUC is {abs(value):.1f} points {side}"
        if low <= 0 <= high:
            return f"{gap}, which is within chance."
        return f"{gap} ({min(abs(low), abs(high)):.1f} to {max(abs(low), abs(high)):.1f})."

    def __str__(self) -> str:
        lines = [
            [name, *(f"{value} ({ends})" if ends else value for value, ends in cells)]
            for name, cells in self.cells.items()
        ]
        table = aligned(lines, ["", *self.header], "l" * len(lines[0]))
        ending = "\n".join(filter(None, [self.verdict, *self.notes]))
        title = f"On unseen rows ({self.splits}), with 95% intervals:"
        return harmless("\n\n".join(filter(None, [title, table, ending])))


def _written(metric: str, interval: Interval) -> tuple[str, str]:
    if metric == "COST":
        digits = max(0, 2 - int(np.floor(np.log10(interval.high))))
        value, low, high = (f"{end:,.{digits}f}" for end in interval)
    else:
        low, high = (f"{end:.1f}" for end in interval[1:])
        value = f"{interval.value:.{2 if 99.95 <= interval.value < 100 - 1e-9 else 1}f}%"
    return value, f"{low} to {high}" if interval.low < interval.high else ""
