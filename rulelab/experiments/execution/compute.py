"""A cell's result, as a pure function of the data, the fold and the settings."""

from dataclasses import replace
from typing import Any

import numpy as np
from pydantic import ValidationError

from rulelab.data.dataset import Dataset
from rulelab.data.memo import unshared_time
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError
from rulelab.evaluation.folds import Fold
from rulelab.evaluation.measures import ALWAYS_MEASURED
from rulelab.evaluation.splits import tuning_folds
from rulelab.experiments.execution.axes import training_rows
from rulelab.experiments.execution.cell import (
    Cell,
    Material,
    Predictions,
    Result,
    Summary,
    TestedRule,
)
from rulelab.experiments.execution.metric import Metric
from rulelab.experiments.execution.scoring import Fit, lacking, noting_warnings, with_scores
from rulelab.experiments.plugins.fitted import Fitted
from rulelab.experiments.plugins.seeds import seed_globally
from rulelab.rules.model import RuleModel
from rulelab.rules.profile import without_profiles

Rows = tuple[np.ndarray, Dataset]  # their numbers, and themselves


def run_cell(cell: Cell, dataset: Dataset, fold: Fold) -> Result:
    """Imported measures wait until the fit is stored, so that no fault of theirs costs it."""
    return _result(_tuned_fit(cell, dataset, fold), [m for m in cell.metrics if not m.is_imported])


def measured_again(cell: Cell, dataset: Dataset, fold: Fold, stored: Result) -> Result:
    """A stored cell, with the scores that it lacks."""
    assert stored.material is not None
    try:
        rules = stored.material.rules
    except ValidationError:
        return _result(_tuned_fit(cell, dataset, fold), [*cell.metrics])
    train = training_rows(dataset, fold, cell.algorithm.axes, cell.seed)[1]
    model = cell, dataset.classes, stored.summary, rules
    fit = Fit(*model, train, dataset.take(fold.test), stored.predictions, stored.material.training)
    return stored._replace(summary=with_scores(fit, lacking(stored.summary, cell)))


def _tuned_fit(cell: Cell, dataset: Dataset, fold: Fold) -> Fit:
    seed_globally(cell.seed)
    classes = dataset.classes
    with without_profiles(), noting_warnings() as messages:
        train = training_rows(dataset, fold, cell.algorithm.axes, cell.seed)
        start = unshared_time()
        chosen = _tune(cell, train[1], classes)
        tuning_seconds = unshared_time() - start
        test = dataset.placed(fold.test), dataset.take(fold.test)
        fit = _fit(cell, chosen, train, test, classes)
    seconds = fit.summary.fit_seconds + tuning_seconds
    summary = fit.summary._replace(chosen=chosen, warnings=messages, fit_seconds=seconds)
    return replace(fit, summary=summary)


def _result(fit: Fit, metrics: list[Metric]) -> Result:
    always = {name: Metric(name, name) for name in ALWAYS_MEASURED}
    summary = with_scores(fit, (always | {metric.name: metric for metric in metrics}).values())
    text, tested = (None, None) if fit.rules is None else (str(fit.rules), _tested(fit, fit.rules))
    material = Material.of(fit.rules, fit.training)
    return Result(summary, text, tested, fit.test, fit.test_rows.weights, material)


def _fit(
    cell: Cell,
    params: dict[str, Any],
    train: Rows,
    test: Rows,
    classes: list[str],
    only_for: Metric | None = None,
) -> Fit:
    """`only_for` spares tuning the work that its one metric does not need."""
    start = unshared_time()
    model = Fitted(cell.algorithm, params, train[1], classes)
    seconds = unshared_time() - start

    def predictions(numbers: np.ndarray, rows: Dataset) -> Predictions:
        return Predictions(numbers, rows.class_numbers(classes), *model.answer(rows))

    summary, rules = Summary({}, {}, [], seconds), None
    if only_for is None or only_for.needs_rules or only_for.is_imported:
        summary = summary._replace(size=model.size, rules_are_encoded=model.rules_are_encoded)
        rules = model.rules
    metrics = [only_for] if only_for else cell.metrics
    tested = predictions(*test)
    training = predictions(*train) if any(metric.on_training for metric in metrics) else None
    return Fit(cell, classes, summary, rules, train[1], test[1], tested, training)


def _tested(fit: Fit, rules: RuleModel) -> list[TestedRule]:
    covers = rules.covers(fit.as_the_rules_see(fit.test_rows)).T
    counts = (np.bincount(fit.test.actual[rows], minlength=len(fit.classes)) for rows in covers)
    return [
        TestedRule(rule.body, as_text(label), own.tolist())
        for rule, label, own in zip(rules, rules.favoured_labels, counts, strict=True)
    ]


def _tune(cell: Cell, dataset: Dataset, classes: list[str]) -> dict[str, Any]:
    """The candidate with the best mean over folds of the training rows; on a tie, the first."""
    tuning, metric, candidates = cell.algorithm.tune, cell.tuned_by, cell.algorithm.candidates()
    if tuning is None or metric is None:
        return {}
    values: list[list[float]] = [[] for _ in candidates]
    for inner in tuning_folds(dataset, tuning.folds, cell.seed):
        train, test = ((rows, dataset.take(rows)) for rows in (inner.train, inner.test))
        for candidate, found in zip(candidates, values, strict=True):
            fit = _fit(cell, candidate, train, test, classes, metric)
            if (value := fit.score(metric)) is not None:
                found.append(value)
    if not any(values):
        raise InputError(f"{tuning.metric} is undefined on every inner fold. Tune another metric")
    sign = 1 if metric.higher_is_better else -1
    means = [round(sign * np.mean(found), 10) if found else -np.inf for found in values]
    return candidates[int(np.argmax(means))]
