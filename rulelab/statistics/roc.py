"""ROC curves, their area and their hull. Rates and areas are between 0 and 1.

A row counts as often as its weight. There is no dot product, as its last bits vary by processor.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rulelab.statistics.intervals import Estimate, Weights


class _Steps(NamedTuple):
    """How many negatives and positives have each distinct score, from the highest down; and for
    each row, which score it has and what it weighs."""

    negatives: np.ndarray
    positives: np.ndarray
    rank: np.ndarray
    is_positive: np.ndarray
    weights: Weights

    @classmethod
    def of(cls, is_positive: ArrayLike, scores: ArrayLike, weights: Weights) -> "_Steps | None":
        """None without both classes."""
        positive = np.asarray(is_positive, dtype=bool)
        distinct, rank = np.unique(-np.asarray(scores, dtype=float), return_inverse=True)
        counts = np.bincount(2 * rank + positive, weights, minlength=2 * len(distinct))
        steps = cls(counts[::2], counts[1::2], rank, positive, weights)
        return steps if steps.negatives.any() and steps.positives.any() else None

    def rates(self) -> tuple[np.ndarray, np.ndarray]:
        """The FP rate and the TP rate down to each score."""
        n, p = self.negatives, self.positives
        return np.cumsum(n) / n.sum(), np.cumsum(p) / p.sum()

    def estimate(
        self, value: float, of_negatives: np.ndarray, of_positives: np.ndarray
    ) -> Estimate:
        """Given the pull on it of a negative and of a positive at each score. Its evidence is the
        rarer class."""
        each = 1.0 if self.weights is None else self.weights
        n, p = (each * own / (each * own).sum() for own in (~self.is_positive, self.is_positive))
        influence = p * of_positives[self.rank] + n * of_negatives[self.rank]
        return Estimate(value, influence, min(p, n, key=np.count_nonzero))


def auc(is_positive: ArrayLike, scores: ArrayLike, weights: Weights = None) -> Estimate | None:
    """The chance that a positive outranks a negative, a tie counting half; None without both.

    A row's influence follows from the share of the other class that it ranks rightly against
    (DeLong, DeLong and Clarke-Pearson 1988).

    >>> auc([True, True, False, False], [0.9, 0.5, 0.5, 0.1]).value
    0.875
    """
    if not (steps := _Steps.of(is_positive, scores, weights)):
        return None
    n, p = steps.negatives, steps.positives
    n_above, p_above = 2 * np.cumsum(n) - n, 2 * np.cumsum(p) - p  # twice, as a tie counts half
    all_n, all_p = n.sum().item(), p.sum().item()
    area = (n * p_above).sum().item() / (2 * (all_p * all_n))
    return steps.estimate(area, p_above / (2 * all_p) - area, 1 - n_above / (2 * all_n) - area)


def weighted_auc(
    actual: np.ndarray, scores: np.ndarray, weights: Weights = None
) -> Estimate | None:
    """One-vs-rest AUC, weighted by prevalence over the classes present (PRIE, section 2.1).

    `actual` holds each row's class as a column number of `scores`, which is rows x classes.
    """
    if scores.shape[1] == 2:
        return auc(actual == 1, scores[:, 1], weights)
    sizes, each = np.bincount(actual, weights), np.ones(len(actual)) if weights is None else weights
    areas, influence, total = np.zeros(len(sizes)), np.zeros(len(actual)), math.fsum(sizes)
    for label in np.flatnonzero(sizes):
        if not (own := auc(actual == label, scores[:, label], weights)):
            return None
        areas[label] = own.value
        influence += sizes[label] * own.influence
    area = math.fsum(areas * sizes) / total
    return Estimate(area, (influence + each * (areas[actual] - area)) / total, each)


def roc_curve(is_positive: ArrayLike, scores: ArrayLike, weights: Weights = None) -> np.ndarray:
    """Points (FP rate, TP rate) from (0, 0) to (1, 1), one per distinct score.

    Tied rows make one diagonal step. There are no points unless both classes are present.
    """
    steps = _Steps.of(is_positive, scores, weights)
    return np.vstack([(0, 0), np.column_stack(steps.rates())]) if steps else np.empty((0, 2))


def widest_gap(
    is_positive: ArrayLike, scores: ArrayLike, weights: Weights = None
) -> Estimate | None:
    """Kolmogorov and Smirnov's distance between the two classes' distributions of the score."""
    if not (steps := _Steps.of(is_positive, scores, weights)):
        return None
    fp_rates, tp_rates = steps.rates()
    widest = np.abs(gaps := tp_rates - fp_rates).argmax()
    sign, is_called = np.sign(gaps[widest]), np.arange(len(gaps)) <= widest
    pulls = sign * (fp_rates[widest] - is_called), sign * (is_called - tp_rates[widest])
    return steps.estimate(abs(gaps[widest]), *pulls)


def average_precision(
    is_positive: ArrayLike, scores: ArrayLike, weights: Weights = None
) -> Estimate | None:
    """The precision down to each positive, averaged: steps, since interpolation would flatter.

    >>> average_precision([True, False, False, True], [0.9, 0.5, 0.4, 0.1]).value
    0.75
    """
    if not (steps := _Steps.of(is_positive, scores, weights)):
        return None
    n, p = steps.negatives, steps.positives
    called = np.where(p > 0, np.cumsum(n + p), 1)
    precision = np.cumsum(p) / called
    mean = math.fsum(p * precision) / p.sum().item()
    # A row also moves the precision at every positive that is level with it or below.
    up, down = (np.cumsum((p * pull / called)[::-1])[::-1] for pull in (1 - precision, precision))
    return steps.estimate(mean, -down * n.sum() / p.sum(), precision - mean + up)


def at_the_top(
    is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray, share: float
) -> tuple[Estimate, Estimate | None]:
    """The precision and the recall in the highest-scored `share` of the rows.

    Rows that tie at its edge all count in part, which is the mean over every order of them.
    """
    each, (_, rank) = weights / weights.sum(), np.unique(-scores, return_inverse=True)
    sizes, positives = np.bincount(rank, each), np.bincount(rank, each * is_positive)

    def taken(share: float) -> np.ndarray:
        return np.clip((share - np.cumsum(sizes) + sizes) / np.where(sizes, sizes, 1), 0, 1)

    # The edge moves with the sample, and trades rows at the rate of those around it.
    around = taken(1.25 * share) - taken(0.75 * share)
    edge = (around * positives).sum() / (around * sizes).sum()
    inside = taken(share)[rank]
    found, total = (each * inside * is_positive).sum(), positives.sum()
    pull = each * (inside * (is_positive - edge) - (found - share * edge))
    precision = Estimate(found / share, pull / share, each * inside)
    if not total:
        return precision, None
    influence = (pull - found / total * each * (is_positive - total)) / total
    return precision, Estimate(found / total, influence, each * is_positive)


def upper_hull(points: ArrayLike) -> np.ndarray:
    """The corners of the ROC convex hull of (FP rate, TP rate) points, from (0, 0) to (1, 1)."""
    given = map(tuple, np.reshape(points, (-1, 2)).tolist())
    hull: list[tuple[float, ...]] = []
    for x, y in sorted({(0.0, 0.0), (1.0, 1.0), *given}):
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2:]
            if (y1 - y0) * (x - x0) - (y - y0) * (x1 - x0) > 1e-15:  # above rounding error
                break
            hull.pop()
        hull.append((x, y))
    return np.array(hull)
