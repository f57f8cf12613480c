"""The measures of predicted times to an event."""

import numpy as np

from rulelab.data.survival import Survival
from rulelab.evaluation.prediction import Prediction
from rulelab.statistics.censoring import Censoring
from rulelab.statistics.concordance import concordance
from rulelab.statistics.intervals import Estimate, mean_of, ratio


def c_index(said: Prediction[Survival]) -> Estimate | None:
    if not np.isfinite(said.predicted).all():
        return None
    share = concordance(said.target.codes, said.target.event, said.predicted, said.each)
    return share and share.scaled(100)


def integrated_brier(said: Prediction[Survival]) -> Estimate | None:
    """Graf's, by the trapezium rule over as much of the grid as these rows were followed for."""
    if not said.has_finite_scores:
        return None
    censoring = Censoring(said.target.time, said.target.event, said.each)
    if not len(times := said.target.grid[censoring.reaches(said.target.grid)]):
        return None
    shares = np.ones(len(times))
    shares[[0, -1]] = 0.5
    steps = zip(times, shares / shares.sum(), said.scores.T, strict=False)
    return censoring.mean((at, part * (1 - risk) ** 2, part * risk**2) for at, part, risk in steps)


def observed_over_expected(said: Prediction[Survival]) -> Estimate | None:
    """Kaplan and Meier's risk by the end of the grid, over the mean predicted risk by then."""
    if not said.has_finite_scores:
        return None
    observed = Censoring(said.target.time, said.target.event, said.each).risk(said.target.grid[-1])
    return ratio(observed, mean_of(said.scores[:, -1], said.each))
