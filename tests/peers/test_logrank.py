"""The test and the hazard ratio of `discover --event`, against scikit-survival."""

import numpy as np
import pytest
from scipy.stats import norm
from sksurv.compare import compare_survival
from sksurv.linear_model import CoxPHSurvivalAnalysis
from sksurv.util import Surv

from rulelab.statistics.logrank import LogRank
from rulelab.statistics.survival import RiskSets


@pytest.mark.parametrize("decimals", [0, 6])
def test_with_and_without_ties(decimals):
    random = np.random.default_rng(0)
    inside = random.random(400) < 0.3
    due, end = random.exponential(np.where(inside, 6, 9)), random.uniform(0, 20, 400)
    times, died = np.minimum(due, end).round(decimals), due <= end
    y, test = Surv.from_arrays(died, times), LogRank(RiskSets.of(times, died), inside)
    chi_square, p = compare_survival(y, inside)
    assert test.z**2 == pytest.approx(chi_square)
    assert p / 2 <= test.p() < norm.sf(0.95 * test.z)
    cox = CoxPHSurvivalAnalysis().fit(1.0 * inside[:, None], y)
    assert test.hazard_ratio()[0] == pytest.approx(np.exp(cox.coef_[0]), rel=1e-5)
