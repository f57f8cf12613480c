"""A cell, which is one algorithm on one fold, and what comes of it."""

from collections.abc import Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rulelab.data.folds import Fold
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.evaluation.rule_measures import Convention
from rulelab.experiments.plugins.algorithm import Algorithm
from rulelab.experiments.plugins.metric import Metric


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
        facts = [metric.source, metric.code, "training" * metric.on_training]
        if metric.is_built_in and metric.measure().needs_rules:
            facts += map(str, self.convention)
        return " ".join([*facts, str(self.positive)])

    def lacking(self, summary: "Summary") -> list[Metric]:
        """Its metrics that have no score yet, or one that was taken another way."""
        return [m for m in self.metrics if summary.bases.get(m.name) != self.basis(m)]


class Batch(NamedTuple):
    """Cells of one fold. Run in one process, they share what `fit` caches."""

    task: Task[Target]
    fold: Fold
    cells: list[Cell]


class Summary(NamedTuple):
    scores: dict[str, float | None]
    chosen: dict[str, Any]  # by tuning
    warnings: list[str]
    fit_seconds: float
    size: tuple[int, int] | None = None  # rules and conditions
    rules_are_encoded: bool = False
    bases: Mapping[str, str] = {}  # of each score
    remarks: Mapping[str, list[str]] = {}  # the warnings of each score that is not built in


class TestedRule(NamedTuple):
    """`counts` are the test rows of each class for which the body holds; without classes, all
    such rows, and `weight` is then what it adds to the total."""

    body: str
    label: str
    counts: list[int]
    weight: float | None = None


class Result(NamedTuple):
    """A finished cell, as the store keeps it.

    Attributes
    ----------
    text, rules : as `fit` prints them, and with their test rows.
    predictions, training : `packed`, of the test rows and of any training rows.
    model : its rules as JSON, since opening a stranger's folder must run none of its content.
    """

    summary: Summary
    text: str | None
    rules: list[TestedRule] | None
    predictions: bytes
    model: str | None = None
    training: bytes | None = None


Outcome = Result | str  # or the cause of a failure
Outcomes = Generator[tuple[Cell, Outcome], None, None]
