"""The columns that a card does not use: how much each tells alone, and how much it would add.

Each is cut into tenths or its labels, which get their log-odds on some rows and are judged on the
others. So a column of many labels gains nothing by having one for each row.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import logit

from rulelab.data.splits import splitter_of
from rulelab.data.table import Numeric, Table
from rulelab.data.task import Task
from rulelab.errors import InputError
from rulelab.rules.model import RuleModel
from rulelab.rules.profile import band_cuts
from rulelab.statistics.roc import auc

_MOST_SHOWN = 8
_FOLDS = 5
_RIDGE = 5  # the evidence of 20 rows of even classes: a bin with less keeps near what it had
_CHANCE = 2.5  # standard errors


class LeftOut(NamedTuple):
    """Its AUC `alone`, and what it `adds` to the card's, both from 0 to 1."""

    column: str
    alone: float
    adds: float


def left_out(model: RuleModel, task: Task) -> list[LeftOut] | None:
    """The strongest first, without those that tell no more than chance would. None if the rows
    are too few to split."""
    if (folds := _folds(task)) is None:
        return None
    weights = np.ones(task.n_rows) if task.weights is None else task.weights / task.weights.mean()
    sizes = task.target.sizes(weights)
    heads = [model.class_index(table.label) for table in model.tables]
    judges = [_Judge(task.y == head, weights, folds) for head in heads]
    shares = sizes[heads] / sizes[heads].sum()
    alone = {}
    for name in task.table.without(model.columns).columns:
        bins = _bins(task.table, name)
        alone[name] = float(shares @ [judge.alone(bins) for judge in judges])
    least = 0.5 + _CHANCE * shares @ [judge.noise for judge in judges]
    chances, found = model.probabilities(task.table).clip(1e-6, 1 - 1e-6).T[heads], []
    for name in sorted(alone, key=lambda name: -alone[name])[:_MOST_SHOWN]:
        if alone[name] > least:
            bins = _bins(task.table, name)
            gains = [judge.added(bins, own) for judge, own in zip(judges, chances, strict=True)]
            found.append(LeftOut(name, alone[name], float(shares @ gains)))
    return found


def _folds(task: Task) -> list[np.ndarray] | None:
    """The rows of each. Groups stay whole."""
    splitter = splitter_of(task.with_roles(time=None))
    for count in (_FOLDS, 2):
        with suppress(InputError):
            return [fold.test for fold in splitter.draw(count)]
    return None


def _bins(table: Table, name: str) -> np.ndarray:
    if not isinstance(column := table.columns[name], Numeric):
        return pd.factorize(table.keys(name))[0]
    numbers = column.numbers
    cuts = band_cuts(np.sort(numbers[np.isfinite(numbers)]), is_date=column.kind == "date")
    return np.where(np.isnan(numbers), len(cuts) + 1, np.searchsorted(cuts, numbers))


@dataclass(frozen=True)
class _Judge:
    """AUCs for one class against the rest, as the mean over the folds."""

    is_own: np.ndarray
    weights: np.ndarray
    folds: Sequence[np.ndarray]

    @property
    def noise(self) -> float:
        """The standard error of the AUC of a column that tells nothing (Mann and Whitney)."""
        sides = (self.weights[own] for own in (self.is_own, ~self.is_own))
        return (sum((own**2).sum() / own.sum() ** 2 for own in sides if len(own)) / 12) ** 0.5

    def alone(self, bins: np.ndarray) -> float:
        base = np.full(len(bins), np.average(self.is_own, weights=self.weights))
        areas, size = [], bins.max() + 1
        for rows, steps in self._steps(bins, base):
            cells = np.bincount(2 * bins[rows] + self.is_own[rows], self.weights[rows], 2 * size)
            areas.append(auc(np.arange(2 * size) % 2, steps.repeat(2), cells))
        return float(np.mean([area.value for area in areas if area] or [0.5]))

    def added(self, bins: np.ndarray, chances: np.ndarray) -> float:
        gains = []
        for rows, steps in self._steps(bins, chances):
            before, is_own, weights = logit(chances[rows]), self.is_own[rows], self.weights[rows]
            old, new = (auc(is_own, own, weights) for own in (before, before + steps[bins[rows]]))
            gains += [new.value - old.value] if old and new else []
        return float(np.mean(gains or [0]))

    def _steps(
        self, bins: np.ndarray, chances: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each fold's rows, and a Newton step from `chances` for each bin, made on the others."""
        terms = self.weights * (self.is_own - chances), self.weights * chances * (1 - chances)
        wholes = [np.bincount(bins, term) for term in terms]
        for rows in self.folds:
            gradient, hessian = (
                whole - np.bincount(bins[rows], term[rows], len(whole))
                for whole, term in zip(wholes, terms, strict=True)
            )
            yield rows, gradient / (hessian + _RIDGE)
