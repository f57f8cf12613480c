"""The classes of some training rows: how many rows, how much they weigh, and their shares."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulelab.data.task import Task


@dataclass(frozen=True)
class Tally:
    """A row of weight 3 is three rows to everything but `counts`."""

    task: Task
    smoothing: float = 0

    def counts(self, rows: np.ndarray) -> np.ndarray:
        if (classes := len(self.task.target.classes)) != 2:
            return np.bincount(self.task.y[rows], minlength=classes)
        second = np.count_nonzero(rows & self._is_second)  # ten times as fast as picking the rows
        return np.array([np.count_nonzero(rows) - second, second])

    @cached_property
    def _is_second(self) -> np.ndarray:
        return self.task.y == 1

    def weighted(self, rows: np.ndarray) -> np.ndarray:
        weights = None if self.task.weights is None else self.task.weights[rows]
        return np.bincount(self.task.y[rows], weights, len(self.task.target.classes))

    @cached_property
    def prior(self) -> np.ndarray:
        sizes = self.task.target.sizes(self.task.weights)
        return sizes / sizes.sum()

    def shares(self, rows: np.ndarray) -> np.ndarray:
        """With `smoothing` rows of the prior added; the prior itself where there is nothing."""
        smoothed = self.weighted(rows) + self.smoothing * self.prior
        return smoothed / smoothed.sum() if smoothed.any() else self.prior
