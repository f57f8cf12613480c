"""The measures of predicted numbers."""

import numpy as np

from rulelab.data.target import Number
from rulelab.evaluation.prediction import Prediction
from rulelab.statistics.intervals import Estimate, mean_of


def mean_absolute_error(said: Prediction[Number]) -> Estimate | None:
    return mean_of(np.abs(said.actual - said.predicted), said.each, None)


def root_mean_squared_error(said: Prediction[Number]) -> Estimate | None:
    if not (squared := mean_of((said.actual - said.predicted) ** 2, said.each, None)):
        return None
    root = squared.value**0.5
    return Estimate(root, squared.influence / (2 * root or 1), squared.evidence, None)


def r_squared(said: Prediction[Number]) -> Estimate | None:
    """Against the mean of these rows, as in scikit-learn. Equal values have none."""
    left = mean_of((said.actual - said.predicted) ** 2, said.each, None)
    if not left or not np.ptp(said.actual):
        return None
    centred = said.actual - np.average(said.actual, weights=said.each)
    whole = mean_of(centred**2, said.each, None)
    assert whole
    share = left.value / whole.value
    influence = (left.influence - share * whole.influence) / whole.value
    return Estimate(share, influence, left.evidence, None).scaled(-100, 100)
