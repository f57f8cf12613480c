"""From real weights to whole points, and from totals to printed probabilities."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, rel_entr

from rulelab.data.target import Label
from rulelab.learners.scorecard.objective import Objective, Solution
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.rules.combiners import PointsTable

# The curves are raised in steps too short to swing, until each mean is within half a per cent.
_MOST_STEPS, _STEP, _CLOSE = 100, 2 / 3, 0.005


class Calibration(NamedTuple):
    """A card's `log_odds` at each total from `lowest` up, and each row's place among them."""

    label: Label
    lowest: int
    log_odds: np.ndarray
    places: np.ndarray

    @classmethod
    def of(
        cls, label: Label, points: np.ndarray, totals: np.ndarray, rows: Objective
    ) -> "Calibration":
        """A logistic curve through the rows' totals."""
        lowest, size = int(points[points < 0].sum()), np.abs(points).sum() + 1
        # Scaled so that the slope bears the same ridge as the weights did.
        scaled = np.arange(lowest, lowest + size) / max(np.linalg.norm(points), 1)
        line = rows.pooled(totals - lowest, size).fit(np.array([np.ones(size), scaled]))
        return cls(label, lowest, line.scores, totals - lowest)


def points_tables(
    curves: list[Calibration], rates: np.ndarray, mass: np.ndarray
) -> list[PointsTable]:
    """Each curve, raised or lowered until the mean probability of its class is its `rates` among
    rows that weigh `mass`. Several cards are scaled to sum to 1, so each moves the others."""
    lifts, aims = np.zeros(len(curves)), logit(rates.clip(1e-9, 1 - 1e-9))
    for _ in range(_MOST_STEPS):
        raised = [curve.log_odds + lift for curve, lift in zip(curves, lifts, strict=True)]
        chances = np.array([expit(own)[c.places] for own, c in zip(raised, curves, strict=True)])
        chances /= chances.sum(axis=0) if len(curves) > 1 else 1
        gaps = aims - logit(np.average(chances, axis=1, weights=mass).clip(1e-9, 1 - 1e-9))
        if np.abs(gaps).max() < _CLOSE:
            break
        lifts += _STEP * gaps
    return [
        PointsTable(c.label, c.lowest, printed_chances(own, np.bincount(c.places, mass, len(own))))
        for own, c in zip(raised, curves, strict=True)
    ]


def whole_points(fit: Solution, objective: Objective) -> np.ndarray:
    """The smallest whole numbers whose totals fit nearly as well as any of one digit.

    Each rounding of the scaled weights is judged by the loss, taken as quadratic about
    `fit`, at its own best intercept and slope.
    """
    curvature = objective.curvature(fit.design, objective.derivatives(fit.scores)[1])
    curvature = curvature[1:, 1:] - np.outer(curvature[0, 1:], curvature[0, 1:]) / curvature[0, 0]
    exact = fit.weights[1:]
    if not exact.any():
        return np.zeros(len(exact), dtype=int)
    scales = np.arange(1, SETTINGS.most_points + 0.5, 0.1) / np.abs(exact).max()
    offers = np.rint(scales[:, None] * exact)
    kept = (offers @ curvature @ exact) ** 2 / ((offers @ curvature) * offers).sum(axis=1)
    return offers[np.argmax(kept >= kept.max() - 2 * SETTINGS.points_slack * fit.loss)].astype(int)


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
        bias = abs(rows @ (shown - exact)) / min(rows @ exact, rows @ (1 - exact))
        if harm <= SETTINGS.decimals_slack * loss and bias <= SETTINGS.decimals_bias:
            break
    return tuple(shown.tolist())
