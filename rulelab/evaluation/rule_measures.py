"""The measures of a model's rules. Equation numbers are the APRIORI-SD paper's."""

from __future__ import annotations

import math
from decimal import Decimal
from functools import cached_property, lru_cache
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rulelab.data.positive import class_places

if TYPE_CHECKING:
    from rulelab.data.table import Frame
    from rulelab.data.task import Task
    from rulelab.rules.model import RuleModel

RULE_COVERS = ("body", "taken")


class Convention(NamedTuple):
    """Which rows count for a rule, which the paper leaves open. The names are a config's keys."""

    count_default_rule: bool = True
    rule_cover: str = "taken"

    def describe(self) -> str:
        if self.rule_cover == "taken":
            rules = "a rule in a list counts the rows that it takes"
            default = "the default rule counts the rows left over and adds to SUP"
        else:
            rules = "a rule counts all rows that its body holds for"
            default = "the default rule counts every row and adds nothing to SUP"
        default = default if self.count_default_rule else "the default rule is not counted"
        return f"{rules}, and {default} (rule_cover: {self.rule_cover})"


class Covers:
    """The rows that count for each rule. The default rule, if it is counted, comes last."""

    def __init__(self, rules: RuleModel, X: Frame, rows: Task, convention: Convention) -> None:
        self.rules, self.X, self.actual, self.convention = rules, X, rows.y, convention
        default = np.eye(len(rules.classes), dtype=bool)[[np.argmax(rules.default)]]
        favoured = np.vstack([rules.favoured, default[: convention.count_default_rule]])
        classes = rows.target.labels
        #: Rules x classes. The model may know other classes than the rows have.
        self.favoured = favoured @ (
            class_places(classes, rules.classes)[:, None] == np.arange(len(classes))
        )
        self.weights, self.class_sizes = rows.weights, rows.target.sizes(rows.weights)
        self.each = np.ones(rows.n_rows) if rows.weights is None else rows.weights
        self.total = self.each.sum().item()

    @cached_property
    def holds(self) -> np.ndarray:
        """Rows x rules."""
        is_taken = self.convention.rule_cover == "taken"
        holds = self.rules.deciders(self.X) if is_taken else self.rules.covers(self.X)
        if not self.convention.count_default_rule:
            return holds
        return np.column_stack([holds, ~holds.any(axis=1) | (not is_taken)])

    @cached_property
    def counts(self) -> np.ndarray:
        """n(X·Y), rules x classes."""
        classes = range(len(self.class_sizes))
        return np.column_stack([self._among(self.actual == label) for label in classes])

    def _among(self, rows: np.ndarray) -> np.ndarray:
        holds = self.holds[rows]
        if self.weights is None:
            return holds.sum(axis=0)
        weights = self.weights[rows]
        return np.array([weights[covered].sum() for covered in holds.T])

    def coverage(self) -> float | None:
        """Eq. 8."""
        return self._per_rule(self.counts.sum() / self.total)

    def support(self) -> float:
        """Eq. 10: the share of rows that some rule of their own class covers."""
        is_right = self.holds & self.favoured.T[self.actual]
        counted = len(self.favoured) if self.convention.rule_cover == "taken" else len(self.rules)
        return self.each[is_right[:, :counted].any(axis=1)].sum() / self.total

    def significance(self) -> float | None:
        """Eqs. 12 and 13, with the natural logarithm."""
        rows, by_class = self.counts.sum(axis=1), self.counts.sum(axis=0)
        ratio = _sum_of_n_ln(self.counts, self.counts) + _sum_of_n_ln(rows.sum(), self.total)
        ratio -= _sum_of_n_ln(rows, rows) + _sum_of_n_ln(by_class, self.class_sizes)
        return self._per_rule(max(2 * float(ratio), 0.0))

    def unusualness(self) -> float | None:
        """Eq. 14."""
        correct, rows = (self.counts * self.favoured).sum(axis=1), self.counts.sum(axis=1)
        excess = correct * self.total - rows * (self.favoured @ self.class_sizes)
        return self._per_rule(math.fsum(excess) / self.total**2)

    def confidence(self) -> float | None:
        """p(class | body), averaged over the rules that cover a row."""
        correct, rows = (self.counts * self.favoured).sum(axis=1), self.counts.sum(axis=1)
        return fmean(correct[rows > 0] / rows[rows > 0]) if rows.any() else None

    def overlap(self) -> float:
        """The share of rows that count for several rules, the default rule aside."""
        return self.each[self.holds[:, : len(self.rules)].sum(axis=1) > 1].sum() / self.total

    def _per_rule(self, total: float) -> float | None:
        return total / len(self.favoured) if len(self.favoured) else None


def _sum_of_n_ln(times: ArrayLike, numbers: ArrayLike) -> Decimal:
    """In decimal arithmetic, since a logarithm's last bit varies by processor."""
    pairs = zip(np.ravel(times).tolist(), np.ravel(numbers).tolist(), strict=True)
    return sum((Decimal(n) * _ln(number) for n, number in pairs if n), Decimal(0))


@lru_cache(maxsize=100_000)
def _ln(number: float) -> Decimal:
    return Decimal(number).ln()
