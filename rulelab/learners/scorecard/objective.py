"""A loss on some rows, with a ridge, and Newton's method for the weights of a few terms."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.linalg.lapack import dposv

from rulelab.learners.scorecard.losses import Loss
from rulelab.learners.scorecard.settings import SETTINGS

# The intercept's ridge: just enough to keep it finite.
_FREE = 1e-3
# Nats that a Newton step must promise to be taken, and to be followed by another.
_LEAST_STEP, _CONVERGED = 0.005, 0.2
_ROWS_AT_ONCE = 2048  # which stay in the cache


class Solution(NamedTuple):
    """`design` is terms x rows, the intercept first. `penalised` is the `loss` plus the ridge's."""

    design: np.ndarray
    weights: np.ndarray
    scores: np.ndarray
    loss: float
    penalised: float


@dataclass(frozen=True)
class Objective:
    """Each row counts as `mass` rows, whose mean is `target`."""

    loss: Loss
    target: np.ndarray
    mass: np.ndarray
    ridge: float
    constant: float

    @classmethod
    def of(
        cls, loss: Loss, target: np.ndarray, mass: np.ndarray, ridge: float = SETTINGS.ridges[0]
    ) -> Self:
        return cls(loss, target, mass, ridge, loss.constant(target, mass))

    def pooled(self, groups: np.ndarray, size: int = 0) -> "Objective":
        """The same loss with one row for each group, for scores that its rows share."""
        mass, total = (np.bincount(groups, w, size) for w in (self.mass, self.mass * self.target))
        target = (total / np.maximum(mass, 1e-300)).astype(np.float32)
        return Objective(self.loss, target, mass.astype(np.float32), self.ridge, self.constant)

    def ridges(self, weights: np.ndarray) -> np.ndarray:
        """Each term's, which gives the gradient of Huber's penalty at these weights. A plain ridge
        would reward spreading a sharp step over several cuts."""
        ridges = self.ridge / np.maximum(np.abs(weights) / SETTINGS.knee, 1)
        ridges[0] = _FREE
        return ridges

    def at(self, design: np.ndarray, weights: np.ndarray) -> Solution:
        scores = weights.astype(design.dtype) @ design
        loss = self.loss.value(self.target, self.mass, scores) + self.constant
        beyond = (np.abs(weights[1:]) - SETTINGS.knee).clip(0)
        penalty = (
            self.ridge * (weights[1:] @ weights[1:] - beyond @ beyond) + _FREE * weights[0] ** 2
        ) / 2
        return Solution(design, weights, scores, loss, loss + penalty)

    def derivatives(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's gradient, turned to point downhill, and Hessian."""
        gradient, hessian = self.loss.gradient_hessian(self.target, self.mass, scores)
        return -gradient, hessian

    def curvature(self, fit: Solution, hessian: np.ndarray) -> np.ndarray:
        """The Hessian by the terms' weights."""
        design, found, roots = fit.design, np.diag(self.ridges(fit.weights)), np.sqrt(hessian)
        for start in range(0, len(roots), _ROWS_AT_ONCE):
            part = design[:, start : start + _ROWS_AT_ONCE] * roots[start : start + _ROWS_AT_ONCE]
            found += part @ part.T
        return found

    def fit(self, design: np.ndarray, start: np.ndarray | None = None) -> Solution:
        """Newton's method, halving any step that does not help."""
        fit = self.at(design, np.zeros(len(design)) if start is None else start)
        for _ in range(30):
            gradient, hessian = self.derivatives(fit.scores)
            descent = design @ gradient - self.ridges(fit.weights) * fit.weights
            move = dposv(self.curvature(fit, hessian), descent)[1]
            promise = move @ descent / 2
            if not promise > _LEAST_STEP:
                break
            for halvings in range(12):
                moved = self.at(design, fit.weights + move / 2**halvings)
                if moved.penalised < fit.penalised:
                    break
            else:
                break
            fit = moved
            if promise < _CONVERGED + 0.002 * fit.loss:
                break
        return fit
