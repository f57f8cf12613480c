"""Times to an event with right censoring: who is at risk when, and the curves that follow."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

_MOST_STEPS, _CONVERGED = 30, 1e-7


@dataclass(frozen=True, eq=False)
class RiskSets:
    """`times` are the distinct ones, rising, and `places` has each row's among them. A row that is
    censored at the time of an event is still at risk of it."""

    times: np.ndarray
    places: np.ndarray
    is_event: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, times: np.ndarray, is_event: np.ndarray, weights: np.ndarray | None = None) -> Self:
        gaps = np.diff(times, prepend=-np.inf)
        if len(times) and (gaps >= 0).all():  # in order already
            distinct, places = times[gaps > 0], np.cumsum(gaps > 0) - 1
        else:
            distinct, places = np.unique(times, return_inverse=True)
        each = np.ones(len(places)) if weights is None else np.asarray(weights, dtype=float)
        return cls(distinct, places, np.asarray(is_event, dtype=bool), each)

    @cached_property
    def events(self) -> np.ndarray:
        """Their weight at each of the `times`."""
        return np.bincount(self.places, self.weights * self.is_event, len(self.times))

    def at_risk(self, values: np.ndarray | float = 1) -> np.ndarray:
        """At each of the `times`, the weighted sum of `values` over the rows that last so long."""
        return np.bincount(self.places, self.weights * values, len(self.times))[::-1].cumsum()[::-1]

    def hazards(self, ratios: np.ndarray | float = 1) -> np.ndarray:
        """The steps of the cumulative hazard: Nelson and Aalen's or, given each row's hazard ratio,
        Breslow's."""
        return self.events / np.maximum(self.at_risk(ratios), np.finfo(float).tiny)

    @property
    def residuals(self) -> np.ndarray:
        """Each row's event less its cumulative hazard. These log-rank scores add up to O - E."""
        return self.is_event - self.hazards().cumsum()[self.places]

    @cached_property
    def survival(self) -> np.ndarray:
        """Kaplan and Meier's chance of no event up to and at each of the `times`."""
        return np.cumprod((1 - self.hazards()).clip(0))

    def risk(self, at: ArrayLike) -> np.ndarray:
        """Kaplan and Meier's chance of the event by these times. It is NaN after the last row has
        been censored."""
        risks = stepped(self.times, 1 - self.survival, at)
        return np.where((np.asarray(at) > self.times[-1]) & (risks < 1), np.nan, risks)

    def partial_loss(self, scores: np.ndarray) -> float:
        """Minus Cox's log partial likelihood of these log hazard ratios, with Breslow's ties."""
        scores = scores - scores.max()
        sums = np.maximum(self.at_risk(np.exp(scores)), np.finfo(float).tiny)
        return float(self.events @ np.log(sums) - (self.weights * self.is_event) @ scores)

    def efron_loss(self, scores: np.ndarray) -> float:
        """The same with Efron's ties, which flatten a coefficient far less. Tied rows leave the
        risk set evenly, as an integral, so that their weights may be any."""
        ratios, is_seen = np.exp((scores - scores.max()).clip(-500)), self.events > 0
        tied = np.bincount(self.places, self.weights * self.is_event * ratios)
        shares = (tied[is_seen] / self.at_risk(ratios)[is_seen]).clip(1e-9, 1 - 1e-9)
        gone = 1 + (1 - shares) * np.log1p(-shares) / shares
        return self.partial_loss(scores) - float(self.events[is_seen] @ gone)

    def cox(self, design: np.ndarray, ridge: float) -> np.ndarray:
        """The coefficients of Cox's model for a `design` of terms x rows, under a normal prior of
        the precision `ridge`. By Newton's method, halving any step that does not help."""
        weights, is_seen = np.zeros(len(design)), self.events > 0

        def cost(weights: np.ndarray) -> float:
            return self.partial_loss(weights @ design) + ridge * (weights @ weights) / 2

        least = cost(weights)
        for _ in range(_MOST_STEPS if len(design) else 0):
            ratios = np.exp((scores := weights @ design) - scores.max())
            expected = self.weights * ratios * self.hazards(ratios).cumsum()[self.places]
            descent = design @ (self.weights * self.is_event - expected) - ridge * weights
            means = np.array([self.at_risk(ratios * term)[is_seen] for term in design])
            means /= self.at_risk(ratios)[is_seen]
            curvature = (design * expected) @ design.T - (means * self.events[is_seen]) @ means.T
            move = np.linalg.solve(curvature + ridge * np.eye(len(design)), descent)
            while (found := cost(weights + move)) > least and move @ descent > _CONVERGED:
                move /= 2
            weights, least = weights + move, found
            if move @ descent <= _CONVERGED:
                break
        return weights


def stepped(times: ArrayLike, values: ArrayLike, at: ArrayLike) -> np.ndarray:
    """A curve that steps to each of the `values` at its time, and is 0 before the first."""
    return np.append(0.0, values)[np.searchsorted(np.asarray(times), at, "right")]
