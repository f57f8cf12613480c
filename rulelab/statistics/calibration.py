"""Whether probabilities come true: in the large, and across their range (Cox 1958)."""

import numpy as np

from rulelab.statistics.intervals import Estimate

_EPS = np.finfo(float).eps
_MOST_STEPS = 200


def observed_over_expected(
    is_positive: np.ndarray, chances: np.ndarray, weights: np.ndarray
) -> Estimate | None:
    """It is at most what it would be were all rows positive. That bound gives it Wilson's
    interval, which holds with few positives or none."""
    if not (expected := (weights * chances).sum()):
        return None
    ratio = (weights * is_positive).sum() / expected
    influence = weights * (is_positive - ratio * chances) / expected
    return Estimate(ratio, influence, weights, (0, weights.sum() / expected))


def calibration_slope(
    is_positive: np.ndarray, chances: np.ndarray, weights: np.ndarray
) -> Estimate | None:
    """The slope of a logistic regression of the outcome on the predicted log-odds. There is none
    unless the two classes' probabilities overlap. As in the log loss, 0 is taken as 2.2e-16."""
    chances = np.clip(chances, _EPS, 1 - _EPS)
    x = np.log(chances) - np.log1p(-chances)
    own, rest = x[is_positive], x[~is_positive]
    if not (len(own) and len(rest) and own.min() < rest.max() and rest.min() < own.max()):
        return None
    weights = weights / weights.sum()
    distinct, place = np.unique(x, return_inverse=True)
    line = _logistic_line(distinct, *(np.bincount(place, weights * w) for w in (is_positive, 1)))
    if line is None:
        return None
    fitted = _logistic(line[0] + line[1] * x)
    curvature = weights * fitted * (1 - fitted)
    centred = x - np.average(x, weights=curvature)
    influence = weights * (is_positive - fitted) * centred / (curvature * centred**2).sum()
    rarer = min(is_positive, ~is_positive, key=np.count_nonzero)
    return Estimate(line[1], influence, weights * rarer, None)


def _logistic(x: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -x))


def _logistic_line(x: np.ndarray, positives: np.ndarray, sizes: np.ndarray) -> np.ndarray | None:
    """The intercept and slope, by Newton's steps, each halved until it lowers the loss."""

    def loss(line: np.ndarray) -> float:
        odds = line[0] + line[1] * x
        return (sizes * np.logaddexp(0, odds) - positives * odds).sum()

    line = np.zeros(2)
    for _ in range(_MOST_STEPS):
        fitted = _logistic(line[0] + line[1] * x)
        errors, curvature = positives - sizes * fitted, sizes * fitted * (1 - fitted)
        middle = np.average(x, weights=curvature)
        if not (spread := (curvature * (x - middle) ** 2).sum()):
            break
        slope = (errors * (x - middle)).sum() / spread
        step = np.array([errors.sum() / curvature.sum() - slope * middle, slope])
        if np.abs(step).max() < 1e-8 * max(1, np.abs(line).max()):
            return line + step
        highest = loss(line) * (1 + 1e-9)
        while loss(line + step) > highest:
            step /= 2
        line += step
    return None
