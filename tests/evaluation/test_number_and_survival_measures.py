"""The measures of numbers and of times to an event, against their definitions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from rulelab import SurvivalScorecard
from rulelab.data.survival import Survival
from rulelab.data.target import Number
from rulelab.evaluation.measures import MEASURES
from tests.predictions import censored, said_of


def amounts(seed, n=60, weighted=False):
    random = np.random.default_rng(seed)
    mean = random.uniform(5, 50, n)
    weights = random.integers(1, 4, n) if weighted else None
    return said_of(Number(random.gamma(8, mean / 8)), mean, None, weights)


def times(event, time):
    return Survival.of_columns(pd.Series(event), pd.Series(time))


CASES = [(name, amounts) for name in ("RMSE", "MAE", "R2", "OE")]
CASES += [(name, censored) for name in ("CINDEX", "IBS", "OE")]


@pytest.mark.parametrize("weighted", [False, True])
def test_errors_are_scikit_learns(weighted):
    said = amounts(0, weighted=weighted)
    given = {"y_true": said.actual, "y_pred": said.predicted, "sample_weight": said.rows.weights}
    assert [MEASURES[name].value(said) for name in ("RMSE", "MAE", "R2")] == pytest.approx(
        [
            metrics.root_mean_squared_error(**given),
            metrics.mean_absolute_error(**given),
            100 * metrics.r2_score(**given),
        ]
    )


@pytest.mark.parametrize("seed", range(6))
def test_the_c_index_counts_pairs(seed):
    said = censored(seed, n=20 + 13 * seed, weighted=seed % 2)
    time, event, risk = said.target.time, said.target.event, said.predicted
    outlasts = (time[:, None] < time) | ((time[:, None] == time) & ~event)
    pairs = np.outer(said.each * event, said.each) * outlasts
    right = (np.sign(risk[:, None] - risk) + 1) / 2
    assert MEASURES["CINDEX"].value(said) == pytest.approx(100 * np.average(right, weights=pairs))


@pytest.mark.parametrize("seed", range(4))
def test_ibs_weighs_each_row_by_its_chance_of_being_followed(seed):
    said = censored(seed, weighted=seed % 2)
    time, event, each, grid = said.target.time, said.target.event, said.each, said.target.grid

    def followed(to):
        lost = {s: each[(time == s) & ~event].sum() for s in np.unique(time[time < to])}
        return np.prod([1 - n / (n + each[time > s].sum()) for s, n in lost.items()])

    curve = []
    for at, risk in zip(grid, said.scores.T, strict=True):
        came = event & (time <= at)
        weights = each * (came | (time >= at)) / [followed(min(own, at)) for own in time]
        assert weights.sum() == pytest.approx(each.sum())
        curve.append(np.average((came - risk) ** 2, weights=weights))
    assert MEASURES["IBS"].value(said) == pytest.approx(np.trapezoid(curve, grid) / np.ptp(grid))
    observed = said.target.risk_sets(each).risk(grid[-1])
    expected = np.average(said.scores[:, -1], weights=each)
    assert MEASURES["OE"].value(said) == pytest.approx(observed / expected)


def test_rows_censored_at_the_horizon_have_outlasted_it():
    said = said_of(times([1, 0, 0, 0], [0, 5, 5, 5]).by(5), [0] * 4, np.full((4, 20), 0.25))
    assert MEASURES["IBS"].value(said) == 0.25 * 0.75
    assert MEASURES["OE"].value(said) == 1


def test_ibs_stops_where_the_follow_up_of_these_rows_does():
    target = replace(times([1, 0, 0, 0], [0, 5, 5, 5]), end=10)
    said = said_of(target, [0] * 4, np.full((4, 20), 0.25))
    assert MEASURES["IBS"].value(said) == 0.25 * 0.75
    assert MEASURES["OE"].value(said) is None


@pytest.mark.parametrize(("name", "make"), CASES)
def test_a_rows_influence_is_the_slope_in_its_weight(name, make):
    said, measure = make(1, n=25, weighted=True), MEASURES[name]
    slopes = []
    for nudge in 1 + 1e-6 * np.eye(25):
        nudged = said_of(said.target, said.predicted, said.scores, said.each * nudge)
        slopes.append((measure.estimate(nudged).value - measure.estimate(said).value) * 1e6)
    assert measure.estimate(said).influence == pytest.approx(slopes, rel=1e-3, abs=1e-7)


@pytest.mark.parametrize(("name", "make"), CASES)
def test_an_interval_is_as_wide_as_the_bootstraps(name, make):
    said, measure = make(2, n=400), MEASURES[name]
    draws = np.random.default_rng(0).integers(400, size=(500, 400))
    spread = np.std([measure.value(said.take(rows)) for rows in draws])
    _, low, high = measure.interval(said)
    assert high - low == pytest.approx(2 * 1.96 * spread, rel=0.15)


def test_an_interval_stays_within_what_is_possible():
    said = said_of(Number(np.arange(5.0)), [0, 1, 2, 3, 5])
    for name in ("RMSE", "MAE"):
        value, low, high = MEASURES[name].interval(said)
        assert 0 < low < value < high
    value, low, high = MEASURES["R2"].interval(said)
    assert low < value < high < 100
    assert MEASURES["R2"].interval(replace(said, predicted=said.actual)) == (100, 100, 100)
    assert MEASURES["MAE"].interval(said.take(np.array([4]))) == (1, 0, np.inf)


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("R2", said_of(Number(np.full(3, 0.1)), [1, 2, 3])),
        ("MAE", said_of(Number(np.ones(2)), [1, np.nan])),
        ("OE", said_of(Number(np.array([-1.0, 2])), [1, 1])),
        ("CINDEX", said_of(times([0, 0], [1, 2]), [1, 2])),
        ("CINDEX", said_of(times([1, 1], [2, 2]), [1, 2])),
        ("CINDEX", said_of(times([1, 1], [1, 2]), [1, np.nan])),
        ("IBS", said_of(times([1, 1], [1, 2]), [1, 2])),
    ],
)
def test_a_measure_that_is_undefined_is_none(name, said):
    assert MEASURES[name].value(said) is None


@pytest.mark.parametrize(("values", "digits"), [([41234.5, 6e4], 0), ([0.02, np.nan, 0.5], 5)])
def test_digits_follow_the_targets_units(values, digits):
    sized = MEASURES["MAE"].sized(values)
    assert (sized.digits, sized.is_built_in) == (digits, True)
    assert MEASURES["R2"].sized(values) is MEASURES["R2"]


def test_a_survival_cards_score_is_its_c_index():
    said = censored(0, n=300, weighted=True)
    X, y = pd.DataFrame({"x": said.predicted}), said.target.for_fit
    card = SurvivalScorecard().fit(X, y)
    expected = MEASURES["CINDEX"].value(replace(said, predicted=card.predict(X))) / 100
    assert 0.6 < card.score(X, y, said.each) == pytest.approx(expected)
