"""Scores from what a cell keeps of its fit, so that another measure refits nothing."""

import math
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from rulelab.data.dataset import Dataset
from rulelab.errors import InputError, warn
from rulelab.evaluation.measures import measure
from rulelab.evaluation.own_measures import FoldAnswers
from rulelab.experiments.execution.cell import Cell, Predictions, Summary
from rulelab.experiments.execution.metric import Metric
from rulelab.experiments.plugins.failures import cause
from rulelab.experiments.plugins.seeds import drawing_apart
from rulelab.learners.encoding import Encoder
from rulelab.rules.model import RuleModel

Scores = dict[str, float | None]


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted learner as the measures see it. `training` is absent unless one has needed it."""

    cell: Cell
    classes: list[str]
    summary: Summary
    rules: RuleModel | None
    train_rows: Dataset
    test_rows: Dataset
    test: Predictions
    training: Predictions | None

    def score(self, metric: Metric) -> float | None:
        if metric.is_built_in:
            return self.built_in([metric])[metric.name]
        rows, said = self._side(metric.on_training)
        about = [*self.classes], self.cell.positive, self.rules, self.as_the_rules_see
        with drawing_apart(self.cell.seed):
            return _own(metric, FoldAnswers(rows, said.predicted, said.probabilities, *about))

    def built_in(self, metrics: list[Metric]) -> Scores:
        """Together, since they share most of their work."""
        found: Scores = {}
        for on_training in {metric.on_training for metric in metrics}:
            side = [metric for metric in metrics if metric.on_training == on_training]
            values = self._measured([metric.source for metric in side], *self._side(on_training))
            found |= {metric.name: values[metric.source] for metric in side}
        return found

    def as_the_rules_see(self, rows: Dataset) -> Any:
        if self.summary.rules_are_encoded:
            return Encoder().fit(self.train_rows.X).transform(rows.X)
        return rows.X

    def _side(self, on_training: bool) -> tuple[Dataset, Predictions]:
        if not on_training:
            return self.test_rows, self.test
        assert self.training is not None
        return self.train_rows, self.training

    def _measured(self, names: list[str], rows: Dataset, said: Predictions) -> Scores:
        predicted = np.array(self.classes, dtype=object)[said.predicted]
        asked = names, self.rules, self.as_the_rules_see(rows), rows.y
        answers = self.classes, said.probabilities, predicted
        found = measure(*asked, *answers, *self.cell.convention, rows.weights, self.cell.positive)
        if size := self.summary.size:
            found["SIZE"] = float(size[0] + self.cell.convention.count_default_rule)
            found["CONDITIONS"] = float(size[1])
        return found | {"TIME": round(self.summary.fit_seconds, 6)}


def lacking(summary: Summary, cell: Cell) -> list[Metric]:
    """The cell's metrics that have no score yet, or one that was taken another way."""
    return [m for m in cell.metrics if summary.bases.get(m.name) != cell.basis(m)]


def with_scores(fit: Fit, metrics: Collection[Metric]) -> Summary:
    with noting_warnings() as messages:
        scores = fit.built_in([metric for metric in metrics if metric.is_built_in])
    remarks = dict(fit.summary.remarks)
    for metric in metrics:
        if not metric.is_built_in:
            with noting_warnings() as remarks[metric.name]:
                scores[metric.name] = fit.score(metric)
    return fit.summary._replace(
        scores=fit.summary.scores | scores,
        bases={**fit.summary.bases, **{m.name: fit.cell.basis(m) for m in metrics}},
        warnings=list(dict.fromkeys([*fit.summary.warnings, *messages])),
        remarks=remarks,
    )


@contextmanager
def noting_warnings() -> Iterator[list[str]]:
    """The list is filled, with each message once, when the block ends."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield messages
    messages += dict.fromkeys(str(warning.message).strip() for warning in caught)


def _own(metric: Metric, fold: FoldAnswers) -> float | None:
    try:
        value = metric.function()(fold)
    except (Exception, SystemExit) as error:
        if metric.is_imported or not isinstance(error, ValueError | TypeError):
            raise InputError(f"{metric.source}: {cause(error, metric.sources)}") from None
        warn(f"{metric.source} is undefined: {error}")  # as is `precision` on three classes
        return None
    if not isinstance(value, Real | np.bool_ | None):
        raise InputError(f"{metric.source} gave a {type(value).__name__}, not a number or None")
    if value is not None and math.isinf(value):
        warn(f"{metric.source} is infinite, which counts as undefined")
    return round(float(value), 12) + 0.0 if value is not None and math.isfinite(value) else None
