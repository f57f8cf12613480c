"""Rows that pass the same tests of a card are alike to it, so it is fitted to each such pattern
once. A large table has far fewer patterns than rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulelab.engine.binned import BinnedTable
from rulelab.engine.kernel import kernel
from rulelab.engine.rows import unpack
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.penalties import Body


@dataclass(frozen=True)
class Patterns:
    """The `rows` of a loss, by the `tests` that they pass. `firsts` has a row of each pattern."""

    binned: BinnedTable
    rows: Objective
    tests: frozenset[int]
    of_row: np.ndarray
    firsts: np.ndarray

    @classmethod
    def one(cls, binned: BinnedTable, rows: Objective) -> "Patterns":
        return cls(binned, rows, frozenset(), np.zeros(len(rows.mass), int), np.zeros(1, int))

    @cached_property
    def objective(self) -> Objective:
        return self.rows.pooled(self.of_row)

    def design(self, bodies: Iterable[Body]) -> np.ndarray:
        """Bodies x patterns, for bodies made of its tests."""
        return self._holds(bodies).take(self.firsts, axis=1).astype(np.float32)

    def split_by(self, bodies: Iterable[Body]) -> "Patterns":
        """Patterns in which each test of these bodies holds for all rows or for none."""
        tests = frozenset(test for body in bodies for test in body)
        if tests <= self.tests:
            return self
        of_row = self.of_row
        if self.tests - tests:
            kept = self._holds(zip(tests & self.tests)).take(self.firsts, axis=1)
            of_row = _divided(np.zeros_like(self.firsts), kept)[0][of_row]
        divided = _divided(of_row, self._holds(zip(tests - self.tests)))
        return Patterns(self.binned, self.rows, tests, *divided)

    def _holds(self, bodies: Iterable[Body]) -> np.ndarray:
        covers = np.array([self.binned.cover(body) for body in bodies], np.uint64)
        return unpack(covers.reshape(-1, self.binned.rows.words))


def _divided(groups: np.ndarray, holds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each item's group once every line of `holds` has divided them, and each group's first."""
    groups, firsts, count = groups.copy(), np.zeros_like(groups), groups.max() + 1
    for line in holds:
        count = _divide(groups, line, np.zeros(2 * count, int), firsts)
    return groups, firsts[:count]


@kernel
def _divide(groups: np.ndarray, holds: np.ndarray, places: np.ndarray, firsts: np.ndarray) -> int:
    """Number the halves of the groups as they first occur, and return how many there are."""
    count = 0
    for item in range(len(groups)):
        half = np.uint64(2 * groups[item] + holds[item])
        if not places[half]:
            firsts[count] = item
            count += 1
            places[half] = count
        groups[item] = places[half] - 1
    return count
