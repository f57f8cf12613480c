"""The rows that a card is searched on, and how much evidence each is."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from rulelab.data.grouping import with_cases
from rulelab.data.order import row_order, with_canonical_columns
from rulelab.data.table import Numeric, Table
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.engine.binned import BinnedTable
from rulelab.engine.binning import MaxCuts, by_round_numbers
from rulelab.learners.scorecard.losses import LOSSES, Loss
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.statistics.variance import effective_size, variance

_ROWS_COMPARED = 1000  # before two columns are compared in full


class Sample(NamedTuple):
    """Each row of `task` is the evidence of `weights` independent rows, and stands for
    `stands_for` rows of the whole table."""

    task: Task[Target]
    binned: BinnedTable
    weights: np.ndarray
    stands_for: np.ndarray

    @classmethod
    def of(
        cls, task: Task[Target], most: int | None, cuts: MaxCuts, rng: np.random.Generator
    ) -> "Sample":
        """About `most` rows, shared as evenly as the target's strata allow."""
        task = with_cases(with_canonical_columns(task))
        order = row_order(task)
        y, weights = task.target.strata[order], np.ones(task.n_rows, dtype=np.float32)
        if task.weights is not None:
            # Evidence is measured in rows, so the weights add up to Kish's effective sample size.
            shares = task.weights[order] / task.weights.max()
            weights = (shares * shares.sum() / (shares @ shares)).astype(np.float32)
            order, y, weights = (each[weights > 0] for each in (order, y, weights))  # underflow
        is_drawn = _draw(y, most or len(y), rng)
        drawn, kept = task.take(order[is_drawn]), weights[is_drawn]
        strata = y[is_drawn]
        stands_for = np.bincount(y, weights)[strata] / np.bincount(strata, kept)[strata]
        auto = int(np.clip(drawn.n_rows // SETTINGS.rows_per_cut, *SETTINGS.cuts))
        binned = by_round_numbers(_without_twins(drawn.table), auto if cuts == "auto" else cuts)
        return cls(drawn, binned, kept / np.float32(_design_effect(drawn, binned)), stands_for)

    @property
    def loss(self) -> Loss:
        return LOSSES[self.task.target.loss]

    def representative(self) -> "Sample":
        """With the strata weighing what they do in the whole table. Only the odds of a class keep
        their ratios when some strata are thinned out."""
        whole = self.weights * self.stands_for
        kept = effective_size(whole) / effective_size(self.weights) * self.weights.sum()
        weights = (whole * kept / whole.sum()).astype(np.float32)
        return self._replace(weights=weights, stands_for=np.ones(len(whole)))

    def as_whole(self, y: np.ndarray) -> Objective:
        """The loss with the strata weighing what they do in the whole table."""
        return Objective.of(self.loss, y, self.weights * self.stands_for)


def _without_twins(table: Table) -> Table:
    """Less each number that only repeats an earlier one in another unit, rising or falling. Two
    lines on one quantity could push opposite ways."""
    alike, twins = defaultdict[bytes, list[np.ndarray]](list), []
    for name, column in table.columns.items():
        if isinstance(column, Numeric):
            some = column.numbers[:: 1 + table.n_rows // _ROWS_COMPARED]
            earlier = alike[min(_moves(some), _moves(-some))]
            if any(_is_twin(column.numbers, other) for other in earlier):
                twins.append(name)
            earlier.append(column.numbers)
    return table.without(twins)


def _moves(numbers: np.ndarray) -> bytes:
    """Whether each is missing, above the one before it, or below."""
    before, after = numbers[:-1], numbers[1:]
    return np.concatenate([np.isnan(numbers), after > before, after < before]).tobytes()


def _is_twin(one: np.ndarray, other: np.ndarray) -> bool:
    order = np.argsort(one)
    return _moves(one[order]) in (_moves(other[order]), _moves(-other[order]))


def _draw(y: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    counts = np.bincount(y)
    rising = np.sort(counts)
    # What each class may keep, if all rarer ones are kept whole.
    quota = np.max((most - np.cumsum(rising) + rising) / np.arange(len(counts), 0, -1))
    is_drawn = rng.random(len(y)) < quota / counts[y]
    for label in np.flatnonzero((counts > 0) & (np.bincount(y, is_drawn, len(counts)) == 0)):
        is_drawn[np.argmax(y == label)] = True  # a tiny sample must not lose a class
    return is_drawn


def _design_effect(task: Task[Target], binned: BinnedTable) -> float:
    """How many rows make one row's evidence: Moulton's 1 + (m - 1) x y, for groups of m rows
    whose correlation is x in the typical column and y in their target."""
    if task.groups is None or not binned.columns:
        return 1
    sizes = np.bincount(groups := task.groups)
    mates = sizes @ sizes / task.n_rows - 1

    def correlation(values: np.ndarray) -> float:
        centred = values - values.mean()
        alone = variance(centred)
        return float(np.clip((variance(centred, groups) - alone) / max(mates * alone, 1e-9), 0, 1))

    of_columns = np.median([correlation(column.codes) for column in binned.columns])
    return float(1 + mates * of_columns * np.mean([*map(correlation, task.target.contrasts)]))
