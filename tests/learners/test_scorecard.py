from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import rulelab
from rulelab import Scorecard
from rulelab.learners.scorecard.calibration import printed_chances
from rulelab.learners.scorecard.losses import Logistic
from rulelab.learners.scorecard.objective import Objective
from tests.learners.planted import planted_table, said, weak_signals
from tests.rules.by_hand import by_hand

pytestmark = pytest.mark.filterwarnings("ignore:Scorecard found no rule")


def cuts(model):
    """Whichever side has the points, and whether in one line or two."""
    return {(c.column, v) for rule in model.rules_ for c in rule.conditions for v in c.values}


def bodies(model):
    return {frozenset(map(str, rule.conditions)) for rule in model.rules_}


@pytest.mark.parametrize("name", ["hepatitis", "wine", "german"])
def test_the_printed_card_gives_exactly_the_models_answer(name):
    X, y = rulelab.load_dataset(name)
    model = Scorecard().fit(X, y)
    text, labels = str(model.rules_), list(map(str, model.classes_))
    chances = pd.DataFrame(by_hand(text, X))
    scaled = chances.div(chances.sum(axis=1), axis=0) if len(labels) > 2 else chances
    expected = pd.DataFrame(model.predict_proba(X), columns=labels)[chances.columns]
    np.testing.assert_allclose(scaled, expected, atol=1e-14)
    assert len(chances.columns) == (1 if len(labels) == 2 else len(labels))


@pytest.mark.parametrize("noise", [0, 0.1])
def test_two_planted_rules_are_found_and_little_else(noise):
    X, y = planted_table(noise)
    model = Scorecard().fit(X, y)
    assert bodies(model) >= {frozenset({"a = u", "n > 5"}), frozenset({"b = v", "c = w"})}
    # With noise, a third rule takes back the double count where both hold.
    assert len(model.rules_) <= (3 if noise else 2)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_sharp_threshold_is_one_cut_at_its_round_number(noise):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((600, 3)) * 100, columns=list("abc"))
    assert list(said(Scorecard().fit(X, (X["a"] > 40) ^ (rng.random(600) < noise)))) == ["a <= 40"]


def test_round_thresholds_are_recovered():
    X = pd.DataFrame(np.random.default_rng(0).random((600, 3)) * 100, columns=list("abc"))
    model = Scorecard().fit(X, (X["a"] > 40) & (X["b"] <= 65))
    assert cuts(model) == {("a", 40), ("b", 65)}


def test_noise_gets_next_to_no_rules():
    sizes = []
    for seed in range(10):
        X, y, _ = weak_signals(300, seed)
        sizes.append(len(Scorecard().fit(X, np.random.default_rng(seed).permutation(y)).rules_))
    assert sizes.count(0) >= 7
    assert max(sizes) <= 4


def test_many_weak_signals_are_ranked_and_calibrated_on_new_rows():
    (new, truth, chance), found = weak_signals(5000, 99), []
    for seed in range(5):  # one table's slope lies anywhere from 0.7 to 1
        card = Scorecard(max_conditions=None, max_length=4).fit(*weak_signals(800, seed)[:2])
        said = card.predict_proba(new)[:, 1]
        line = LogisticRegression().fit(np.log(said / (1 - said))[:, None], truth)
        found.append((roc_auc_score(truth, said), line.coef_.item()))
    auc, slope = np.median(found, axis=0)
    assert auc > roc_auc_score(truth, chance) - 0.07
    assert 0.8 < slope < 1.25


def test_the_card_is_for_the_rarer_class_unless_named():
    X, y = planted_table(0.1, rows=300)
    assert [table.label for table in Scorecard().fit(X, y).rules_.tables] == ["yes"]
    assert [table.label for table in Scorecard(positive="no").fit(X, y).rules_.tables] == ["no"]


def test_sets_and_dates():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"tags": [set(rng.choice(list("abcde"), 2)) for _ in range(600)]})
    X["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(20, size=600), unit="D")
    y = X["tags"].map(lambda tags: "b" in tags) & (X["day"] > "2024-01-10")
    model = Scorecard().fit(X, y)
    assert cuts(model) == {("tags", "b"), ("day", "2024-01-10")}
    assert (model.predict(X) == y).all()


@pytest.mark.parametrize("searched", [3_000, 12_000])
def test_a_sampled_table_keeps_its_rare_class_and_its_base_rate(searched):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.choice(list("uvw"), 40_000)})
    y = rng.random(len(X)) < np.where(X["a"] == "u", 0.03, 0.002)
    model = Scorecard(search_rows=searched).fit(X, y)
    said = model.predict_proba(X)[:, 1]
    assert said.mean() == pytest.approx(y.mean(), rel=0.1)
    assert said[X["a"] == "u"].mean() == pytest.approx(y[X["a"] == "u"].mean(), rel=0.15)
    assert all(rule.rows > 13_000 for rule in model.rules_)
    assert len(Scorecard(search_rows=1).fit(X, y).rules_) == 0


@pytest.mark.parametrize("rows", [2_000, 30_000])
def test_weights_set_the_probabilities_and_rules_still_count_rows(rows):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.choice(["u", "v"], rows), "n": rng.normal(size=rows)})
    y = rng.random(rows) < np.where(X["a"] == "u", 0.5, 0.1)
    weights = np.where(y, 4.0, 1.0)
    card = Scorecard(search_rows=15_000).fit(X, y, sample_weight=weights)
    chances = card.predict_proba(X)[:, 1]
    for part in (X["a"] == "u", X["a"] == "v"):
        expected = np.average(y[part], weights=weights[part])
        assert chances[part].mean() == pytest.approx(expected, abs=0.03)
    assert [rule.rows for rule in card.rules_] == card.rules_.covers(X).sum(axis=0).tolist()


def test_logistic_regression_equals_scikit_learns():
    X, y, _ = weak_signals(300, 0)
    design = np.vstack([np.ones(len(y)), X.to_numpy().T])
    mass = np.random.default_rng(0).random(len(y)) + 0.5
    weights = Objective.of(Logistic(), y * 1.0, mass, ridge=2.0).fit(design).weights
    theirs = LogisticRegression(C=0.5).fit(X, y, sample_weight=mass)
    assert weights == pytest.approx([*theirs.intercept_, *theirs.coef_[0]], abs=0.02)


@given(st.floats(-40, 10), st.floats(0, 8), st.integers(1, 150))
def test_printed_chances_rise_strictly_inside_0_and_1(lowest, step, size):
    chances = printed_chances(lowest + step * np.arange(size), np.ones(size))
    assert len(chances) == size
    assert all(low < high for low, high in pairwise([0, *chances, 1]))
    assert chances == pytest.approx(expit(lowest + step * np.arange(size)), abs=0.08)
    assert all(round(chance, 9) == chance for chance in chances)


def test_weights_that_leave_no_evidence_give_an_empty_card_and_say_why():
    X, y = rulelab.load_dataset("diabetes")
    weights = np.where(y == "tested_negative", 1e-8, 1)
    with pytest.warns(rulelab.RulelabWarning) as caught:
        assert len(rulelab.Scorecard().fit(X, y, sample_weight=weights).rules_) == 0
    assert "takes weights as relative" in str(caught[0].message)


def test_copies_of_one_customer_are_one_customers_evidence():
    X, y, _ = weak_signals(100, 0)
    y = np.random.default_rng(0).permutation(y)
    once = said(Scorecard().fit(X, y))
    assert len(once) <= 2
    X, y = X.loc[X.index.repeat(20)], y.repeat(20)
    assert len(Scorecard().fit(X, y, groups=range(len(y))).rules_) >= 8
    assert said(Scorecard().fit(X, y)) == once
    assert said(Scorecard().fit(X, y, groups=X.index)) == once


def test_a_few_large_groups_leave_the_evidence_of_columns_that_vary_within_them():
    X, _, chance = weak_signals(3000, 0)
    rng = np.random.default_rng(1)
    clinic = rng.integers(3, size=len(X))
    y = rng.random(len(X)) < chance * (1 + clinic) / 3
    assert len(Scorecard().fit(X, y, groups=clinic).rules_) >= 8
