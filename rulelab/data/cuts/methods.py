"""Where to cut one numeric column. A cut c separates `x <= c` from `x > c`."""

import math
from collections.abc import Callable
from sys import float_info

import numpy as np
from scipy.special import gammaln

from rulelab import limits
from rulelab.data.cuts.rounding import midpoints, roundest, tidy
from rulelab.data.ranks import ascending

_LN2 = math.log(2)
# Entropies that differ by less than this are one entropy, summed in two orders.
_ROUNDING = 1e-12

Criterion = Callable[[np.ndarray, np.ndarray], bool]


def equal_width(numbers: np.ndarray, bins: int) -> np.ndarray:
    finite = numbers[np.isfinite(numbers)]
    if not len(finite):
        return np.empty(0)
    cuts = np.linspace(finite.min(), finite.max(), bins + 1)[1:-1]
    cuts = np.unique([tidy(cut) for cut in cuts.tolist()])
    return cuts[cuts < finite.max()]


def equal_frequency(numbers: np.ndarray, bins: int) -> np.ndarray:
    """Cut at the gap between distinct values that is nearest each quantile."""
    ordered = np.sort(numbers[~np.isnan(numbers)])
    gaps = quantile_gaps(ordered, bins - 1)
    return midpoints(ordered[gaps - 1], ordered[gaps])


def quantile_gaps(ordered: np.ndarray, most: int | None) -> np.ndarray:
    """Positions where sorted values rise: all, or those nearest `most` even quantiles."""
    gaps = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
    below = ordered[gaps - 1]
    # 0.3 and 0.1 + 0.2 are one measurement, so no cut falls between them.
    gaps = gaps[(ordered[gaps] - below > 1e-15 * np.abs(below)) | np.isinf(below)]
    if most is None or len(gaps) <= most:
        return gaps
    wanted = np.arange(1, most + 1) * len(ordered) / (most + 1)
    return gaps[np.bincount(((gaps[:-1] + gaps[1:]) / 2).searchsorted(wanted)).nonzero()]


def round_cuts(ordered: np.ndarray, most: int | None, is_date: bool = False) -> np.ndarray:
    """Up to `most` cuts: the roundest number between the medians of each two quantile bins."""
    if not len(ordered):
        return ordered
    if math.isinf(ordered[0]) or math.isinf(ordered[-1]):
        largest = float(np.abs(ordered[np.isfinite(ordered)]).max(initial=1))
        beyond = min(2 * largest, float_info.max)
        ordered = ordered.clip(-beyond, beyond)
    edges = np.concatenate([[0], quantile_gaps(ordered, most), [len(ordered)]])
    medians = ordered[(edges[:-1] + edges[1:]) // 2]
    return roundest(medians[:-1], medians[1:], is_date)


def mdl(numbers: np.ndarray, y: np.ndarray, accepts: Criterion) -> np.ndarray:
    """Split at the least class entropy, the lowest cut on a tie, for as long as `accepts`."""
    order = ascending(numbers)
    ordered, labels = numbers[order], y[order]
    edges = np.r_[0, np.flatnonzero(ordered[1:] != ordered[:-1]) + 1, len(ordered)]
    if len(edges) < 3:
        return np.empty(0)
    present = np.flatnonzero(np.bincount(labels))
    what = "The table of classes x distinct numbers"
    advice = "Choose the discretizer equal-frequency"
    limits.SEARCH_MB.check(32 * len(present) * len(edges) / 1e6, what, advice)
    # below[c, i] counts the rows of class c before edge i.
    below = np.array([np.r_[0, np.cumsum(labels == c)][edges] for c in present])
    n_lg_n = np.arange(len(ordered) + 1.0)
    n_lg_n[1:] *= np.log2(n_lg_n[1:])

    def bits(counts: np.ndarray) -> np.ndarray:
        return n_lg_n[counts.sum(axis=0)] - n_lg_n[counts].sum(axis=0)

    chosen = []
    spans = [(0, len(edges) - 1)]
    while spans:
        start, stop = spans.pop()
        if stop - start < 2:
            continue
        whole = below[:, stop] - below[:, start]
        left = below[:, start + 1 : stop] - below[:, start, None]
        after = bits(left) + bits(whole[:, None] - left)
        slack = _ROUNDING * n_lg_n[whole.sum()]
        best = int(np.argmax(after <= after.min() + slack))
        if after[best] < bits(whole) - slack and accepts(left[:, best], whole - left[:, best]):
            edge = start + 1 + best
            chosen.append(edges[edge])
            spans += [(start, edge), (edge, stop)]
    gaps = np.sort(np.array(chosen, dtype=int))
    return midpoints(ordered[gaps - 1], ordered[gaps])


def fayyad_irani(left: np.ndarray, right: np.ndarray) -> bool:
    """Fayyad and Irani (1993): the gain must pay for naming the cut and the classes."""
    sides = (left + right, left, right)
    n, n1, n2 = (int(side.sum()) for side in sides)
    k, k1, k2 = (int(np.count_nonzero(side)) for side in sides)
    h, h1, h2 = (_entropy(side) for side in sides)
    cost = math.log2(n - 1) + math.log2(3**k - 2) - k * h + k1 * h1 + k2 * h2
    return n * h - n1 * h1 - n2 * h2 > cost


def kononenko(left: np.ndarray, right: np.ndarray) -> bool:
    """Kononenko (1995): the classes must code shorter in two parts than in one."""
    whole = left + right
    k = np.count_nonzero(whole)

    def length(counts: np.ndarray) -> float:
        # lg binom(n + k - 1, k - 1) + lg(n! / prod n_c!), in which n! cancels.
        return (gammaln(counts.sum() + k) - gammaln(k) - gammaln(counts + 1).sum()) / _LN2

    return length(whole) > math.log2(whole.sum() - 1) + length(left) + length(right)


def _entropy(counts: np.ndarray) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log2(shares)).sum())
