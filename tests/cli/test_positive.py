"""The class of interest, and what costs and directions do with it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.ensemble import VotingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict

import rulelab
from tests.shell import run, table

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.errors.RulelabWarning")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def arrears(rows, shift, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"arrears": random.poisson(2, rows), "age": random.integers(20, 70, rows)})
    return X, X["arrears"] + random.logistic(size=rows) > shift


@pytest.mark.parametrize("learner", ["scorecard", "prie", "ripper", "cart"])
def test_costs_set_a_cut_off_and_leave_the_probabilities(learner):
    X, y = arrears(2500, 6)
    X.assign(fraud=y * 1).to_csv("a.csv", index=False)
    chosen = ["-a", learner] * (learner != "scorecard")
    answers = []
    for costs in ([], ["--cost-fn", "10", "--positive", "1"]):
        run("fit", "a.csv", *chosen, *costs, "--no-validate", "-o", "m.json")
        answers.append(table("predict", "m.json", "a.csv"))
    plain, costly = answers
    assert rulelab.load("m.json").saved_.algorithm == learner
    assert costly["p_1"].equals(plain["p_1"])
    assert costly["p_1"].sum() == pytest.approx(y.sum(), rel=0.05)
    assert costly["prediction"].equals((costly["p_1"] > 1 / 11) * 1)


@pytest.mark.parametrize("learner", ["scorecard", "cn2"])
def test_one_class_of_three_is_set_against_the_rest(learner):
    X, y = rulelab.load_dataset("iris")
    named = y.iloc[-1]
    X.assign(y=y).to_csv("a.csv", index=False)
    result = run("fit", "a.csv", "-a", learner, "--positive", named, "-o", "m.json")
    assert f"always not {named}" in result.stderr
    assert list(rulelab.load("m.json").classes_) == sorted([named, f"not {named}"])
    figures = table("evaluate", "m.json", "a.csv", "--format", "csv").set_index("metric")
    assert figures["value"]["ACC"] > 90
    assert "wrongly taken to be" in run("discover", "a.csv", "--model", "m.json").stdout
    assert f"always not {named}" in str(rulelab.validate(rulelab.CART(), X, y, positive=named))


@pytest.mark.parametrize(("first", "second"), [(1, 2), (2, 1), (1, 0), ("bad", "good")])
def test_directions_stay_with_their_class_where_scikit_learn_renumbers_it(first, second):
    X, is_first = arrears(600, 3)
    y = np.where(is_first, first, second)
    card = rulelab.Scorecard(positive=first, monotonic={"arrears": 1})
    scores = cross_val_predict(card, X, y, cv=2, method="predict_proba")
    assert roc_auc_score(is_first, scores[:, int(first > second)]) > 0.78
    assert {*cross_val_predict(card, X, y, cv=2)} == {first, second}


def test_where_the_class_cannot_be_known_a_contrary_direction_stops():
    X, is_first = arrears(600, 3)
    card = rulelab.Scorecard(positive=1, monotonic={"arrears": 1})
    with parallel_config("threading"), pytest.raises(rulelab.InputError, match="n_jobs=1"):
        cross_val_predict(card, X, 2 - is_first, cv=2, method="predict_proba", n_jobs=2)
    even = X.index.isin((X["arrears"] + X["age"] / 20).nlargest(301).index)
    with pytest.raises(rulelab.InputError, match="Name the class"):
        rulelab.Scorecard(monotonic={"arrears": 1}).fit(X, even)
    with pytest.raises(rulelab.InputError, match="Name the class"):
        rulelab.validate(rulelab.Scorecard(monotonic={"arrears": 1}), X, even)
    with pytest.raises(rulelab.InputError, match="Name the class"):
        VotingClassifier([("card", card)]).fit(X, 2 - is_first)
    X.assign(y=even).to_csv("a.csv", index=False)
    run("fit", "a.csv", "--increasing", "arrears", "--cost-fn", "3", code=2)
    entry = "{name: scorecard, monotonic: {arrears: 1}}"
    Path("c.yaml").write_text(f"dataset: a.csv\nalgorithm: {entry}")
    assert "Name the class" in run("run", "c.yaml", "--dry-run", code=2).stderr


def test_a_rule_with_negative_points_counts_for_the_class_that_it_favours():
    X, y = arrears(600, 2.5)
    X.assign(y=y).to_csv("a.csv", index=False)
    rules = rulelab.Scorecard().fit(X, y).rules_.to_frame()
    assert set(np.sign(rules["points"])) == {-1, 1}
    assert rules["class"].equals(rules["points"] > 0)
    assert (rules["wracc"] > 0).all()
    Path("c.yaml").write_text(
        "datasets: [a.csv, iris]\nalgorithm: scorecard\nvalidation: {holdout: 0.5}\n"
        "count_default_rule: false"
    )
    run("run", "c.yaml", "-o", "out", "-j", "1")
    folder = rulelab.ResultFolder("out")
    for name in ("a", "iris"):
        tested = folder.rules(name, "scorecard")
        sizes = folder.predictions(name, "scorecard")["actual"].value_counts()
        counts, wraccs = tested[[f"n_{label}" for label in sizes.index]].to_numpy(), []
        for label, own in zip(tested["class"], counts, strict=True):
            favoured = (sizes.index == label.removeprefix("not ")) ^ label.startswith("not ")
            wraccs.append(
                (own @ favoured - own.sum() * (sizes @ favoured) / sizes.sum()) / sizes.sum()
            )
        found = folder.scores.query("dataset == @name and metric == 'WRACC'")["value"].item()
        assert found == pytest.approx(np.mean(wraccs))
        assert found > 0.01  # a band is narrow, but with the wrong classes they would cancel
    run("report", "out")
