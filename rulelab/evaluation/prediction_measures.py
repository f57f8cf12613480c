"""The measures of a model's predictions. Equation numbers are the APRIORI-SD paper's."""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd

from rulelab.data.values.labels import as_text
from rulelab.statistics.roc import Weights, average_precision, weighted_auc, widest_gap


class _ClassNumbers:
    """Numbers the class labels: the model's own first, then any that it never saw."""

    def __init__(self, classes: Iterable[Any]) -> None:
        self.numbers = {as_text(label): number for number, label in enumerate(classes)}

    def encode(self, labels: Any) -> np.ndarray:
        codes, distinct = pd.factorize(np.asarray(labels, dtype=object), use_na_sentinel=False)
        numbers = [self.numbers.setdefault(as_text(label), len(self.numbers)) for label in distinct]
        return np.array(numbers, dtype=np.intp)[codes]


class Predicted:
    """What a model said about some rows, beside the truth."""

    def __init__(
        self,
        y: Any,
        classes: Any,
        probabilities: Any,
        predictions: Any,
        weights: Weights,
        positive: Any = None,
    ) -> None:
        self.labels = _ClassNumbers(classes)
        self.actual = self.labels.encode(y)
        self.weights = weights
        self.each = np.ones(len(self.actual)) if weights is None else weights
        self.total = self.each.sum().item()
        self.scores = None
        if probabilities is not None and np.isfinite(probabilities).all():
            self.scores = np.zeros((len(self.actual), len(self.labels.numbers)))
            self.scores[:, : len(classes)] = probabilities
        self.predicted = self.labels.encode(predictions)
        self._positive = positive

    @cached_property
    def probabilities(self) -> np.ndarray | None:
        """The scores, unless they only rank, as an SVM's margins do."""
        return self.scores if self.scores is not None and are_probabilities(self.scores) else None

    def accuracy(self) -> float:
        """Eq. 15."""
        return 100 * self.each[self.predicted == self.actual].sum() / self.total

    def area_under_roc(self) -> float | None:
        area = None if self.scores is None else weighted_auc(self.actual, self.scores, self.weights)
        return None if area is None else 100 * area

    def brier(self) -> float | None:
        """Squared error summed over classes, halved for two classes as in scikit-learn."""
        if self.probabilities is None:
            return None
        errors = self.probabilities.copy()
        errors[np.arange(len(errors)), self.actual] -= 1
        squares = np.square(errors) * self.each[:, None]
        return squares.sum() / self.total / (2 if errors.shape[1] == 2 else 1)

    def log_loss(self) -> float | None:
        if self.probabilities is None:
            return None
        of_truth = self.probabilities[np.arange(len(self.actual)), self.actual]
        return -(np.log(np.clip(of_truth, np.finfo(float).eps, 1)) * self.each).sum() / self.total

    def balanced_accuracy(self) -> float:
        """The mean recall of the classes present."""
        right, actual, _ = self._confusion
        return 100 * fmean(right[actual > 0] / actual[actual > 0])

    def f1(self) -> float | None:
        right, actual, predicted = self._confusion
        both = actual + predicted
        return _percent([2 * right[c] / both[c] for c in self._judged if both[c]])

    def matthews(self) -> float | None:
        """Gorodkin's form for any number of classes. One answer for all rows scores 0."""
        right, actual, predicted = self._confusion
        if np.count_nonzero(actual) < 2:
            return None
        if np.count_nonzero(predicted) < 2:
            return 0
        spreads = (self.total**2 - math.fsum(sizes**2) for sizes in (actual, predicted))
        covariance = math.fsum(right) * self.total - math.fsum(actual * predicted)
        return 100 * covariance / math.sqrt(math.prod(spreads))

    def average_precision(self) -> float | None:
        return self._of_rankings(average_precision)

    def kolmogorov_smirnov(self) -> float | None:
        return self._of_rankings(widest_gap)

    @cached_property
    def _confusion(self) -> tuple[np.ndarray, ...]:
        """For each class: the rows rightly given it, those that have it, and all given it."""
        is_right, size = self.predicted == self.actual, len(self.labels.numbers)
        right = np.bincount(self.actual, self.each * is_right, size)
        return right, *(np.bincount(c, self.each, size) for c in (self.actual, self.predicted))

    @property
    def _judged(self) -> Sequence[int]:
        """Of two classes the positive one, by default the rarer. Of more, each in turn."""
        if len(self.labels.numbers) != 2:
            return range(len(self.labels.numbers))
        if self._positive is None:
            return [1 - int(self._confusion[1].argmax())]
        return [self.labels.numbers[as_text(self._positive)]]

    def _of_rankings(self, figure: Callable[..., float | None]) -> float | None:
        if (scores := self.scores) is None:
            return None
        judged = (c for c in self._judged if c < scores.shape[1])
        values = (figure(self.actual == c, scores[:, c], self.weights) for c in judged)
        return _percent([value for value in values if value is not None])


def are_probabilities(scores: np.ndarray) -> bool:
    return bool(scores.min() >= 0 and np.abs(scores.sum(axis=1) - 1).max() <= 1e-4)


def _percent(shares: list[float]) -> float | None:
    return 100 * fmean(shares) if shares else None
