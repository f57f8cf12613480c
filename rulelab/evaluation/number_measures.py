"""The measures of predicted numbers."""

import numpy as np

from rulelab.data.target import Number
from rulelab.evaluation.prediction import Prediction
from rulelab.statistics.intervals import POSITIVE, Estimate, mean_of, ratio


def mean_absolute_error(said: Prediction[Number]) -> Estimate | None:
    return _mean(np.abs(said.actual - said.predicted), said)


def root_mean_squared_error(said: Prediction[Number]) -> Estimate | None:
    if not (squared := _mean((said.actual - said.predicted) ** 2, said)):
        return None
    root = squared.value**0.5
    return Estimate(root, squared.influence / (2 * root or 1), squared.evidence, POSITIVE)


def r_squared(said: Prediction[Number]) -> Estimate | None:
    """Against the mean of these rows, as in scikit-learn. Equal values have none."""
    if not said.each.any() or not np.ptp(said.actual[said.each > 0]):
        return None
    guesses = said.predicted, np.average(said.actual, weights=said.each)
    left = ratio(*(_mean((said.actual - guess) ** 2, said) for guess in guesses))
    return left and left.scaled(-100, 100)


def observed_over_expected(said: Prediction[Number]) -> Estimate | None:
    """Only of amounts that are never negative, as a ratio of others means nothing."""
    if (said.actual < 0).any():
        return None
    return ratio(_mean(said.actual, said), _mean(said.predicted, said))


def _mean(values: np.ndarray, said: Prediction[Number]) -> Estimate | None:
    return mean_of(values, said.each, POSITIVE) if np.isfinite(values).all() else None
