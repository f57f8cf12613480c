"""Subgroups that fare worse or better, and `discover` as a learner of numbers and of times."""

import numpy as np
import pandas as pd
import pytest

import rulelab
from rulelab import InputError, RulelabWarning
from rulelab.statistics.logrank import LogRank
from rulelab.statistics.survival import RiskSets
from tests.shell import run, table


def followed(random, hazards):
    due, end = random.exponential(100 / hazards), random.uniform(0, 200, len(hazards))
    return np.minimum(due, end).round(), due <= end


def planted(rows=1500):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"ward": random.choice([*"abcd"], rows), "x": random.normal(size=rows)})
    days, died = followed(random, np.where(X["ward"] == "a", 3.0, 1))
    return X, pd.Series(days, name="days"), pd.Series(died, name="died")


X, DAYS, DIED = planted()


def risk_by(at, days, died):
    return 1 - np.prod([1 - died[days == t].sum() / (days >= t).sum() for t in {*days[days <= at]}])


def test_a_planted_subgroup_is_found_with_its_ratio_and_its_held_out_risks():
    found = rulelab.discover(X.assign(days=DAYS, died=DIED), DAYS, event=DIED, at=50)
    (subgroup,) = found
    assert subgroup.rule.body == "ward = a"
    is_held, inside = X.index.isin(found.held_out), X["ward"] == "a"
    for risk, rows in (subgroup.risk, is_held & inside), (subgroup.rest_risk, is_held & ~inside):
        assert risk == pytest.approx(risk_by(50, DAYS[rows], DIED[rows]))
    held = LogRank(RiskSets.of(DAYS[is_held], DIED[is_held]), inside[is_held].to_numpy())
    assert (subgroup.hazard_ratio, *subgroup.interval) == pytest.approx(held.hazard_ratio())
    both = pd.concat([DIED, DAYS], axis=1)
    for y in both, both.to_records(index=False):
        assert rulelab.discover(X.join(both), y, at=50).to_frame().equals(found.to_frame())
    (better,) = rulelab.discover(X, both, lower=True)
    assert (better.rule.body, better.hazard_ratio) == (
        "ward != a",
        pytest.approx(1 / subgroup.hazard_ratio),
    )


@pytest.mark.parametrize("design", ["few events", "weights", "groups"])
def test_the_test_keeps_its_level(design):
    random, inside, ps = np.random.default_rng(0), np.arange(200) < 30, []
    groups = np.arange(200) // 5 if design == "groups" else None
    for _ in range(400):
        hazards = np.full(200, 0.1) if groups is None else random.lognormal(size=40)[groups]
        weights = random.lognormal(size=200) if design == "weights" else None
        ps.append(LogRank(RiskSets.of(*followed(random, hazards), weights), inside, groups).p())
    assert np.mean(np.array(ps) < 0.05) < 0.07 < np.mean(np.array(ps) < 0.25)


def test_the_interval_holds_the_true_ratio_19_times_in_20():
    random, inside, holds = np.random.default_rng(0), np.arange(300) < 75, []
    for _ in range(300):
        sets = RiskSets.of(*followed(random, 1.0 + 2 * inside))
        _, low, high = LogRank(sets, inside).hazard_ratio()
        holds.append(low < 3 < high)
    assert 0.92 < np.mean(holds) < 0.98


def test_rows_of_one_group_are_no_more_evidence_than_one():
    days, died, inside = (c.to_numpy()[:300] for c in (DAYS, DIED, X["ward"] == "a"))
    once, rows = LogRank(RiskSets.of(days, died), inside), np.arange(300).repeat(4)
    often = LogRank(RiskSets.of(days[rows], died[rows]), inside[rows], rows)
    assert often.hazard_ratio() == pytest.approx(once.hazard_ratio(), rel=0.05)


def test_a_side_without_events_has_a_bounded_interval():
    inside = np.arange(100) % 2 == 0
    test = LogRank(RiskSets.of(np.arange(100.0), ~inside), inside)
    ratio, low, high = test.hazard_ratio()
    assert ratio == low == 0 < high < 0.2
    assert test.p(-1) < 1e-6 < test.p()


def test_the_command_prints_and_draws_them(tmp_path):
    X.assign(days=DAYS, died=DIED).to_csv(path := tmp_path / "a.csv", index=False)
    asked = "discover", path, "--event", "died", "--at", 50
    expected = rulelab.discover(X, DAYS, event=DIED, at=50).to_frame()
    pd.testing.assert_frame_equal(table(*asked, "--format", "csv"), expected)
    assert "risk by 50" in run(*asked, "--report", tmp_path / "a.html").stdout
    page = (tmp_path / "a.html").read_text()
    assert f"The risk by days = 50 is {expected['risk'][0]:.1%}" in page
    assert page.count("<polyline") == 2


@pytest.mark.parametrize(
    ("asked", "said"),
    [
        ({"at": 5}, "with --event"),
        ({"event": DIED, "at": 900}, "past the follow-up"),
        ({"event": DIED & False}, "0 in every row"),
        ({"event": DIED, "treatment": X["ward"]}, "not for a time to an event"),
    ],
)
def test_a_question_that_has_no_answer_is_refused(asked, said):
    with pytest.raises(InputError, match=said):
        rulelab.discover(X, DAYS, **asked)


def test_as_a_learner_it_scores_the_subgroups_that_held_up():
    inside, y = (X["ward"] == "a").to_numpy(), pd.concat([DIED, DAYS], axis=1)
    risks = rulelab.SurvivalSubgroups().fit(X, y).predict_risk(X, 50)
    costs = 10 + 50 * inside + np.random.default_rng(0).normal(0, 5, len(X))
    amounts = rulelab.SubgroupRegressor().fit(X, costs).predict(X)
    for rows in inside, ~inside:
        assert risks[rows] == pytest.approx(risk_by(50, DAYS[rows], DIED[rows]), abs=0.06)
        assert amounts[rows] == pytest.approx(costs[rows].mean(), abs=3)
    with pytest.warns(RulelabWarning, match="same prediction"):
        empty = rulelab.SurvivalSubgroups().fit(X[["x"]], y)
    assert not np.ptp(empty.predict(X))
    assert empty.score(X, y) == pytest.approx(0.5)


def test_a_saved_models_errors_in_a_number_are_searched(tmp_path):
    costs = np.random.default_rng(0).normal(50, np.where(X["ward"] == "b", 9, 1))
    X.assign(cost=costs)[500:].to_csv(tmp_path / "a.csv", index=False)
    card = rulelab.ScorecardRegressor(rules=["x > 0"]).fit(X[:500], pd.Series(costs[:500]))
    rulelab.save(card, tmp_path / "m.json")
    found = table("discover", tmp_path / "a.csv", "--model", tmp_path / "m.json", "--format", "csv")
    assert found["rule"].tolist() == ["ward = b"]
