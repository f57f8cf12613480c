"""What a card is fitted by: a small class for each loss, named in `LOSSES`."""

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import expit, logit


class Loss(ABC):
    """The deviance, halved, of a generalised linear model with its canonical link, in nats.

    A row has a `target`, counts as `mass` rows, and gets a `score` on the scale of the link. Its
    loss is b(score) - target * score, plus a constant. As that is linear in the target, rows with
    the same score can be fitted as one, and a target may be a teacher's estimate of the mean.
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

    def for_search(self, target: np.ndarray, mass: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The target and mass by which rules are chosen."""
        return target, mass

    def limiting_size(self, target: np.ndarray, mass: np.ndarray) -> float:
        """The number of rows that bounds how many terms can be fitted."""
        return float(mass.sum())

    def separates(self, target: np.ndarray, scores: np.ndarray) -> bool:
        """Whether only the ridge keeps these scores from growing without end."""
        return False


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

    def for_search(self, target: np.ndarray, mass: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """With both classes weighing the same, as they do in the AUC, and the loss as curved at
        the base rate as it was."""
        share = (mass @ target + 0.5) / (mass.sum() + 1)
        return class_weighted(target, mass, 2 * (1 - share), 2 * share)

    def limiting_size(self, target: np.ndarray, mass: np.ndarray) -> float:
        """The rows of the rarer class."""
        return float(min(mass @ target, mass @ (1 - target)))

    def separates(self, target: np.ndarray, scores: np.ndarray) -> bool:
        return bool(scores[target == 1].min() > scores[target == 0].max())


def class_weighted(
    target: np.ndarray, mass: np.ndarray, positive: float, negative: float
) -> tuple[np.ndarray, np.ndarray]:
    """The target and mass with which the two classes count so many times as much."""
    raised = target * np.float32(positive)
    both = raised + (1 - target) * np.float32(negative)
    return raised / both, both * mass


#: By `Target.loss`.
LOSSES: dict[str, Loss] = {"logistic": Logistic()}
