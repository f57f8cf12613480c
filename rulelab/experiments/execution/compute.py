"""A cell's result, as a pure function of the task, the fold and the settings."""

import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import numpy as np
import pandas as pd
from pydantic import ValidationError

from rulelab.data.folds import Fold
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError
from rulelab.evaluation.measures import ALWAYS_MEASURED
from rulelab.evaluation.prediction import Fitted, ModelSize, Prediction, fit_predict
from rulelab.evaluation.tuning import best_method
from rulelab.experiments.execution.axes import training_rows
from rulelab.experiments.execution.cell import Cell, Result, Summary, TestedRule
from rulelab.experiments.execution.packing import packed, rules_json, rules_of, unpacked
from rulelab.experiments.plugins.fitted import FittedLearner
from rulelab.experiments.plugins.metric import Metric
from rulelab.experiments.plugins.seeds import drawing_apart, seed_globally
from rulelab.learners.common.encoding import Encoder
from rulelab.rules.model import RuleModel
from rulelab.rules.profile import without_profiles


def run_cell(cell: Cell, task: Task[Target], fold: Fold, with_imported: bool = False) -> Result:
    """Imported measures wait until the fit is stored, so that no fault of theirs costs it."""
    seed_globally(cell.seed)
    with without_profiles(), _noting_warnings() as messages:
        with_training = any(metric.on_training for metric in cell.metrics)
        said = fit_predict(partial(_tuned, cell), *_sides(cell, task, fold), with_training)
        model = cast(FittedLearner, said.model)
        rules, size = model.rules, model.size
    metrics = {name: Metric(name, name) for name in ALWAYS_MEASURED}
    metrics |= {m.name: m for m in cell.metrics if with_imported or not m.is_imported}
    summary = Summary({}, model.chosen, messages, said.seconds or 0, size, model.rules_are_encoded)
    summary = _with_scores(cell, said, summary, metrics.values())
    training = packed(said.training) if said.training else None
    result = Result(summary, None, None, packed(said), training=training)
    if rules is None:
        return result
    return result._replace(text=str(rules), rules=_tested(said, rules), model=rules_json(rules))


def measured_again(cell: Cell, task: Task[Target], fold: Fold, stored: Result) -> Result:
    """A stored cell, with the scores that it lacks, so that another measure refits nothing."""
    train, test = _sides(cell, task, fold)
    try:
        rules = rules_of(stored.model)
    except ValidationError:
        return run_cell(cell, task, fold, with_imported=True)
    summary = stored.summary
    size = summary.size and ModelSize(*summary.size)
    model = _Stored(rules, size, train.X if summary.rules_are_encoded else None)

    def prediction(data: bytes, rows: Task[Target]) -> Prediction[Target]:
        said = unpacked(data, rows.target, rows.weights is not None)
        return replace(said, rows=rows, model=model, seconds=summary.fit_seconds)

    training = prediction(stored.training, train) if stored.training else None
    said = replace(prediction(stored.predictions, test), training=training)
    return stored._replace(summary=_with_scores(cell, said, summary, cell.lacking(summary)))


@dataclass
class _Stored(Fitted):
    """What a cell keeps of its learner."""

    rules: RuleModel | None = None
    size: ModelSize | None = None
    encoded: pd.DataFrame | None = None  # the training rows, if the rules test their encoding

    def as_the_rules_see(self, rows: Task[Target]) -> pd.DataFrame | np.ndarray:
        return rows.X if self.encoded is None else Encoder().fit(self.encoded).transform(rows.X)


def _sides(cell: Cell, task: Task[Target], fold: Fold) -> tuple[Task[Target], Task[Target]]:
    task = task.with_target(task.target.settled())
    return training_rows(task, fold, cell.algorithm.axes, cell.seed), task.take(fold.test)


def _tuned(cell: Cell, train: Task[Target]) -> FittedLearner:
    """With the candidate that does best on folds of the training rows, if there are several."""
    algorithm, tune, metric = cell.algorithm, cell.algorithm.tune, cell.tuned_by
    methods = [partial(FittedLearner, algorithm, each) for each in algorithm.candidates()]
    if tune is None or metric is None:
        return methods[0](train)
    measure = metric.measure()

    def merit(said: Prediction[Target]) -> float | None:
        value = _score(cell, metric, said.counted_by(cell.convention))
        return None if value is None else measure.merit(value)

    best = best_method(methods, train, merit, tune.folds, cell.seed, metric.on_training)
    if best is None:
        raise InputError(f"{tune.metric} is undefined on every inner fold. Tune another metric")
    return methods[best](train)


def _tested(said: Prediction[Target], rules: RuleModel) -> list[TestedRule]:
    covers = rules.covers(said.model.as_the_rules_see(said.rows)).T
    if rules.readout:
        pairs = zip(rules, covers.sum(axis=1).tolist(), strict=True)
        return [TestedRule(rule.body, as_text(rule.label), [n], rule.weight) for rule, n in pairs]
    counts = (np.bincount(said.actual[rows], minlength=said.scores.shape[1]) for rows in covers)
    return [
        TestedRule(rule.body, as_text(label), own.tolist())
        for rule, label, own in zip(rules, rules.favoured_labels, counts, strict=True)
    ]


def _score(cell: Cell, metric: Metric, said: Prediction[Target]) -> float | None:
    with nullcontext() if metric.is_built_in else drawing_apart(cell.seed):
        return metric.value(said)


def _with_scores(
    cell: Cell, said: Prediction[Target], summary: Summary, metrics: Collection[Metric]
) -> Summary:
    said, remarks = said.counted_by(cell.convention), dict(summary.remarks)
    with _noting_warnings() as messages:
        scores = {metric.name: metric.value(said) for metric in metrics if metric.is_built_in}
    for metric in metrics:
        if not metric.is_built_in:
            with _noting_warnings() as remarks[metric.name]:
                scores[metric.name] = _score(cell, metric, said)
    return summary._replace(
        scores=summary.scores | scores,
        bases={**summary.bases, **{metric.name: cell.basis(metric) for metric in metrics}},
        warnings=list(dict.fromkeys([*summary.warnings, *messages])),
        remarks=remarks,
    )


@contextmanager
def _noting_warnings() -> Iterator[list[str]]:
    """The list is filled, with each message once, when the block ends."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        yield messages
    messages += dict.fromkeys(str(warning.message).strip() for warning in caught)
