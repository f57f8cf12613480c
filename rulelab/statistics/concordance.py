"""Harrell's concordance index of censored times, in n log n."""

import numpy as np

from rulelab.statistics.intervals import Estimate

_TIED = 1e-8  # risks this near are equal, as in scikit-survival


def concordance(
    order: np.ndarray, is_event: np.ndarray, risks: np.ndarray, weights: np.ndarray
) -> Estimate | None:
    """Of the pairs in which one row has the event and the other comes later in `order`, the share
    in which the first has the higher risk. A tie in risk counts half, and a pair weighs the product
    of its rows' weights. None without such a pair.

    >>> concordance(np.arange(3), np.array([1, 0, 1], bool), np.array([2, 1, 2]), np.ones(3)).value
    0.75
    """
    by_time = np.argsort(order, kind="stable")
    order, is_event, risks, each = (a[by_time] for a in (order, is_event, risks, weights))
    events = each * is_event
    # A row is the later one of some pairs and, if it has the event, the earlier one of others.
    right, pairs = each * _with_earlier(order, risks, events)
    later = _with_earlier(-order[::-1], -risks[::-1], each[::-1])[:, ::-1]
    right, pairs = right + events * later[0], pairs + events * later[1]
    if not (twice := pairs.sum()):
        return None
    share, influence = right.sum() / twice, np.empty(len(order))
    influence[by_time] = 2 * (right - share * pairs) / twice
    is_evidence = np.empty(len(order), bool)
    is_evidence[by_time] = is_event & (pairs > 0)
    return Estimate(float(share), influence, weights * is_evidence)


def _with_earlier(order: np.ndarray, risks: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For rows in `order`: the weight of the earlier rows with a higher risk, and of them all."""
    distinct, ranks = np.unique(-risks, return_inverse=True)
    ends = np.searchsorted(order, order)
    limits = np.searchsorted(distinct, distinct - _TIED)[ranks]
    with_ties = np.searchsorted(distinct, distinct + _TIED, "right")[ranks]
    higher = _sums_below(ranks, weights, ends, np.array([limits, with_ties])).mean(axis=0)
    return np.array([higher, np.append(0, weights.cumsum())[ends]])


def _sums_below(
    ranks: np.ndarray, weights: np.ndarray, ends: np.ndarray, limits: np.ndarray
) -> np.ndarray:
    """The weight of the rows before each of the `ends` whose rank is below its limit.

    By a wavelet matrix: the rows are parted by each bit of their rank from the highest, and each
    question follows the range of those that so far agree with its limit.
    """
    sums, starts = np.zeros(limits.shape), np.zeros_like(limits)
    for bit in reversed(range(int(limits.max()).bit_length())):
        is_low, is_past = (ranks >> bit & 1) == 0, (limits >> bit & 1) == 1
        lows, low_weight = (np.append(0, each.cumsum()) for each in (is_low, weights * is_low))
        sums += is_past * (low_weight[ends] - low_weight[starts])
        moved = np.append(lows, lows[-1] + np.arange(len(lows)) - lows)  # if low, then if high
        starts, ends = (moved[edge + is_past * len(lows)] for edge in (starts, ends))
        parted = np.argsort(~is_low, kind="stable")
        ranks, weights = ranks[parted], weights[parted]
    return sums
