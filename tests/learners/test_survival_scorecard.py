"""SurvivalScorecard, on tables whose hazards are known."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import CensoredData, ecdf
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV

import rulelab
from rulelab import InputError, RulelabWarning, SurvivalScorecard
from rulelab.statistics.survival import RiskSets

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def patients(rows=3_000, seed=0, censoring=lambda X: 1_500):
    """With each row's true hazard."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"age": rng.integers(30, 90, rows), "noise": rng.normal(size=rows)})
    X["arm"] = rng.choice(["drug", "none", "placebo"], rows)
    hazards = np.exp(1.2 * (X["age"] > 70) - 0.6 * (X["arm"] == "drug")).to_numpy() / 1_000
    times, ends = rng.exponential(1 / hazards), rng.exponential(censoring(X), rows)
    return X, pd.DataFrame({"died": times <= ends, "days": np.minimum(times, ends) // 1}), hazards


def kaplan_meier(y, at):
    return ecdf(CensoredData.right_censored(y["days"], y["died"] == 0)).cdf.evaluate(at)


def points(model):
    return {rule.wording: rule.weight for rule in model.rules_}


def test_planted_hazards_come_back_as_points_and_risks():
    X, y, hazards = patients()
    model = SurvivalScorecard().fit(X, y)
    assert points(model) == {"age > 70": 2, "arm = drug": -1}
    for at in (30, 365, 1_000.5):
        assert model.predict_risk(X, at) == pytest.approx(-np.expm1(-hazards * at), abs=0.035)
    assert np.corrcoef(model.predict(X), np.log(hazards))[0, 1] > 0.999


def test_the_mean_risk_is_that_of_kaplan_and_meier_with_ties_and_times_of_0():
    X, y, _ = patients(500)
    y["days"] //= 200
    assert (y["days"] == 0).mean() > 0.2
    risks = SurvivalScorecard().fit(X, y).predict_risk(X, [0, 1, 4])
    assert risks.mean(axis=0) == pytest.approx(kaplan_meier(y, [0, 1, 4]), abs=0.01)


def test_coarse_times_do_not_flatten_the_risks():
    X, y, hazards = patients(6_000, censoring=lambda X: 1e9)
    y["days"] = y["days"] // 365 + 1
    risks = SurvivalScorecard().fit(X, y).predict_risk(X, 1)
    assert risks == pytest.approx(-np.expm1(-hazards * 365), abs=0.03)


def test_a_column_that_all_but_settles_the_time_is_found():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"load": rng.uniform(0, 10, 2_000), "noise": rng.normal(size=2_000)})
    hours = 100 * np.exp(-0.3 * X["load"] + rng.normal(0, 0.05, len(X)))
    y = pd.DataFrame({"broke": hours < 80, "hours": hours.clip(upper=80)})
    assert SurvivalScorecard().fit(X, y).score(X, y) > 0.9


def test_risks_are_right_where_those_at_risk_are_censored_sooner():
    X, y, hazards = patients(8_000, censoring=lambda X: np.where(X["age"] > 70, 150, 5_000))
    truth = -np.expm1(-hazards * 400)
    assert kaplan_meier(y, 400) < truth.mean() - 0.05
    assert SurvivalScorecard().fit(X, y).predict_risk(X, 400) == pytest.approx(truth, abs=0.04)


def test_the_printed_table_is_the_model():
    X, y, _ = patients()
    model = SurvivalScorecard(at=np.array([730, 365])).fit(X, y)
    combination = model.rules_.combination
    _, table = combination.lookup(combination.cards[0])
    assert [*table] == ["total", "by 365", "by 730"]
    by_hand = pd.DataFrame(table).astype(float).set_index("total").loc[model.predict(X)]
    assert (by_hand.to_numpy() == model.predict_risk(X)).all()
    assert combination.everyone.observed == pytest.approx(kaplan_meier(y, 730), rel=1e-5)


@pytest.mark.parametrize(
    ("name", "factor", "horizons"),
    [("days", 1, (90, 180, 365)), ("months", 1 / 20, (12, 24, 36)), ("t", 1e-3, (0.1, 0.2, 0.5))],
)
def test_horizons_are_round_and_within_the_follow_up(name, factor, horizons):
    y = pd.DataFrame(
        {"died": True, name: np.linspace(1, 800, 100) * factor * (1 + (name[0] == "m") / 4)}
    )
    assert SurvivalScorecard().fit(np.zeros((100, 1)), y).rules_.readout.horizons == horizons


def test_every_form_of_y_gives_one_card():
    X, y, _ = patients(600)
    forms = y[["days", "died"]], y.to_records(index=False), y.astype(float), y.to_numpy(float)
    wanted = SurvivalScorecard(at=365).fit(X, y).predict_risk(X)
    as_text = y.assign(died=y["died"].map({True: "1", False: "0"}))
    for form in (*forms, as_text, y.assign(days=pd.to_timedelta(y["days"], "D"))):
        assert (SurvivalScorecard(at=365).fit(X, form).predict_risk(X) == wanted).all()


def test_the_event_is_the_column_of_booleans_where_times_are_0_or_1_too():
    y = pd.DataFrame({"years": [0, 1, 1, 1], "died": [True, True, False, False]})
    assert SurvivalScorecard().fit(np.zeros((4, 1)), y).rules_.readout.event == "died"


@pytest.mark.parametrize(
    ("change", "at", "message"),
    [
        (lambda y: y.assign(days=y["days"] - 5), None, "the time 'days' is negative"),
        (lambda y: y.assign(died=np.arange(len(y)) % 3), None, "'died' must be 1 .* 0, 1, 2"),
        (lambda y: y.assign(died=0), None, "'died' is 0 in every row"),
        (lambda y: y.assign(died=np.where(y["died"], 1, np.nan)), None, "next to none is censored"),
        (lambda y: y.assign(days=y["days"].where(y["died"])), None, "next to none is censored"),
        (lambda y: y["days"], None, "y must hold an event and a time"),
        (lambda y: y, 99_999, "99,999 is past the follow-up"),
        (lambda y: y, -1, "a horizon must be a time from 0 up"),
    ],
)
def test_bad_input_is_named(change, at, message):
    X, y, _ = patients(600)
    with pytest.raises(InputError, match=message):
        SurvivalScorecard(at=at).fit(X, change(y))


def test_no_risk_is_given_past_the_follow_up():
    X, y, _ = patients(200)
    with pytest.raises(InputError, match="past the follow-up"):
        SurvivalScorecard().fit(X, y).predict_risk(X, y["days"].max() + 1)


@pytest.mark.parametrize(
    "y",
    [[(1, 0)], [(1, 0), (0, 0)], [(0, 1), (1, 5)], [(1, 2)] * 9, [(1, 3), (0, 9), (0, 9)]],
    ids=str,
)
def test_a_few_rows(y):
    X, y = np.arange(len(y))[:, None], pd.DataFrame(y, columns=["died", "days"])
    model, last = SurvivalScorecard().fit(X, y), y["days"].max()
    assert model.predict_risk(X, last).mean() == pytest.approx(kaplan_meier(y, last), abs=0.01)
    assert "The risk of died" in str(model.rules_)


def test_weights_count_in_the_risks():
    X, y, _ = patients(1_000)
    times = np.where(y["died"], 1, 3)
    model = SurvivalScorecard().fit(X, y, times * 0.01)
    mean = np.average(model.predict_risk(X, 365), weights=times)
    assert mean == pytest.approx(kaplan_meier(y.loc[y.index.repeat(times)], 365), abs=0.01)


def test_a_sample_of_a_large_table_keeps_the_risks():
    X, y, hazards = patients(30_000, censoring=lambda X: 100)
    risks = SurvivalScorecard(search_rows=8_000).fit(X, y).predict_risk(X, 100)
    assert risks == pytest.approx(-np.expm1(-hazards * 100), rel=0.12)


def test_directions_and_given_rules():
    X, y, _ = patients()
    with pytest.warns(RulelabWarning, match="the risk of died goes against .* 'age'"):
        model = SurvivalScorecard(monotonic={"age": -1}).fit(X, y)
    assert (model.predict(X.assign(age=85)) <= model.predict(X.assign(age=35))).all()
    model = SurvivalScorecard(rules=[{"if": "age > 70", "points": 4}, "arm = drug"]).fit(X, y)
    assert points(model) == {"age > 70": 4, "arm = drug": -2}
    with pytest.raises(InputError, match="Turn their signs round"):
        SurvivalScorecard(rules=[{"if": "age > 70", "points": -4}]).fit(X, y)


def test_it_is_tuned_saved_and_pickled(tmp_path):
    X, y, _ = patients()
    search = GridSearchCV(SurvivalScorecard(at=[365]), {"max_lines": [1, 2]}, cv=2)
    model = search.fit(X, y.to_records(index=False)).best_estimator_
    assert model.max_lines == 2
    rulelab.save(model, tmp_path / "died.json")
    for copy in (rulelab.load(tmp_path / "died.json"), pickle.loads(pickle.dumps(model))):
        assert clone(copy).get_params() == model.get_params()
        assert (copy.predict_risk(X, [9, 500]) == model.predict_risk(X, [9, 500])).all()


def test_efron_s_loss_is_the_limit_of_his_sum():
    rng = np.random.default_rng(0)
    times, died, scores = rng.integers(3, size=3_000), rng.random(3_000) < 0.7, rng.random(3_000)
    ratios, wanted = np.exp(scores), -scores[died].sum()
    for time in range(3):
        tied = ratios[died & (times == time)]
        wanted += np.log(ratios[times >= time].sum() - np.arange(len(tied)) * tied.mean()).sum()
    assert RiskSets.of(times, died).efron_loss(scores) == pytest.approx(wanted, abs=2)


def test_cox_s_model_maximises_the_partial_likelihood():
    X, y, _ = patients(80)
    design, weights = X[["age", "noise"]].to_numpy().T / 10, np.linspace(1, 2, 80)
    times, died = y["days"].to_numpy() // 100, y["died"].to_numpy()

    def loss(coefficients):
        scores = coefficients @ design
        sums = (times >= times[:, None]) @ (weights * np.exp(scores))
        return (weights * died) @ (np.log(sums) - scores) + coefficients @ coefficients / 2

    found = RiskSets.of(times, died, weights).cox(design, 1)
    assert found == pytest.approx(minimize(loss, [0, 0]).x, abs=1e-4)
