"""A cell, which is one algorithm on one fold, and what comes of it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from pydantic import TypeAdapter

from rulelab.data.dataset import Dataset
from rulelab.evaluation.folds import Fold
from rulelab.evaluation.measures import Convention
from rulelab.experiments.execution.metric import Metric
from rulelab.experiments.plugins.algorithm import Algorithm
from rulelab.rules.condition import Condition
from rulelab.rules.model import RuleModel
from rulelab.rules.rule import Rule

_MODEL = TypeAdapter(RuleModel)


@dataclass(frozen=True)
class Cell:
    """`key` is a digest of everything that the fit depends on. How it is measured is no part."""

    key: str
    algorithm: Algorithm
    seed: int = 0
    metrics: tuple[Metric, ...] = ()
    tuned_by: Metric | None = None
    convention: Convention = field(default_factory=Convention)
    positive: str | None = None

    def basis(self, metric: Metric) -> str:
        """All that a score depends on besides the fit."""
        facts = [metric.code, "training" * metric.on_training]
        if metric.needs_rules:
            facts += map(str, self.convention)
        return " ".join([*facts, str(self.positive)])


class Batch(NamedTuple):
    """Cells of one fold. Run in one process, they share what `fit` caches."""

    dataset: Dataset
    fold: Fold
    cells: list[Cell]


class Summary(NamedTuple):
    scores: dict[str, float | None]
    chosen: dict[str, Any]  # by tuning
    warnings: list[str]
    fit_seconds: float
    size: tuple[int, int] | None = None  # rules and conditions, of a model without a RuleModel
    rules_are_encoded: bool = False
    bases: Mapping[str, str] = {}  # of each score
    remarks: Mapping[str, list[str]] = {}  # the warnings of each score that is not built in


class TestedRule(NamedTuple):
    """`counts` are the test rows of each class for which the body holds."""

    body: str
    label: str
    counts: list[int]


class Predictions(NamedTuple):
    """One entry for each test row. Classes are indices into the data set's sorted classes.

    `probabilities` is rows x classes. For a learner that only ranks, it holds the margins; for
    one that only predicts, 1 and -1.
    """

    rows: np.ndarray
    actual: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray


class Material(NamedTuple):
    """What later measures may need besides the test predictions."""

    model: str | None  # as JSON: opening a stranger's folder must run none of its content
    training: Predictions | None

    @classmethod
    def of(cls, rules: RuleModel | None, training: Predictions | None) -> "Material":
        if rules is None:
            return cls(None, training)
        parts = [rules, *rules, *(condition for rule in rules for condition in rule.conditions)]
        if not set(map(type, parts)) <= {RuleModel, Rule, Condition}:
            return cls("null", training)  # a subclass may cover other rows than its fields say
        plain = _MODEL.dump_python(rules, exclude_defaults=True, warnings=False)
        return cls(json.dumps(plain, default=str), training)

    @property
    def rules(self) -> RuleModel | None:
        """Raises a ValidationError for rules that JSON could not hold."""
        return None if self.model is None else _MODEL.validate_json(self.model)


class Result(NamedTuple):
    summary: Summary
    text: str | None  # the rules as `fit` prints them
    rules: list[TestedRule] | None
    predictions: Predictions
    weights: np.ndarray | None = None  # of the test rows
    material: Material | None = None


Outcome = Result | str  # or the cause of a failure
