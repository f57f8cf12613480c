"""From real weights to whole points, and from totals to printed probabilities."""

import numpy as np
from scipy.special import expit, rel_entr

from rulelab.learners.card.logistic import Logistic

# No rule is worth more than one digit.
MOST_POINTS = 9
# Finer points, or more digits, must save this share of the loss.
_SLACK = 0.003


def whole_points(design: np.ndarray, weights: np.ndarray, logistic: Logistic) -> np.ndarray:
    """The smallest whole numbers whose totals fit nearly as well as any up to MOST_POINTS.

    Each rounding of the scaled weights is judged by the loss, taken as quadratic about
    `weights`, at its own best intercept and slope.
    """
    fit = logistic.at(design, weights)
    curvature = logistic.curvature(design, logistic.slopes(fit.log_odds)[1])
    curvature = curvature[1:, 1:] - np.outer(curvature[0, 1:], curvature[0, 1:]) / curvature[0, 0]
    exact = weights[1:]
    if not exact.any():
        return np.zeros(len(exact), dtype=int)
    scales = np.arange(1, MOST_POINTS + 0.5, 0.1) / np.abs(exact).max()
    offers = np.rint(scales[:, None] * exact)
    kept = (offers @ curvature @ exact) ** 2 / ((offers @ curvature) * offers).sum(axis=1)
    return offers[np.argmax(kept >= kept.max() - 2 * _SLACK * fit.loss)].astype(int)


def printed_chances(log_odds: np.ndarray, rows: np.ndarray) -> tuple[float, ...]:
    """Probabilities for rising `log_odds` that rise strictly and are never 0 or 1, in the fewest
    decimals that do justice to the `rows` at each."""
    exact = expit(np.clip(log_odds, -30, 30))
    loss = -rows @ (rel_entr(exact, 1) + rel_entr(1 - exact, 1))
    places = np.arange(len(exact))
    for decimals in range(2, 10):
        unit = 10**decimals
        if len(exact) >= unit:
            continue
        # Less its place, a strictly rising row of whole numbers is one that never falls. Pushing
        # up from the low end and down from the high end leaves the middle where it is.
        level = np.clip(np.rint(exact * unit) - places, 1, unit - len(exact))
        half = np.argmin(np.abs(exact - 0.5))
        low = np.maximum.accumulate(level[: half + 1])
        high = np.minimum.accumulate(level[:half:-1])[::-1]
        shown = (np.concatenate([low, np.maximum(high, low[-1])]) + places) / unit
        harm = rows @ (rel_entr(exact, shown) + rel_entr(1 - exact, 1 - shown))
        if harm <= _SLACK * loss:
            break
    return tuple(shown.tolist())
