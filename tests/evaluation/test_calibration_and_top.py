"""OE, SLOPE, and the top of a rare class's ranking."""

from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

import rulelab
from rulelab import RuleModel
from rulelab.statistics import roc
from rulelab.statistics.calibration import calibration_slope, observed_over_expected
from tests.evaluation.test_assessment import RULES, rows
from tests.evaluation.test_cutoffs import Fixed
from tests.shell import run, table

RANDOM = np.random.default_rng(0)
P = expit(RANDOM.integers(-4, 3, 200) / 2)
Y, W = RANDOM.random(200) < P**0.7, RANDOM.lognormal(0, 0.5, 200)


def test_the_slope_is_a_logistic_regressions_and_oe_a_ratio_of_sums():
    fit = LogisticRegression(C=1e12, tol=1e-10).fit(logit(P)[:, None], Y, sample_weight=W)
    assert calibration_slope(Y, P, W).value == pytest.approx(fit.coef_.item(), rel=1e-5)
    assert observed_over_expected(Y, P, W).value == pytest.approx(W @ Y / (W @ P))


@pytest.mark.parametrize(
    "figure",
    [
        calibration_slope,
        observed_over_expected,
        roc.average_precision,
        lambda *given: roc.at_the_top(*given, 0.22)[0],
        lambda *given: roc.at_the_top(*given, 0.06)[1],
    ],
)
def test_a_rows_influence_is_what_more_of_its_weight_does(figure):
    y, p = Y[:60], np.where(P[:60] > 0.55, 0.7, P[:60])  # the top's edge is well within one score
    found, steps = figure(y, p, W[:60]), 1e-5 * np.eye(60)
    moved = [figure(y, p, W[:60] * (1 + step)).value - found.value for step in steps]
    np.testing.assert_allclose(found.influence, np.array(moved) / 1e-5, atol=1e-5)


def test_what_cannot_be_estimated_is_not():
    assert calibration_slope(P > 0.5, P, W) is None
    assert calibration_slope(Y, np.full(200, 0.3), W) is None
    assert 0 < calibration_slope(Y, np.where(P > 0.7, 1, P), W).value < 0.2  # sure, and wrong
    none = observed_over_expected(Y & False, P / 100, np.ones(200)).interval()
    assert none.low == 0 < 1 < none.high  # under one was expected


def test_ties_at_the_top_count_as_over_every_order():
    y, scores = np.array([1, 0, 1, 0, 0, 1], bool), np.array([3, 2, 2, 2, 2, 1])
    orders = (sorted(order, key=lambda at: -scores[at]) for order in permutations(range(6)))
    found = np.mean([y[order[:3]].sum() for order in orders])
    precision, recall = roc.at_the_top(y, scores, np.ones(6), 0.5)
    assert (precision.value, recall.value) == pytest.approx((found / 3, found / 3))
    assert roc.at_the_top(y, 0 * scores, np.ones(6), 0.1)[1].value == pytest.approx(0.1)


def rare(seed):
    X, y = rows(seed)
    return X, y.mask(y.index % 8 > 0, "0")


def test_a_rare_class_leads_with_the_top_of_the_ranking():
    X, y = rare(1)
    assert 0.02 < (y == "1").mean() < 0.05
    model = RuleModel.from_rules(RULES, *rare(0), "points")
    found = rulelab.evaluate(model, X, y)
    p = model.probabilities(X)[:, 1]
    assert (p == p.max()).mean() > 0.05  # so the top 5% is a part of the highest total
    assert found.metrics.index[:2].tolist() == ["PRECISION@5%", "RECALL@5%"]
    assert found.metrics["value"].iloc[0] == pytest.approx(100 * (y[p == p.max()] == "1").mean())
    assert str(found).index("precision") < str(found).index("AUC")
    validation = rulelab.validate(Fixed(), X, y, folds=2)
    assert list(validation.shown("Fixed"))[:2] == ["precision in top 5%", "recall in top 5%"]
    assert "accuracy" not in str(validation)
    assert validation.accuracy.value > 90
    assert validation.figures["always 0"]["RECALL@5%"].value == pytest.approx(5)


def test_the_report_of_a_rare_class_does_not_lead_with_accuracy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.concat(rare(1), axis=1).to_csv("a.csv", index=False)
    run("fit", "a.csv", "--no-validate", "--report", "fit.html", "-o", "m.json")
    run("evaluate", "m.json", "a.csv", "--report", "new.html")
    for name in ("fit.html", "new.html"):
        lead = Path(name).read_text(encoding="utf-8").partition("<header>")[2].split("<main>")[0]
        assert "top 5%" in lead
        assert "accuracy" not in lead
    asked = table("evaluate", "m.json", "a.csv", "--metric", "recall@2.5%,oe", "--format", "csv")
    assert asked["metric"].tolist() == ["RECALL@2.5%", "OE"]


def test_nearer_to_one_wins_a_comparison(tmp_path):
    values = {"near": 0.95, "high": 1.3, "low": 0.5}
    lines = [
        (data, name, 0, fold, "OE", value + (fold * at) % 3 / 100)
        for data in "abc"
        for fold in range(5)
        for at, (name, value) in enumerate(values.items())
    ]
    columns = ["dataset", "algorithm", "repeat", "fold", "metric", "value"]
    pd.DataFrame(lines, columns=columns).to_csv(path := tmp_path / "folds.csv", index=False)
    flags = [path, "--baseline", "high", "--format", "csv", "--show"]
    assert table("compare", *flags, "ranks")["algorithm"].tolist() == ["near", "high", "low"]
    summary = table("compare", *flags, "summary").set_index("algorithm")
    assert summary.loc["near", ["wins", "sig_wins"]].tolist() == [3, 3]
    assert summary.loc["low", ["losses", "sig_losses"]].tolist() == [3, 3]
