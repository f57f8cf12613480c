"""The measures of predicted classes. Equation numbers are the APRIORI-SD paper's."""

import math
from collections.abc import Callable

import numpy as np

from rulelab.evaluation.prediction import Prediction
from rulelab.statistics import calibration, roc
from rulelab.statistics.intervals import Estimate, average, mean_of

#: A figure from 0 to 1 of one class, which is given by its place, against the rest.
OfOneClass = Callable[[Prediction, int], Estimate | None]


def accuracy(said: Prediction) -> Estimate | None:
    """Eq. 15."""
    return mean_of(100 * (said.predicted == said.actual), said.each, (0, 100))


def area_under_roc(said: Prediction) -> Estimate | None:
    if not said.has_finite_scores:
        return None
    area = roc.weighted_auc(said.actual, said.scores, said.weights)
    return area and area.scaled(100)


def gini(said: Prediction) -> Estimate | None:
    area = area_under_roc(said)
    return area and area.scaled(2, -100)


def brier(said: Prediction) -> Estimate | None:
    """Squared error summed over classes, halved for two classes as in scikit-learn."""
    if said.probabilities is None:
        return None
    errors = said.probabilities - (said.actual[:, None] == np.arange(said.scores.shape[1]))
    most = 1 if errors.shape[1] == 2 else 2
    return mean_of(np.square(errors).sum(axis=1) * most / 2, said.each, (0, most))


def log_loss(said: Prediction) -> Estimate | None:
    if said.probabilities is None:
        return None
    of_truth = said.probabilities[np.arange(len(said.actual)), said.actual]
    return mean_of(-np.log(np.clip(of_truth, np.finfo(float).eps, 1)), said.each, None)


def balanced_accuracy(said: Prediction) -> Estimate | None:
    """The mean recall of the classes present."""
    mean = average(recall(said, head) for head in range(len(said.target.classes)))
    return mean and mean.scaled(100)


def matthews(said: Prediction) -> float | None:
    """Gorodkin's form for any number of classes. One answer for all rows scores 0."""
    actual, total = said.target.sizes(said.each), said.each.sum().item()
    predicted = np.bincount(said.predicted, said.each, len(actual))
    if np.count_nonzero(actual) < 2:
        return None
    if np.count_nonzero(predicted) < 2:
        return 0
    right = said.target.sizes(said.each * (said.predicted == said.actual))
    spreads = (total**2 - math.fsum(sizes**2) for sizes in (actual, predicted))
    covariance = math.fsum(right) * total - math.fsum(actual * predicted)
    return 100 * covariance / math.sqrt(math.prod(spreads))


def observed_over_expected(said: Prediction) -> Estimate | None:
    return _of_chances(calibration.observed_over_expected, said)


def calibration_slope(said: Prediction) -> Estimate | None:
    return _of_chances(calibration.calibration_slope, said)


def _of_chances(figure: Callable[..., Estimate | None], said: Prediction) -> Estimate | None:
    """Of the positive class alone: in a mean over classes, errors either way would cancel."""
    if said.probabilities is None or (head := said.target.positive) is None:
        return None
    return figure(said.actual == head, said.probabilities[:, head], said.each)


def of_heads(figure: OfOneClass) -> Callable[[Prediction], Estimate | None]:
    """In per cent: of the positive class, or else the plain mean over the classes that have it."""

    def measured(said: Prediction) -> Estimate | None:
        mean = average(figure(said, head) for head in said.target.heads)
        return mean and mean.scaled(100)

    return measured


def precision(said: Prediction, head: int) -> Estimate | None:
    return mean_of(said.actual == head, said.each * (said.predicted == head))


def precision_if_present(said: Prediction, head: int) -> Estimate | None:
    """A class that no row has would drag a mean over the classes down."""
    matters = said.target.counts[head] or head == said.target.positive
    return precision(said, head) if matters else None


def recall(said: Prediction, head: int) -> Estimate | None:
    return mean_of(said.predicted == head, said.each * (said.actual == head))


def f1(said: Prediction, head: int) -> Estimate | None:
    """The share that is right, of the rows that have the class and those that are given it."""
    times = 1 * (said.actual == head) + (said.predicted == head)
    return mean_of(said.predicted == said.actual, said.each * times)


def auc(said: Prediction, head: int) -> Estimate | None:
    return roc.auc(said.actual == head, said.scores[:, head], said.weights)


def ks(said: Prediction, head: int) -> Estimate | None:
    if not said.has_finite_scores:
        return None
    return roc.widest_gap(said.actual == head, said.scores[:, head], said.weights)


def flagged(said: Prediction, head: int) -> Estimate | None:
    return mean_of(said.predicted == head, said.each)


def precision_at(share: float, said: Prediction, head: int) -> Estimate | None:
    return roc.at_the_top(said.actual == head, said.scores[:, head], said.each, share)[0]


def recall_at(share: float, said: Prediction, head: int) -> Estimate | None:
    return roc.at_the_top(said.actual == head, said.scores[:, head], said.each, share)[1]


def average_precision(said: Prediction, head: int) -> Estimate | None:
    if not said.has_finite_scores:
        return None
    return roc.average_precision(said.actual == head, said.scores[:, head], said.weights)
