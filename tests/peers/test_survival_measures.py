"""CINDEX and IBS against scikit-survival's."""

from dataclasses import replace

import numpy as np
import pytest
from sksurv.metrics import concordance_index_censored, integrated_brier_score

from rulelab.evaluation.measures import MEASURES
from tests.predictions import censored


@pytest.mark.parametrize("step", [1e-9, 1, 4])
@pytest.mark.parametrize("noise", [0, 1e-8, 1])
def test_the_c_index(step, noise):
    said = censored(0, 300, step)
    risks = said.predicted + np.random.default_rng(0).normal(0, noise, 300)
    theirs = concordance_index_censored(said.target.event, said.target.time, risks)[0]
    assert MEASURES["CINDEX"].value(replace(said, predicted=risks)) == pytest.approx(100 * theirs)


@pytest.mark.parametrize("step", [1e-9, 1, 4])
def test_ibs(step):
    """scikit-survival takes a row that is censored at a time as lost by then, and we just after."""
    said = censored(1, 300, step)
    y = said.target.for_fit
    y["time"] += 1e-10 * ~y["event"]
    theirs = integrated_brier_score(y, y, 1 - said.scores, said.target.grid)
    assert MEASURES["IBS"].value(said) == pytest.approx(theirs)
