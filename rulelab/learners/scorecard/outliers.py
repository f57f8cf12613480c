"""Numbers that are far from the others: in a long tail, or too far to be believed."""

from typing import NamedTuple

import numpy as np

from rulelab.learners.scorecard.card import Draft
from rulelab.learners.scorecard.losses import Squared
from rulelab.learners.scorecard.objective import Objective

_MOST_REFITS = 20
_MOST_MISTAKES = 3, 0.025  # rows, or their share: more are a second kind of row
_FEWEST = 5  # values on one side of the median, to judge that side by


class Huber(NamedTuple):
    """Huber's (1964) loss: squared for residuals within the `reach`, and linear beyond."""

    target: np.ndarray
    mass: np.ndarray
    reach: float

    def winsorised(self, scores: np.ndarray) -> Objective:
        """The squared loss that has the same gradient at these scores."""
        near = scores + (self.target - scores).clip(-self.reach, self.reach)
        return Objective.of(Squared(), near, self.mass)

    def refitted(self, draft: Draft) -> Draft:
        """By iteratively reweighted least squares. It is left with the rows `winsorised`."""
        for _ in range(_MOST_REFITS):
            beyond = np.maximum(np.abs(self.target - (scores := draft.scores)) / self.reach, 1)
            draft = draft.refitted(Objective.of(Squared(), self.target, self.mass / beyond))
            if np.abs(draft.scores - scores).max() < self.reach / 10:
                break
        return draft.refitted(self.winsorised(draft.scores))


def with_tails(draft: Draft, tails: np.ndarray, weights: np.ndarray) -> Draft:
    """Moved from each band's Huber location towards its mean, by the `tails` of the residuals that
    the reach cut off. That is shrunk as by James and Stein (1961), with a chi-square to which no
    row adds more than 1."""
    if not (found := draft.found) or not found.terms or not tails.any():
        return draft
    tails, design = tails - np.average(tails, weights=weights), found.fit.design[1:]
    pulls = (weights * tails / np.abs(tails).max()).astype(np.float32)
    pulls = (design - (design @ weights / weights.sum()).astype(np.float32)[:, None]) * pulls
    sums = pulls.sum(axis=1, dtype=float)
    chi_square = sums @ np.linalg.lstsq(pulls @ pulls.T, sums, rcond=1e-6)[0]
    if not chi_square > len(sums):
        return draft
    rows = found.objective
    aim = rows.target + (1 - len(sums) / chi_square) * tails.astype(np.float32)
    return draft.refitted(Objective.of(Squared(), aim, rows.mass))


def mistakes(is_far: np.ndarray) -> np.ndarray:
    """The rows that are far out, if they are few."""
    rows, share = _MOST_MISTAKES
    return is_far & (is_far.sum() <= max(rows, share * len(is_far)))


def fences(values: np.ndarray) -> tuple[float, float]:
    """The least and the most that is credible. Each lies as many times further from the median
    than its side's 90th percentile as the square of that over its side's own median, and at least
    nine times: so a long tail moves it out. That is 15 standard deviations of a normal variable,
    and leaves out one in 15,000 of a log-normal one whose deviation is 2."""
    gaps = values - (middle := np.median(values))

    def reach(side: np.ndarray) -> float:
        if len(side) < _FEWEST:
            return np.inf
        half, most = np.quantile(side, [0.5, 0.9], method="lower")
        return float(most * np.clip(most / half, 3, 1e6) ** 2)

    return float(middle - reach(-gaps[gaps < 0])), float(middle + reach(gaps[gaps > 0]))
