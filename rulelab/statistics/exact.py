"""The test for a share of independent rows that count alike."""

import math

import numpy as np
from scipy.special import gammaln, softmax

ALPHA = 0.05
# Data is too small if a subgroup of this share of the rows, with these times the odds of the
# rest, would not reach the p that it takes to be proposed and confirmed.
_TYPICAL_SIZE, _STRONG_ODDS, _NEEDED_P = 0.2, 4, 0.005


def chances(total: int, positives: int, rows: int, odds: float = 1) -> np.ndarray:
    """The chance of each number of positives, from 0 up, among `rows` drawn from `total` when
    these have `odds` times the odds of the rest: Fisher's hypergeometric distribution."""
    found = np.arange(max(rows + positives - total, 0), min(rows, positives) + 1)
    table = np.array([found, rows - found, positives - found, total - rows - positives + found])
    each = softmax(found * math.log(odds) - gammaln(table + 1).sum(axis=0))
    return np.concatenate([np.zeros(found[0]), each])


def fisher(covered: np.ndarray, is_positive: np.ndarray) -> float:
    """The one-sided p of Fisher's exact test."""
    correct = (covered & is_positive).sum()
    if not correct:
        return 1.0
    return min(float(chances(len(covered), is_positive.sum(), covered.sum())[correct:].sum()), 1.0)


def is_too_small(total: int, positives: int) -> bool:
    rows = round(_TYPICAL_SIZE * total)
    if not rows or not 0 < positives < total:
        return True
    strong = chances(total, positives, rows, _STRONG_ODDS)
    typical = round(strong @ np.arange(len(strong)))
    return bool(chances(total, positives, rows)[typical:].sum() > _NEEDED_P)
