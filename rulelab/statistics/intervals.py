"""Figures between 0 and 1 with 95% intervals, for rows that may have weights and groups.

Each figure comes with every row's influence on it. The influences are added up by group, and
their squares give the variance (for the AUC, DeLong's). Weights are relative, as a survey's are.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from rulelab.statistics.roc import Weights, auc, roc_curve

_UPPER_TAIL = 0.975


class Interval(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Estimate:
    """`influence` is what each row adds to the error of `value`. `evidence` is the weight of each
    row that it rests on, and 0 for the others."""

    value: float
    influence: np.ndarray
    evidence: np.ndarray

    def inflation(self, groups: np.ndarray | None) -> float:
        """How many times its rows' `groups` raise the variance; at least once."""
        if groups is None:
            return 1.0
        if not (alone := np.square(self.influence).sum()):  # all rows agree, as if they were copies
            return len(groups) / len(np.unique(groups))
        return max(np.square(np.bincount(groups, self.influence)).sum() / alone, 1.0)

    def interval(self, groups: np.ndarray | None = None) -> Interval:
        """Wilson's interval, for as many independent rows as would give this variance. For a
        plain share that is Wilson's own. `groups` numbers the rows' groups from 0."""
        influence, evidence, z = self.influence, self.evidence, float(ndtri(_UPPER_TAIL))
        if groups is not None:
            influence, evidence = np.bincount(groups, influence), np.bincount(groups, evidence)
        value = min(max(float(self.value), 0.0), 1.0)
        variance, cases = (
            np.square(influence).sum(),
            evidence.sum() ** 2 / np.square(evidence).sum(),
        )
        if groups is not None or np.ptp(evidence[evidence > 0]):
            if cases < 1.5:  # one case cannot show how cases differ
                return Interval(value, 0.0, 1.0)
            # The variance is itself uncertain where a few cases carry the weight.
            z = float(stdtrit(cases - 1, _UPPER_TAIL)) * sqrt(cases / (cases - 1))
        spread = value * (1 - value)
        pull = z * z * (variance / spread if min(variance, spread) > 1e-15 else 1 / cases)
        middle, half = value + pull / 2, sqrt(pull * spread + pull * pull / 4)
        low, high = (float((middle + side) / (1 + pull)) for side in (-half, half))
        return Interval(value, min(max(low, 0.0), value), max(min(high, 1.0), value))


def mean_of(values: ArrayLike, weights: Weights = None) -> Estimate | None:
    """Of values from 0 to 1. Weights of True and False pick rows; None if they pick none."""
    numbers = np.asarray(values, dtype=float)
    each = np.ones(len(numbers)) if weights is None else np.asarray(weights, dtype=float)
    if not (total := each.sum()):
        return None
    mean = (each * numbers).sum() / total
    return Estimate(mean, each * (numbers - mean) / total, each)


def auc_of(is_positive: np.ndarray, scores: np.ndarray, weights: Weights = None) -> Estimate | None:
    """A row's influence follows from the share of the other class that it ranks rightly against
    (DeLong, DeLong and Clarke-Pearson 1988)."""
    if (area := auc(is_positive, scores, weights)) is None:
        return None
    positives, negatives = _class_shares(is_positive, weights)
    rank = np.unique(scores, return_inverse=True)[1]

    def below(shares: np.ndarray) -> np.ndarray:
        at = np.bincount(rank, shares)
        return (np.cumsum(at) - at / 2)[rank]

    influence = positives * (below(negatives) - area) + negatives * (1 - below(positives) - area)
    return Estimate(area, influence, _rarer(positives, negatives))


def weighted_auc_of(
    actual: np.ndarray, scores: np.ndarray, weights: Weights = None
) -> Estimate | None:
    """`roc.weighted_auc`: each class against the rest, weighted by its share of the rows."""
    if scores.shape[1] == 2:
        return auc_of(actual == 1, scores[:, 1], weights)
    each = np.ones(len(actual)) if weights is None else weights
    shares = np.bincount(actual, each) / each.sum()
    areas, influence = np.zeros(len(shares)), np.zeros(len(actual))
    for label in np.flatnonzero(shares):
        if (own := auc_of(actual == label, scores[:, label], weights)) is None:
            return None
        areas[label] = own.value
        influence += shares[label] * own.influence
    area = (shares * areas).sum()
    return Estimate(area, influence + each * (areas[actual] - area) / each.sum(), each)


def ks_of(is_positive: np.ndarray, scores: np.ndarray, weights: Weights = None) -> Estimate | None:
    """Kolmogorov and Smirnov's widest gap between the two classes' distributions of the score."""
    if not len(curve := roc_curve(is_positive, scores, weights)):
        return None
    widest = 1 + np.abs(curve[1:, 1] - curve[1:, 0]).argmax()
    (fp_rate, tp_rate), is_called = curve[widest], scores >= np.unique(scores)[-widest]
    positives, negatives = _class_shares(is_positive, weights)
    influence = positives * (is_called - tp_rate) - negatives * (is_called - fp_rate)
    gap = tp_rate - fp_rate
    return Estimate(abs(gap), np.sign(gap) * influence, _rarer(positives, negatives))


def average(estimates: Iterable[Estimate | None]) -> Estimate | None:
    """The plain mean of those that exist, all from the same rows."""
    total, count = None, 0
    for each in filter(None, estimates):
        count += 1
        if total:
            each = Estimate(
                total.value + each.value,
                total.influence + each.influence,
                np.maximum(total.evidence, each.evidence),
            )
        total = each
    return total and Estimate(total.value / count, total.influence / count, total.evidence)


def _class_shares(is_positive: np.ndarray, weights: Weights) -> list[np.ndarray]:
    """Each row's share of the positives, and of the negatives."""
    each = 1.0 if weights is None else weights
    return [part / part.sum() for part in (each * is_positive, each * ~is_positive)]


def _rarer(*classes: np.ndarray) -> np.ndarray:
    return min(classes, key=np.count_nonzero)
