"""ROC curves, their area and their hull. Rates and areas are between 0 and 1.

A row counts as often as its weight. There is no dot product, as its last bits vary by processor.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

Weights = np.ndarray | None


def auc(is_positive: ArrayLike, scores: ArrayLike, weights: Weights = None) -> float | None:
    """The chance that a positive outranks a negative, a tie counting half; None without both.

    >>> auc([True, True, False, False], [0.9, 0.5, 0.5, 0.1])
    0.875
    """
    negatives, positives = _counts_by_falling_score(is_positive, scores, weights)
    pairs = positives.sum().item() * negatives.sum().item()
    if not pairs:
        return None
    return (negatives * (2 * np.cumsum(positives) - positives)).sum().item() / (2 * pairs)


def weighted_auc(actual: np.ndarray, scores: np.ndarray, weights: Weights = None) -> float | None:
    """One-vs-rest AUC, weighted by prevalence over the classes present (PRIE, section 2.1).

    `actual` holds each row's class as a column number of `scores`, which is rows x classes.
    """
    if scores.shape[1] == 2:
        return auc(actual == 1, scores[:, 1], weights)
    sizes = np.bincount(actual, weights)
    present = np.flatnonzero(sizes)
    if len(present) < 2:
        return None
    areas = np.array([auc(actual == label, scores[:, label], weights) for label in present])
    return math.fsum(areas * sizes[present]) / math.fsum(sizes)


def roc_curve(is_positive: ArrayLike, scores: ArrayLike, weights: Weights = None) -> np.ndarray:
    """Points (FP rate, TP rate) from (0, 0) to (1, 1), one per distinct score.

    Tied rows make one diagonal step. There are no points unless both classes are present.
    """
    steps = np.column_stack(_counts_by_falling_score(is_positive, scores, weights))
    totals = steps.sum(axis=0)
    if not totals.all():
        return np.empty((0, 2))
    return np.vstack([(0, 0), np.cumsum(steps, axis=0) / totals])


def widest_gap(is_positive: ArrayLike, scores: ArrayLike, weights: Weights = None) -> float | None:
    """Kolmogorov and Smirnov's distance between the two classes' distributions of the score."""
    curve = roc_curve(is_positive, scores, weights)
    return np.ptp(curve, axis=1).max().item() if len(curve) else None


def average_precision(
    is_positive: ArrayLike, scores: ArrayLike, weights: Weights = None
) -> float | None:
    """The precision down to each positive, averaged: steps, since interpolation would flatter.

    >>> average_precision([True, False, False, True], [0.9, 0.5, 0.4, 0.1])
    0.75
    """
    negatives, positives = _counts_by_falling_score(is_positive, scores, weights)
    if not (positives.any() and negatives.any()):
        return None
    found, called = (np.cumsum(part)[positives > 0] for part in (positives, positives + negatives))
    return math.fsum(positives[positives > 0] * found / called) / found[-1].item()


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


def _counts_by_falling_score(
    is_positive: ArrayLike, scores: ArrayLike, weights: Weights
) -> tuple[np.ndarray, np.ndarray]:
    """How many negatives and how many positives have each distinct score."""
    positive = np.asarray(is_positive, dtype=bool)
    distinct, rank = np.unique(-np.asarray(scores, dtype=float), return_inverse=True)
    counts = np.bincount(2 * rank + positive, weights, minlength=2 * len(distinct))
    return counts[::2], counts[1::2]
