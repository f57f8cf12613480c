"""From totals to printed probabilities."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, rel_entr

from rulelab.data.target import Label
from rulelab.errors import InputError
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.rules.combiners import PointsTable

# The curves are raised in steps too short to swing, until each mean is within half a per cent.
_MOST_STEPS, _STEP, _CLOSE = 100, 2 / 3, 0.005
# Nats that show a slope beyond doubt; and the least slope, which keeps the totals in order.
_CLEAR, _FLATTEST = 5, 1e-3


class Calibration(NamedTuple):
    """A card's `log_odds` at each total from `lowest` up, and each row's place among them."""

    label: Label
    lowest: int
    log_odds: np.ndarray
    places: np.ndarray

    @classmethod
    def of(
        cls, label: Label, points: np.ndarray, totals: np.ndarray, rows: Objective, optimism: float
    ) -> "Calibration":
        """A logistic curve through the rows' totals."""
        lowest, size = int(points[points < 0].sum()), np.abs(points).sum() + 1
        # Scaled so that the slope bears the same ridge as the weights did.
        scaled = np.arange(lowest, lowest + size) / max(np.linalg.norm(points), 1)
        pooled, design = rows.pooled(totals - lowest, size), np.array([np.ones(size), scaled])
        flat = pooled.at(design, np.array([rows.loss.start(pooled.target, pooled.mass), 0]))
        line = pooled.fit(design, flat.weights)
        if (slope := shrunk_slope(line.weights[1], flat.loss - line.loss, optimism)) is None:
            raise InputError(
                f"the card is for the class {label!r}, which is rarer where the fixed points are "
                "higher. Turn their signs round, or name the other class as positive"
            )
        centred = scaled - np.average(scaled, weights=pooled.mass)
        return cls(label, lowest, flat.scores + slope * centred, totals - lowest)


def shrunk_slope(slope: float, saved: float, optimism: float) -> float | None:
    """By the share of the `saved` loss that is `optimism` (van Houwelingen and le Cessie 1990).
    None if it clearly goes the wrong way."""
    if slope < 0 and saved > _CLEAR:
        return None
    return max(slope * saved / (saved + optimism), _FLATTEST) if saved > 0 else _FLATTEST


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


def printed_chances(log_odds: np.ndarray, rows: np.ndarray) -> tuple[float, ...]:
    """Probabilities for rising `log_odds` that are never 0 or 1, in the fewest decimals that do
    justice to the `rows` at each. They rise strictly from the first that has rows to the last."""
    (first, last), every = np.flatnonzero(rows)[[0, -1]], expit(np.clip(log_odds, -30, 30))
    exact, rows = every[first : last + 1], rows[first : last + 1]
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
        pushed = rows @ (np.abs(shown - exact) * unit > 1) / rows.sum()
        if harm <= SETTINGS.decimals_slack * loss and max(bias, pushed) <= SETTINGS.decimals_bias:
            break
    beyond = np.rint(every * unit).clip(1, unit - 1) / unit
    below, above = beyond[:first].clip(max=shown[0]), beyond[last + 1 :].clip(shown[-1])
    return tuple(np.concatenate([below, shown, above]).tolist())
