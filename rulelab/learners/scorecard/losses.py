"""What a card is fitted by: a small class for each loss, named in `LOSSES`."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import expit, logit, xlogy


class Loss(ABC):
    """The deviance, halved, of a generalised linear model with its canonical link, in nats.

    A row has a `target`, counts as `mass` rows, and gets a `score` on the scale of the link. Its
    loss is b(score) - target * score, plus a constant. As that is linear in the target, rows with
    the same score can be fitted as one.
    """

    @abstractmethod
    def value(self, target: np.ndarray, mass: np.ndarray, scores: np.ndarray) -> float:
        """The rows' loss, without the `constant`."""

    def constant(self, target: np.ndarray, mass: np.ndarray) -> float:
        """What makes the loss of a perfect fit 0. Penalties are shares of the loss."""
        return 0.0

    @abstractmethod
    def gradient_hessian(
        self, target: np.ndarray, mass: np.ndarray, scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The first and second derivatives of the value by each row's score."""

    @abstractmethod
    def link(self, means: np.ndarray) -> np.ndarray:
        """The scores that predict these means."""

    @abstractmethod
    def inverse_link(self, scores: np.ndarray) -> np.ndarray:
        """The means that these scores predict."""

    def start(self, target: np.ndarray, mass: np.ndarray) -> float:
        """The best score for all rows alike."""
        return float(self.link(np.average(target, weights=mass)))


class Logistic(Loss):
    """The target is the share of a row that is positive, and the score is its log-odds."""

    def value(self, target: np.ndarray, mass: np.ndarray, scores: np.ndarray) -> float:
        # numpy's log1p is several times slower, and its last digits are lost in the sum.
        softplus = np.log(1 + np.exp(-np.abs(scores))) + np.maximum(scores, 0)
        return float(mass @ (softplus - target * scores))

    def gradient_hessian(
        self, target: np.ndarray, mass: np.ndarray, scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        means = 0.5 + 0.5 * np.tanh(0.5 * scores)  # faster than expit
        return mass * (means - target), mass * means * (1 - means)

    def link(self, means: np.ndarray) -> np.ndarray:
        return logit(means).clip(-30, 30)  # finite, where rows are of one class

    def inverse_link(self, scores: np.ndarray) -> np.ndarray:
        return expit(scores)


class Squared(Loss):
    """The target is a number, and a row's mass is its weight over the variance of the noise."""

    def value(self, target: np.ndarray, mass: np.ndarray, scores: np.ndarray) -> float:
        return float(mass @ (scores * (scores / 2 - target)))

    def constant(self, target: np.ndarray, mass: np.ndarray) -> float:
        return float(mass @ target**2 / 2)

    def gradient_hessian(
        self, target: np.ndarray, mass: np.ndarray, scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        return mass * (scores - target), mass

    def link(self, means: np.ndarray) -> np.ndarray:
        return means

    def inverse_link(self, scores: np.ndarray) -> np.ndarray:
        return scores


class Poisson(Loss):
    """A row's mass is its exposure, and the target is its events for each unit of that. With the
    cumulative baseline hazard as the exposure, this is Cox's model (Whitehead 1980)."""

    def value(self, target: np.ndarray, mass: np.ndarray, scores: np.ndarray) -> float:
        return float(mass @ (self.inverse_link(scores) - target * scores))

    def constant(self, target: np.ndarray, mass: np.ndarray) -> float:
        return float(mass @ (xlogy(target, target) - target))

    def gradient_hessian(
        self, target: np.ndarray, mass: np.ndarray, scores: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        expected = mass * self.inverse_link(scores)
        return expected - mass * target, expected

    def link(self, means: np.ndarray) -> np.ndarray:
        return np.log(np.maximum(means, 1e-13))

    def inverse_link(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(scores, 30))


#: By `Target.loss`.
LOSSES: dict[str, Loss] = {"logistic": Logistic(), "squared": Squared(), "poisson": Poisson()}
