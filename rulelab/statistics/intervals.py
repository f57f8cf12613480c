"""A figure with each row's influence on it, from which one routine makes every 95% interval.

Weights are relative, as a survey's are.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import exp, inf, isinf, nan, sqrt
from statistics import fmean
from typing import NamedTuple

import numpy as np
import scipy  # loads scipy.special only when an interval needs it
from numpy.typing import ArrayLike

from rulelab.statistics.variance import by_case, effective_size, variance

Weights = np.ndarray | None
Bounds = tuple[float, float] | None
_UPPER_TAIL = 0.975
_MOST_LOG = 700  # whose exponential is still a float
POSITIVE: Bounds = (0, inf)


class Interval(NamedTuple):
    value: float
    low: float = nan
    high: float = nan


@dataclass(frozen=True, eq=False)
class Estimate:
    """`influence` is what each row adds to the error of `value`. `evidence` is the weight of each
    row that it rests on, and 0 for the others. `bounds` are the least and most that it can be,
    of which one may be infinite. Without influences it has no interval."""

    value: float
    influence: np.ndarray = field(default_factory=partial(np.empty, 0))
    evidence: np.ndarray = field(default_factory=partial(np.empty, 0))
    bounds: Bounds = (0, 1)

    def scaled(self, factor: float, shift: float = 0) -> "Estimate":
        ends = [factor * end + shift for end in self.bounds or ()]
        bounds = (min(ends), max(ends)) if ends else None
        return Estimate(factor * self.value + shift, factor * self.influence, self.evidence, bounds)

    def less(self, other: "Estimate") -> "Estimate":
        """The difference from another estimate on the same rows, which is paired."""
        influence = self.influence - other.influence
        return Estimate(self.value - other.value, influence, self.evidence, None)

    def interval(self, groups: np.ndarray | None = None) -> Interval:
        """Student's interval or, within bounds, Wilson's for as many independent rows as would give
        this variance. For a plain share that is Wilson's own. With one bound, it is Student's for
        the logarithm of the distance from that."""
        if not len(self.influence):
            return Interval(float(self.value))
        evidence = by_case(self.evidence, groups)
        cases, error = effective_size(evidence), variance(self.influence, groups)
        if cases < (1.5 if self.bounds else 2):  # one case cannot show how cases differ
            t = inf
        else:  # the variance is itself uncertain where a few cases carry the weight
            t = float(scipy.special.stdtrit(cases - 1, _UPPER_TAIL)) * sqrt(cases / (cases - 1))
        if self.bounds is None:
            half = t * sqrt(error) if t < inf else inf
            return Interval(float(self.value), float(self.value - half), float(self.value + half))
        least, most = self.bounds
        if isinf(least) or isinf(most):
            edge = most if isinf(least) else least
            if t == inf or not (gap := float(self.value - edge)):
                return Interval(float(self.value), *(self.bounds if t == inf else (edge, edge)))
            times = exp(min(t * sqrt(error) / abs(gap), _MOST_LOG))
            return Interval(float(self.value), *sorted((edge + gap / times, edge + gap * times)))
        if groups is None and not np.ptp(evidence[evidence > 0]):
            t = float(scipy.special.ndtri(_UPPER_TAIL))
        value, span = min(max(float(self.value), least), most), most - least
        low, high = _wilson((value - least) / span, error / span**2, cases, t)
        return Interval(value, min(least + span * low, value), max(least + span * high, value))


def _wilson(share: float, error: float, cases: float, z: float) -> tuple[float, float]:
    if z == inf:
        return 0.0, 1.0
    spread = share * (1 - share)
    pull = z * z * (error / spread if min(error, spread) > 1e-15 else 1 / cases)
    middle, half = share + pull / 2, sqrt(pull * spread + pull * pull / 4)
    return max((middle - half) / (1 + pull), 0.0), min((middle + half) / (1 + pull), 1.0)


def interval_of(estimate: Estimate | None, groups: np.ndarray | None = None) -> Interval:
    return estimate.interval(groups) if estimate else Interval(nan)


def mean_of(values: ArrayLike, weights: Weights = None, bounds: Bounds = (0, 1)) -> Estimate | None:
    """Weights of True and False pick rows; None if they pick none."""
    numbers = np.asarray(values, dtype=float)
    each = np.ones(len(numbers)) if weights is None else np.asarray(weights, dtype=float)
    if not (total := each.sum()):
        return None
    mean = (each * numbers).sum() / total
    return Estimate(mean, each * (numbers - mean) / total, each, bounds)


def ratio(above: Estimate | None, below: Estimate | None) -> Estimate | None:
    """Of two figures from the same rows, neither of them negative."""
    if not (above and below and below.value > 0):
        return None
    value = above.value / below.value
    influence = (above.influence - value * below.influence) / below.value
    most = above.bounds[1] / below.value if above.bounds else inf
    return Estimate(value, influence, above.evidence, (0, most))


def average(estimates: Iterable[Estimate | None]) -> Estimate | None:
    """The plain mean of those that exist, all from the same rows."""
    total, values = None, []
    for each in filter(None, estimates):  # one at a time, as there may be a thousand classes
        values.append(each.value)
        if total:
            evidence = np.maximum(total.evidence, each.evidence)
            each = replace(each, influence=total.influence + each.influence, evidence=evidence)
        total = each
    return total and replace(total, value=fmean(values), influence=total.influence / len(values))


def pooled(parts: Sequence[Estimate | None], weights: Sequence[np.ndarray]) -> Estimate | None:
    """The mean of estimates from different rows, by those rows' `weights`."""
    sizes = [(part, each.sum()) for part, each in zip(parts, weights, strict=True) if part]
    if not sizes:
        return None
    total = sum(size for _, size in sizes)
    value = sum(part.value * size for part, size in sizes) / total
    influence, evidence = [], []
    for part, each in zip(parts, weights, strict=True):
        part = part or Estimate(value, 0 * each, 0 * each)
        # About the mean of all parts: one positive, or one group, is always at its own part's.
        apart = (part.value - value) * part.evidence / (part.evidence.sum() or 1)
        influence.append((part.influence + apart) * each.sum() / total)
        evidence.append(each * (part.evidence > 0))
    return Estimate(value, np.concatenate(influence), np.concatenate(evidence), sizes[0][0].bounds)
