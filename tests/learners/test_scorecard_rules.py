"""A card of given rules, and lines that are grown around them."""

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

import rulelab
from rulelab import InputError, Scorecard
from tests.learners.planted import chance, labelled, said, tangled
from tests.shell import run
from tests.tables import seeds

pytestmark = pytest.mark.filterwarnings("ignore:Scorecard found no rule")

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.integers(10, size=(4000, 3)), columns=["debt", "late", "age"])
X["job"], X["twin"] = RNG.choice(["clerk", "cook", "judge"], 4000), X["debt"]
PARTS = {
    "debt > 6": X["debt"] > 6,
    "job = cook": X["job"] == "cook",
    "late > 7 and age <= 4": (X["late"] > 7) & (X["age"] <= 4),
}
ODDS = np.dot([0.8, -1.6, 2.4], [*PARTS.values()]) - 1.5
Y = np.where(RNG.logistic(size=4000) < ODDS, "bad", "good")


def fixed(body, points, **more):
    return {"if": body, "points": points, **more}


def test_just_those_rules_come_out_with_the_points_of_a_logistic_regression():
    card, design = Scorecard(rules=[*PARTS]).fit(X, Y), np.transpose([*PARTS.values()])
    theirs = LogisticRegression(C=1e6).fit(design, Y == "bad")
    assert list(said(card)) == list(PARTS)
    points = np.array([*said(card).values()])
    assert points / points[-1] == pytest.approx(theirs.coef_[0] / theirs.coef_[0, -1], abs=0.06)
    assert chance(card, X) == pytest.approx(theirs.predict_proba(design)[:, 1], abs=0.03)


@pytest.mark.parametrize("points", [2, 30, 100, 300])
def test_fixed_points_stay_and_set_the_scale_of_the_others(points):
    rules = ["debt > 6", fixed("job = cook", -points), "late > 7 and age <= 4"]
    card = Scorecard(rules=rules).fit(X, Y)
    assert said(card)["job = cook"] == -points
    assert [*said(card).values()] == pytest.approx([points / 2, -points, 1.5 * points], rel=0.25)
    assert chance(card, X) == pytest.approx(1 / (1 + np.exp(-ODDS)), abs=0.05)


def test_points_for_the_other_class_change_sign():
    card = Scorecard(rules=[fixed("job = cook", 4, card="good"), fixed("debt > 6", 2)]).fit(X, Y)
    assert (said(card), card.rules_.tables[0].label) == ({"job = cook": -4, "debt > 6": 2}, "bad")
    assert said(Scorecard(rules=[fixed("job = cook", 4)], positive="good").fit(X, Y)) == {
        "job = cook": 4
    }


def test_fixed_points_that_rank_the_wrong_way_are_refused():
    with pytest.raises(InputError, match="Turn their signs round"):
        Scorecard(rules=[fixed("job = cook", 4)]).fit(X, Y)
    with pytest.raises(InputError, match="go against a direction"):
        Scorecard(rules=[fixed("debt > 6", -1), "job = cook"], monotonic={"debt": 1}).fit(X, Y)


def test_one_wrong_sign_stays_and_the_other_rules_still_rank():
    card = Scorecard(rules=[fixed("debt > 6", -1), *[*PARTS][1:]]).fit(X, Y)
    assert np.sign([*said(card).values()]).tolist() == [-1, -1, 1]
    assert roc_auc_score(Y == "bad", chance(card, X)) > 0.65


def test_with_several_classes_a_rule_is_on_its_own_card_or_on_each():
    y = np.where(Y == "bad", "bad", np.where(labelled(0.2 + 0.6 * (X["age"] > 5)), "old", "good"))
    rules = ["job = cook", fixed("debt > 6", 3, card="bad"), "if age > 5 then old"]
    card = Scorecard(rules=rules).fit(X, y)
    found = {(rule.label, rule.body): rule.weight for rule in card.rules_}
    each = {(label, "job = cook") for label in ("bad", "good", "old")}
    assert found.keys() == each | {("bad", "debt > 6"), ("old", "age > 5")}
    assert found["bad", "debt > 6"] == 3
    assert found["bad", "job = cook"] < 0 < found["old", "age > 5"]
    assert card.predict_proba(X).sum(axis=0) == pytest.approx(
        np.unique(y, return_counts=True)[1], rel=0.02
    )


@pytest.mark.parametrize("rules", [[*PARTS], []], ids=["with rules", "alone"])
def test_the_first_policy_decides_and_leaves_the_probabilities(rules):
    policies = [{"if": "age > 8", "predict": "good"}, {"if": "age > 6", "predict": "bad"}]
    plain, card = (Scorecard(rules=[*rules, *more]).fit(X, Y) for more in ([], policies))
    assert said(card) == said(plain)
    assert np.array_equal(card.predict_proba(X), plain.predict_proba(X))
    wanted = np.select([X["age"] > 8, X["age"] > 6], ["good", "bad"], plain.predict(X))
    assert card.predict(X).tolist() == wanted.tolist()


def test_no_rules_give_the_base_rate_and_grow_into_the_default_card():
    card = Scorecard(rules=[]).fit(X, Y)
    assert len(card.rules_) == 0
    assert chance(card, X) == pytest.approx(np.mean(Y == "bad"), abs=0.005)
    assert said(Scorecard(rules=[], grow=True).fit(X, Y)) == said(Scorecard().fit(X, Y)) != {}


@pytest.mark.parametrize("grow", [False, True])
@pytest.mark.parametrize("idle", ["age > 99", "age <= 99"])
def test_a_rule_for_no_row_or_for_all_has_no_points_unless_fixed(idle, grow):
    usual = log_loss(Y == "bad", chance(Scorecard(rules=[*PARTS]).fit(X, Y), X))
    for entry, points in [(idle, 0), (fixed(idle, 5), 5)]:
        card = Scorecard(rules=[entry, *PARTS], grow=grow).fit(X, Y)
        assert said(card)[idle] == points
        assert log_loss(Y == "bad", chance(card, X)) == pytest.approx(usual, abs=0.003)
    alone = Scorecard(rules=[idle]).fit(X, Y)
    assert chance(alone, X) == pytest.approx(np.mean(Y == "bad"), abs=0.005)


def test_two_rules_with_the_same_rows_share_the_points_of_one():
    one, two = (Scorecard(rules=[*PARTS, *more]).fit(X, Y) for more in ([], ["twin > 6"]))
    assert said(two)["debt > 6"] == said(two)["twin > 6"] > 0
    assert chance(two, X) == pytest.approx(chance(one, X), abs=0.03)


def test_grow_finds_what_the_given_rules_lack():
    card = Scorecard(rules=["debt > 6"], grow=True).fit(X, Y)
    assert set(card.rules_.columns) == {"debt", "job", "late", "age"}
    assert chance(card, X) == pytest.approx(1 / (1 + np.exp(-ODDS)), abs=0.06)


@settings(max_examples=30)
@given(seeds, st.sampled_from(["max_lines", "max_rules", "max_conditions"]), st.integers(1, 10))
def test_grow_leaves_the_given_lines_alone_and_adds_only_within_the_budget(seed, cap, most):
    rules = ["a <= 1", fixed("a > 8", 1), "kind = u and b > 0"]
    card = Scorecard(rules=rules, grow=True, **{cap: most}).fit(*tangled(seed, 1500))
    model = card.rules_
    columns = [frozenset(c.column for c in rule.conditions) for rule in model]
    assert list(said(card))[:3] == ["a <= 1", "a > 8", "kind = u and b > 0"]
    assert said(card)["a > 8"] == 1
    assert {*columns[:3]}.isdisjoint(columns[3:])
    used, given = {
        "max_lines": (len({*columns}), 2),
        "max_rules": (len(model), 3),
        "max_conditions": (sum(len(c.parts) for rule in model for c in rule.conditions), 4),
    }[cap]
    assert used <= max(most, given)


@pytest.mark.parametrize("conditions", [None, 10])
@pytest.mark.parametrize("name", ["german", "diabetes", "hypothyroid", "wine"])
def test_an_exported_card_is_refitted_to_nearly_the_same(name, conditions, tmp_path):
    X, y = rulelab.load_dataset(name)
    rulelab.save(card := Scorecard(max_conditions=conditions).fit(X, y), tmp_path / "m.json")
    rules = yaml.safe_load(run("export", tmp_path / "m.json", "--to", "yaml").stdout)["rules"]
    refit = Scorecard(rules=rules).fit(X, y)
    first, second = ({(r.label, frozenset(r.conditions)) for r in c.rules_} for c in (card, refit))
    assert first == second
    assert np.abs(card.predict_proba(X) - refit.predict_proba(X)).mean() < 0.03


def test_grow_does_not_repeat_a_given_member_of_a_set_but_may_add_another():
    tags = pd.Series([{tag for tag in "pq" if n % (3 + (tag == "q")) == 0} for n in range(1200)])
    card = Scorecard(rules=["tags contains p"], grow=True).fit(tags.to_frame("tags"), tags != set())
    assert [rule.body for rule in card.rules_] == ["tags contains p", "tags contains q"]
