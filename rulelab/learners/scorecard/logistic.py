"""Ridge logistic regression on a few columns, for targets that may be probabilities."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

# The intercept's ridge: just enough to keep it finite.
_FREE = 1e-3
# Nats that a Newton step must promise to be taken, and to be followed by another.
_WORTH_A_STEP, _WORTH_ANOTHER = 0.005, 0.2


class Fit(NamedTuple):
    """`design` is terms x rows, the intercept first. `loss` is in nats, without the `penalty`."""

    design: np.ndarray
    weights: np.ndarray
    log_odds: np.ndarray
    loss: float
    penalty: float


@dataclass(frozen=True)
class Logistic:
    """Each row counts as `mass` rows, of which the share `target` is positive."""

    target: np.ndarray
    mass: np.ndarray
    ridge: float

    def scaled(self, positive: float, negative: float) -> "Logistic":
        """With the two classes counting so many times as much."""
        raised = self.target * np.float32(positive)
        both = raised + (1 - self.target) * np.float32(negative)
        return Logistic(raised / both, both * self.mass, self.ridge)

    def balanced(self) -> "Logistic":
        """With both classes weighing the same, as they do in the AUC, and the loss as curved at
        the base rate as it was."""
        share = (self.mass @ self.target + 0.5) / (self.mass.sum() + 1)
        return self.scaled(2 * (1 - share), 2 * share)

    def pooled(self, groups: np.ndarray, size: int = 0) -> "Logistic":
        """The same loss with one row for each group, for log-odds that its rows share."""
        mass, found = (np.bincount(groups, w, size) for w in (self.mass, self.mass * self.target))
        target = found / np.maximum(mass, 1e-300)
        return Logistic(target.astype(np.float32), mass.astype(np.float32), self.ridge)

    def ridges(self, terms: int) -> np.ndarray:
        ridges = np.full(terms, self.ridge)
        ridges[0] = _FREE
        return ridges

    def at(self, design: np.ndarray, weights: np.ndarray) -> Fit:
        log_odds = weights.astype(design.dtype) @ design
        penalty = self.ridges(len(weights)) @ weights**2 / 2
        return Fit(design, weights, log_odds, self.loss(log_odds), penalty)

    def loss(self, log_odds: np.ndarray) -> float:
        # numpy's log1p is several times slower, and its last digits are lost in the sum.
        softplus = np.log(1 + np.exp(-np.abs(log_odds))) + np.maximum(log_odds, 0)
        return float(self.mass @ (softplus - self.target * log_odds))

    def slopes(self, log_odds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's gradient, pointing downhill, and Hessian."""
        chance = 0.5 + 0.5 * np.tanh(0.5 * log_odds)
        return self.mass * (self.target - chance), self.mass * chance * (1 - chance)

    def curvature(self, design: np.ndarray, hessian: np.ndarray) -> np.ndarray:
        return (design * hessian) @ design.T + np.diag(self.ridges(len(design)))

    def fit(self, design: np.ndarray, start: np.ndarray | None = None) -> Fit:
        """Newton's method, halving any step that does not help."""
        fit = self.at(design, np.zeros(len(design)) if start is None else start)
        ridges = self.ridges(len(design))
        for _ in range(30):
            gradient, hessian = self.slopes(fit.log_odds)
            pull = design @ gradient - ridges * fit.weights
            move = dposv(self.curvature(design, hessian), pull)[1]
            promise = move @ pull / 2
            if not promise > _WORTH_A_STEP:
                break
            for halvings in range(12):
                moved = self.at(design, fit.weights + move / 2**halvings)
                if moved.loss + moved.penalty < fit.loss + fit.penalty:
                    break
            else:
                break
            fit = moved
            if promise < _WORTH_ANOTHER:
                break
        return fit
