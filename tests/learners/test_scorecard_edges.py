"""Tables and settings at the edge of what a card is asked for."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from sklearn.metrics import roc_auc_score

from rulelab import Scorecard
from tests.learners.planted import chance, labelled, said, tangled, weak_signals
from tests.rules.by_hand import by_hand
from tests.tables import numeric_table, seeds

pytestmark = pytest.mark.filterwarnings(
    "ignore::rulelab.RulelabWarning", "error::RuntimeWarning:rulelab"
)

ROWS = np.arange(200)


@pytest.mark.parametrize("more", [{}, {"rules": [], "grow": True}, {"max_conditions": 3}])
@pytest.mark.parametrize(
    ("columns", "y"),
    [
        ({"one": 0 * ROWS, "same": "k"}, ROWS % 4 == 0),
        ({"n": np.nan * ROWS, "label": None, "day": pd.NaT}, ROWS % 4 == 0),
        ({"tags": [set()] * 200, "all": [{"a"}] * 200}, ROWS % 4 == 0),
        ({"n": [1, 2], "label": ["u", "v"]}, np.array([False, True])),
        ({"n": ROWS % 20, "label": ["u", "v"] * 100}, ROWS == 7),
    ],
    ids=["constant", "all missing", "constant sets", "two rows", "one positive"],
)
def test_with_no_evidence_a_card_gives_the_base_rate(columns, y, more):
    card = Scorecard(**more).fit(X := pd.DataFrame(columns), y)
    assert len(card.rules_) == 0
    assert card.predict_proba(X)[:, 1] == pytest.approx(y.mean(), rel=0.02)


@pytest.mark.parametrize(
    ("rare", "usual", "body"),
    [
        (7, 3, "x > 5"),
        (np.nan, 3, "x is missing"),
        (3, np.nan, "x is missing"),
        ("u", "v", "x = u"),
        (None, "v", "x is missing"),
        ("u", None, "x is missing"),
        (True, False, "x = True"),
        pytest.param({"a", "b"}, {"b"}, "x contains a", id="sets"),  # a set's text varies
        (pd.NaT, pd.Timestamp("2024-01-01"), "x is missing"),
    ],
    ids=str,
)
def test_one_column_of_two_values_is_one_rule(rare, usual, body):
    X, y = pd.DataFrame({"x": [rare, usual, usual, usual] * 50}), ROWS % 4 == 0
    card = Scorecard().fit(X, y)
    assert list(said(card)) == [body]
    assert (card.predict(X) == y).all()


@settings(max_examples=20)
@given(seeds)
def test_any_small_table_gets_a_card_that_adds_up_to_its_classes(seed):
    X, y = numeric_table(seed)
    said = Scorecard().fit(X, y).predict_proba(X)
    assert said.sum(axis=0) == pytest.approx(y.value_counts().sort_index().to_numpy(), rel=0.05)


def test_a_thousand_labels_are_listed_where_they_matter_and_left_out_where_they_do_not():
    rng = np.random.default_rng(0)
    shop, noise = rng.integers(1000, size=(2, 30_000))
    X = pd.DataFrame({"shop": shop, "noise": noise}).map("n{}".format)
    card = Scorecard().fit(X, labelled(np.where(shop % 10 == 0, 0.6, 0.1)))
    assert list(card.rules_.columns) == ["shop"]
    assert roc_auc_score(shop % 10 == 0, chance(card, X)) > 0.98
    assert chance(card, X[:1].assign(shop="new")) < 0.15


def test_twenty_classes_get_a_card_each_within_the_budget():
    X = pd.DataFrame({"a": np.arange(2000) % 5, "b": np.arange(2000) // 5 % 4, "c": range(2000)})
    y = X["a"] + 5 * X["b"]
    card = Scorecard(max_lines=2).fit(X, y)
    assert {(r.label, c.column) for r in card.rules_ for c in r.conditions} == {
        (label, column) for label in range(20) for column in "ab"
    }
    assert card.score(X, y) == 1


def test_the_default_is_twelve_lines_and_a_huge_cap_is_none():
    X, _, _ = weak_signals(3000, 0)
    X = X.join(weak_signals(3000, 1)[0].add_prefix("more "))
    y = labelled(1 / (1 + np.exp(-0.5 * X.sum(axis=1))))
    assert len(Scorecard().fit(X, y).rules_.columns) == 12
    free = Scorecard(max_lines=None, max_length=None).fit(X, y)
    assert len(free.rules_.columns) == 24
    caps = dict.fromkeys(["max_lines", "max_rules", "max_conditions", "max_length"], 2**62)
    assert said(Scorecard(**caps, search_rows=2**62).fit(X, y)) == said(free)


@pytest.mark.parametrize("cuts", [1, None, 2**62])
def test_any_number_of_cuts_gives_a_card_that_is_as_it_prints(cuts):
    X, y = tangled(0, 1000)
    card = Scorecard(max_cuts=cuts).fit(X, y)
    (printed,) = by_hand(str(card.rules_), X).values()
    assert chance(card, X) == pytest.approx(printed)
    assert roc_auc_score(y, card.predict_proba(X)[:, 1]) > 0.7


def test_a_quantity_in_two_units_gets_one_line():
    rng = np.random.default_rng(0)
    months = pd.Series(rng.integers(120, size=6000)).mask(rng.random(6000) < 0.1)
    X = pd.DataFrame({"months": months, "days": 30 * months, "left": 120 - months})
    X["near"] = months.mask(months == 7, 9)
    y = rng.random(len(X)) < np.where(months % 24 < 12, 0.8, 0.2)  # more turns than a line has
    used = Scorecard().fit(X, y).rules_.columns
    assert len(used.keys() - {"near"}) == 1
    assert "near" in used
