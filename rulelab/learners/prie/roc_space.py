"""PRIE's inner loop: develop one class's ROC hull by conjoining rules (section 3.3)."""

from typing import NamedTuple

import numpy as np

from rulelab.engine.binned import BinnedTable
from rulelab.learners.prie.bitsets import Bitsets, bitset_of
from rulelab.learners.prie.hull import VERTEX, Pairing, conjoin, trace
from rulelab.learners.prie.singletons import Counts, Side, count_rows, list_singletons


class HullRule(NamedTuple):
    tests: tuple[int, ...]
    target: int
    precision: float
    tp_rate: float


class RocSpaces:
    """One for each class, over the same table."""

    def __init__(
        self, binned: BinnedTable, optimism: float, min_coverage: int, max_length: int | None
    ) -> None:
        self._binned, self._bins, self._counts = binned, binned.bins, Counts.of(binned)
        self._optimism, self._min_coverage = float(optimism), min_coverage
        self._max_length = max_length or binned.rows.size
        self._listed = np.empty(2 * binned.n_bins + 2, VERTEX)
        self._hull = np.empty(binned.rows.size + 2, VERTEX)
        self._cover = np.zeros_like(binned.rows.everything)
        self._bitsets = Bitsets(binned)

    def search_on(self, slots: np.ndarray) -> None:
        """Do what all classes share, for these rows."""
        self._bitsets.search_on(slots)
        before, self._cover = self._cover, bitset_of(slots, self._binned.rows.size)
        self._sizes, self._rows = self._binned.rows.class_counts(self._cover).tolist(), len(slots)
        for changed, sign in (before & ~self._cover, -1), (self._cover & ~before, 1):
            if changed.any():
                count_rows(self._bins, changed, sign, self._counts)

    def leftmost_rule(self, target: int) -> HullRule | None:
        """The end of the first segment of the developed hull; None if the hull is the diagonal.
        Of rules at one point, the shortest stands for it."""
        positives, bitsets, room = self._sizes[target], self._bitsets, self._hull
        if not 0 < positives < self._rows:
            return None
        diagonal = np.array([(0, 0, -1, -1), (self._rows - positives, positives, -1, -1)], VERTEX)
        singletons = self._singletons(target, diagonal)
        tests = singletons["first"]
        singletons["second"] = bitsets.of(tests)
        start, stop = bitsets.rows.words_of(target)
        pairing = Pairing(
            bitsets.bits, bitsets.searched, start, stop, self._optimism, self._min_coverage
        )
        room[:2], cover = diagonal, np.empty_like(bitsets.searched)
        hull = room[: trace(singletons, room)].copy()
        body_at = {n: (first,) for n, _, first, _ in hull.tolist()}
        # First all pairs of singletons, then each new hull rule with each singleton.
        newest, bodies, length = singletons, [(place,) for place in range(len(tests))], 1
        while bodies and length < self._max_length:
            rows = singletons["second"][np.array(bodies)]
            hull = room[: conjoin(pairing, newest, rows, singletons, hull, room, cover)].copy()
            newest, length = hull[hull["first"] >= 0], length + 1
            made = {n: (*bodies[first], second) for n, _, first, second in newest.tolist()}
            body_at, bodies = body_at | made, list(made.values())

        n, p, *_ = hull.item(0 if hull.item(0)[1] else 1)
        if n + p == self._rows:
            return None
        return HullRule(tuple(tests[list(body_at[n])].tolist()), target, p / (p + n), p / positives)

    def _singletons(self, target: int, diagonal: np.ndarray) -> np.ndarray:
        """The tests that are worth combining, by rising negatives and then falling positives."""
        is_fewer, positives = 2 * self._sizes[target] <= self._rows, np.zeros_like(self._cover)
        words = slice(*self._binned.rows.words_of(target))
        positives[words] = self._cover[words]
        cover = positives if is_fewer else self._cover ^ positives
        side = Side(cover, is_fewer, diagonal, self._min_coverage)
        listed = self._listed[: list_singletons(self._bins, side, self._counts, self._listed)]
        return listed[np.lexsort([-listed["positives"], listed["negatives"]])]
