"""PRIE's inner loop: develop one class's ROC hull by conjoining rules (section 3.3)."""

from typing import NamedTuple

import numpy as np

from rulelab import limits
from rulelab.engine.binned import BinnedTable
from rulelab.engine.rows import pack
from rulelab.engine.tally import Ledger, class_stats, count_tests
from rulelab.learners.prie.hull import (
    Hull,
    Pairing,
    RocPoints,
    Rules,
    conjoin,
    keep_cuts_on_hulls,
    pack_tests,
)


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
        self._binned, self._pairing = binned, Pairing(float(optimism), min_coverage)
        self._stats, self._ledger = class_stats(binned.rows, 0), Ledger.of(binned)
        self._max_length = max_length or binned.rows.size

    def leftmost_rule(self, slots: np.ndarray, target: int) -> HullRule | None:
        """The end of the first segment of the developed hull, on the rows in `slots`; None if
        the hull is the diagonal. Of rules at one point, the shortest stands for it."""
        is_positive = self._binned.rows.y[slots] == target
        if not 0 < (positives := np.count_nonzero(is_positive)) < len(slots):
            return None
        tops = np.zeros(len(slots) - positives + 1, dtype=np.int64)
        tops[-1] = positives
        points = RocPoints(tops, np.empty((len(tops), 2), dtype=np.int64))
        tests, singletons = self._singletons(slots, is_positive, points)
        np.maximum.at(tops, singletons.negatives, singletons.positives)
        bodies: list[tuple[int, ...]] = [(test,) for test in tests.tolist()]
        body_at = dict(zip(singletons.negatives[::-1].tolist(), bodies[::-1], strict=True))
        # First all pairs of singletons, then each new hull rule with each singleton.
        hull, newest, length = Hull.of(tops), singletons, 1
        while bodies and length < self._max_length:
            points.owners.fill(-1)
            conjoin(newest, singletons, length == 1, hull, points, self._pairing)
            hull, length = Hull.of(tops), length + 1
            new = hull.vertices[points.owners[hull.vertices, 0] >= 0]
            first, second = points.owners[new].T
            bodies = [(*bodies[a], b) for a, b in zip(first, tests[second].tolist(), strict=True)]
            body_at.update(zip(new.tolist(), bodies, strict=True))
            bits = newest.bits[first] & singletons.bits[second]
            newest = Rules(bits, singletons.positive_words, tops[new], new)

        left = int(hull.vertices[0 if tops[0] else 1])
        if left == len(tops) - 1:
            return None
        return HullRule(
            body_at[left], target, tops[left] / (tops[left] + left), tops[left] / tops[-1]
        )

    def _singletons(
        self, slots: np.ndarray, is_positive: np.ndarray, points: RocPoints
    ) -> tuple[np.ndarray, Rules]:
        """The tests that are worth combining, by rising negatives and then falling positives."""
        bins, ledger, stats = self._binned.bins, self._ledger, self._stats
        stats["positive"][slots], stats["negative"][slots] = is_positive, ~is_positive
        is_searched = np.zeros(len(stats), dtype=bool)
        is_searched[slots] = True
        sums = ledger.sums[: count_tests(bins, pack(is_searched), stats, ledger)]
        p, n = sums["positive"], sums["negative"]
        keep = (p + n >= self._pairing.min_coverage) & (p > 0) & (n < len(points.tops) - 1)
        keep_cuts_on_hulls(bins, ledger, keep, points, np.empty_like(points.tops))
        kept = np.flatnonzero(keep)
        tests, p, n = ledger.tests[kept], p[kept].astype(np.int64), n[kept].astype(np.int64)
        megabytes = len(tests) * len(slots) / 4e6
        limits.SEARCH_MB.check(megabytes, "The table of rows x tests", "Lower search_rows")
        positives = _padded(slots[is_positive])
        padded = np.concatenate([positives, _padded(slots[~is_positive])])
        bits, order = np.empty((len(tests), len(padded) // 64), np.uint64), np.lexsort([-p, n])
        pack_tests(bins, padded, tests, np.empty(len(padded), np.uint32), bits)
        return tests[order], Rules(bits[order], len(positives) // 64, p[order], n[order])


def _padded(slots: np.ndarray) -> np.ndarray:
    return np.concatenate([slots, np.full(-len(slots) % 64, -1)])
