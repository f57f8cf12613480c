"""How strongly the searched rows set one group apart from another.

Every outcome gives each row a score from 0 to 1, so the search need know no more than that.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import rel_entr

from rulelab.engine.bitset import ONE, lowest_bit
from rulelab.engine.histogram import zeros
from rulelab.engine.kernel import kernel
from rulelab.engine.rows import Rows, pack, size, unpack
from rulelab.engine.tally import CLASS_STATS
from rulelab.statistics.variance import design_effect

_TINY = 1e-12


def g_statistic(total: Any, weight: Any, whole_total: float, whole_weight: float) -> Any:
    """Of a part against the rest of a whole; 0 unless the part's mean score is higher."""
    if not 0 < whole_total < whole_weight:
        return np.zeros(np.shape(total))
    share, both = whole_total / whole_weight, 0.0
    for hits, all_ in (total, weight), (whole_total - total, whole_weight - weight):
        all_ = all_ * (all_ > _TINY * whole_weight)  # sums of floats leave crumbs
        hits, misses = hits * (hits > 0) * (all_ > 0), (all_ - hits) * (all_ > hits) * (all_ > 0)
        half = rel_entr(hits, all_ * share) + rel_entr(misses, all_ * (1 - share))
        both = both + 2 * half * (half > 0)
    return both * (total * whole_weight > weight * whole_total)


class Sums(NamedTuple):
    """Over some rows, with w a row's weight and s its score: of 1, w, ws, ww, wws and wwss."""

    rows: float
    weight: float
    total: float
    ww: float
    wws: float
    wwss: float

    def without(self, part: "Sums") -> "Sums":
        return Sums(*(own - other for own, other in zip(self, part, strict=True)))

    @property
    def mean(self) -> float:
        return self.total / self.weight if self.rows and self.weight else 0.0

    @property
    def scatter(self) -> float:
        """The variance of `total`, for independent rows."""
        return max(self.wwss - self.mean * (2 * self.wws - self.mean * self.ww), 0.0)

    def fit(self, total: Any, weight: Any) -> Any:
        """The G statistic of a part, over the scores' dispersion (quasi-likelihood). For a class
        that is G itself. It gives a skewed number's small groups less credit than z would."""
        binomial = self.total * (1 - self.mean)
        scale = binomial / self.scatter if self.scatter > _TINY * self.wwss else 0.0
        return scale * g_statistic(total, weight, self.total, self.weight)


class Scores:
    """The score, weight and group of each searched row, by slot. A cover is a bitset of slots."""

    def __init__(
        self, rows: Rows, scores: np.ndarray, weights: np.ndarray | None, groups: np.ndarray | None
    ) -> None:
        def by_slot(values: Any, dtype: type = float) -> np.ndarray:
            placed: np.ndarray = np.zeros(rows.size, dtype)
            placed[rows.slots] = values
            return placed

        self.scores, self.weights = by_slot(scores), by_slot(1 if weights is None else weights)
        self._groups = None if groups is None else by_slot(groups, int)
        is_counted = weights is None and ((scores == 0) | (scores == 1)).all()
        self._positives = pack(self.scores == 1) if is_counted else None

    def stats(self, factors: Any = 1) -> np.ndarray:
        """For the beam, to which a row is positive by its score and negative by what is left."""
        stats, weights = zeros(len(self.scores), CLASS_STATS), self.weights * factors
        stats["positive"], stats["negative"] = weights * self.scores, weights * (1 - self.scores)
        stats["rows"] = 1
        return stats

    def sums(self, cover: np.ndarray) -> Sums:
        if self._positives is None:
            return Sums(*_add_up(cover, self.weights, self.scores))
        rows, positives = size(cover), size(cover & self._positives)
        return Sums(rows, rows, positives, rows, positives, positives)

    def evidence(self, part: np.ndarray, whole: np.ndarray) -> float:
        """The fit of a part, less what it owes to a wider spread or to rows of one group."""
        inside, both = self.sums(part), self.sums(whole)
        evidence = float(both.fit(inside.total, inside.weight))
        if evidence and self._positives is None:
            rest = both.without(inside)
            if variance := inside.scatter / inside.weight**2 + rest.scatter / rest.weight**2:
                evidence = min(evidence, (inside.mean - rest.mean) ** 2 / variance)  # Welch's t²
        if evidence and self._groups is not None:
            slots, share = np.flatnonzero(unpack(whole)), inside.weight / both.weight
            pulls = (unpack(part)[slots] - share) * (self.scores[slots] - both.mean)
            pulls *= self.weights[slots]
            evidence /= design_effect(pulls, self._groups[slots])
        return evidence


@kernel
def _add_up(cover: np.ndarray, weights: np.ndarray, scores: np.ndarray) -> tuple[float, ...]:
    rows = weight = total = ww = wws = wwss = 0.0
    for word in range(len(cover)):
        left = cover[word]
        while left:
            slot = np.uint64(64 * word + lowest_bit(left))
            left &= left - ONE
            w, ws = weights[slot], weights[slot] * scores[slot]
            rows, weight, total = rows + 1, weight + w, total + ws
            ww, wws, wwss = ww + w * w, wws + w * ws, wwss + ws * ws
    return rows, weight, total, ww, wws, wwss
