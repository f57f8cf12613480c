"""Which conditions a subgroup needs, and which values they list."""

import math
from dataclasses import dataclass, field

import numpy as np

from rulelab.discovery.evidence import Scores
from rulelab.engine.beam import Tests
from rulelab.engine.binned import MOST_LISTED, NUMERIC, BinnedTable
from rulelab.engine.rows import size, unpack

MARGIN = 4  # on top of the G statistic that the luckiest of all tries is expected to reach
MOST_KEPT = 0.95  # of the rows, by a condition that is worth reading
# Neighbouring cuts divide the rows much alike, so a numeric column is about this many tries.
_TRIES_IN_A_NUMBER = 40


class Penalty:
    """The price of conditions: a G statistic that useless ones seldom reach."""

    def __init__(self, binned: BinnedTable) -> None:
        sides = np.minimum(2 * binned.sizes - 2, _TRIES_IN_A_NUMBER)
        tries = np.where(binned.kinds == NUMERIC, sides, binned.sizes)
        self._binned = binned
        self._of_column = 2 * np.log(len(tries) * np.maximum(tries, 2)) + MARGIN

    def __call__(self, tests: Tests) -> float:
        """Of as many conditions on these columns. A list is the pick of more tries."""
        penalty = 0.0
        for test in tests:
            column, listed = self._binned.column_of(test), self._binned.tests["count"].item(test)
            penalty += self._of_column[column]
            if listed > 1:
                values = self._binned.sizes.item(column)
                penalty += 2 * math.log(math.comb(values, listed) / values) + MARGIN * (listed - 1)
        return penalty


@dataclass(eq=False)
class Pruner:
    """Improves a subgroup's conditions on the rows `within`."""

    binned: BinnedTable
    scores: Scores
    penalty: Penalty
    within: np.ndarray
    times: float = 1
    _pruned: dict[Tests, Tests] = field(default_factory=dict)  # proposals share many of their parts

    def pruned(self, tests: Tests) -> Tests:
        """Without conditions that shut out few rows, or rows that differ by less than `times` the
        penalty."""
        if len(tests := tuple(sorted(tests))) == 1:
            return tests
        if tests not in self._pruned:
            kept, gains = self.binned.cover(tests, self.within), {}
            for at, test in enumerate(tests):
                wider = self.binned.cover(others := tests[:at] + tests[at + 1 :], self.within)
                gains[others] = self.gain(test, kept, wider)
            shorter = min(gains, key=gains.__getitem__)
            self._pruned[tests] = tests if gains[shorter] >= 0 else self.pruned(shorter)
        return self._pruned[tests]

    def gain(self, test: int, kept: np.ndarray, wider: np.ndarray) -> float:
        """Of a condition that narrows the rows `wider` to those `kept`; below 0 if too little."""
        matters = size(kept) <= MOST_KEPT * size(wider)
        evidence = self.scores.evidence(kept, wider) if matters else 0
        return evidence - self.times * self.penalty((test,))

    def with_lists(self, tests: Tests) -> Tests:
        """With each nominal condition naming the values that fit best."""
        for at in range(len(tests)):
            if (passing := self.binned.values_of(tests[at])) is not None:
                among = self.binned.cover(tests[:at] + tests[at + 1 :], self.within)
                tests = (*tests[:at], self._best_list(tests[at], passing, among), *tests[at + 1 :])
        return tests

    def _best_list(self, test: int, passing: np.ndarray, among: np.ndarray) -> int:
        """Let in, or shut out, one value after another. Keep the list that gains most."""
        binned, scores, slots = self.binned, self.scores, np.flatnonzero(unpack(among))
        column, whole, weights = binned.column_of(test), scores.sums(among), scores.weights[slots]
        places = binned.cells[column][slots] - binned.spans["first"][column]
        total, weight = (
            np.bincount(places, values, len(passing) + 1)[:-1]
            for values in (weights * scores.scores[slots], weights)
        )
        fit = whole.fit(total @ passing, weight @ passing)
        merits = {test: fit - self.penalty((test,))}
        for _ in range(2 * MOST_LISTED):
            signs = np.where(passing, -1, 1)
            fits = whole.fit(total @ passing + signs * total, weight @ passing + signs * weight)
            if fits.max() <= fit:
                break
            fit = fits.max()
            passing[fits.argmax()] ^= True
            if (listing := binned.of_values(column, passing)) is not None:
                merits[listing] = fit - self.penalty((listing,))
        return max(merits, key=merits.__getitem__)
