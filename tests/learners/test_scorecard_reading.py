"""What makes a card one that a person would sign: its budget, bands, directions and wording."""

from collections import defaultdict
from itertools import product
from math import ceil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import rulelab
from rulelab import InputError, Scorecard
from rulelab.cli import main
from tests.learners.planted import chance, labelled, said, tangled
from tests.tables import seeds

pytestmark = pytest.mark.filterwarnings("ignore:Scorecard found no rule", "ignore:the card is for")

WRITTEN = [
    *["b <= -1", "b > 0", "flag = 1", "a <= 2", "4 < a <= 7", "a > 7", "a > 9", "a is missing"],
    *["kind = u and b > 0.5", "kind = u and b <= -0.5", "a > 5 and flag > 0"],
]


@settings(max_examples=15)
@given(seeds, st.lists(st.sampled_from([-1, 0, 1]), min_size=3, max_size=3))
@pytest.mark.parametrize(
    "more",
    [{}, {"max_conditions": 12}, {"rules": WRITTEN}, {"rules": WRITTEN[3:], "grow": True}],
    ids=["bands", "cuts", "given", "grown"],
)
def test_directions_hold_for_every_possible_row(more, seed, ways):
    directions = dict(zip(["a", "b", "flag"], ways, strict=True))
    card = Scorecard(monotonic=directions, positive=True, **more).fit(*tangled(seed, 1000))
    # A row on each side of every bound, and a missing one, stand for all rows that there can be.
    axes = []
    for name in directions:
        bounds = [
            v for r in card.rules_ for c in r.conditions if c.column == name for v in c.values
        ]
        axes.append([*sorted({-99, 99, *bounds, *np.add(bounds, 1e-6)}), np.nan])
    axes.append([*"uvwxyz", "new", None])
    rows = pd.DataFrame(product(*axes), columns=[*directions, "kind"])
    chances = chance(card, rows).reshape([len(axis) for axis in axes])
    for place, way in enumerate(ways):
        assert (way * np.diff(np.delete(chances, -1, place), axis=place) >= 0).all()


def by_columns(model):
    lines = defaultdict(list)
    for rule in model:
        lines[frozenset(condition.column for condition in rule.conditions)].append(rule)
    return lines


def length(condition):
    """A range counts as two conditions, and a list as one for every four labels."""
    return 2 if condition.op == "in" else max(1, ceil(len(condition.values) / 4))


def caps(most):
    return st.none() | st.integers(1, most)


@settings(max_examples=30)
@given(seeds, caps(6), caps(12), caps(3), st.sampled_from([None, 300]))
def test_a_card_keeps_to_its_budget_in_bands_that_do_not_overlap(seed, lines, rules, long, rows):
    X, y = tangled(seed, 2000)
    card = Scorecard(max_lines=lines, max_rules=rules, max_length=long, search_rows=rows).fit(X, y)
    model, found = card.rules_, by_columns(card.rules_)
    assert 0 < len(model) <= (rules or np.inf)
    assert len(found) <= (lines or np.inf)
    assert max(map(len, found)) <= (long or np.inf)
    assert {abs(rule.weight) for rule in model} <= {*range(1, 10)}
    assert all(c.op not in ("!=", "none of") for rule in model for c in rule.conditions)
    assert [rule for own in found.values() for rule in own] == list(model)
    assert list(found) == sorted(found, key=lambda columns: len(columns) > 1)
    covers = dict(zip(model, model.covers(X).T, strict=True))
    for own in found.values():
        assert sum(covers[rule].astype(int) for rule in own).max() == 1


@settings(max_examples=30)
@given(seeds, st.integers(1, 25), caps(12), caps(6))
def test_and_to_its_conditions_in_cuts_that_add_up(seed, conditions, rules, lines):
    card = Scorecard(max_conditions=conditions, max_rules=rules, max_lines=lines)
    model = card.fit(*tangled(seed, 2000)).rules_
    assert 0 < sum(length(c) for rule in model for c in rule.conditions) <= conditions
    assert len(model) <= (rules or np.inf)
    assert len(by_columns(model)) <= (lines or np.inf)
    assert all(c.op != "in" for rule in model for c in rule.conditions)


@pytest.mark.parametrize("name", ["german", "car", "chess", "cmc"])
def test_real_tables_keep_to_each_budget(name):
    X, y = rulelab.load_dataset(name)
    y = y == y.mode()[0]
    for most in (3, 8, 20):
        assert len(by_columns(Scorecard(max_lines=most).fit(X, y).rules_)) <= most
        assert len(Scorecard(max_rules=most).fit(X, y).rules_) <= most
        model = Scorecard(max_conditions=most).fit(X, y).rules_
        assert sum(length(c) for rule in model for c in rule.conditions) <= most


def test_a_direction_against_the_data_leaves_the_column_out():
    X = pd.DataFrame(np.random.default_rng(0).integers(10, size=(2000, 2)), columns=["a", "b"])
    y = labelled(0.05 + 0.03 * X["a"] + 0.03 * X["b"])
    assert set(Scorecard().fit(X, y).rules_.columns) == {"a", "b"}
    with pytest.warns(rulelab.RulelabWarning, match="class True, whose rate goes against .* 'a'"):
        assert set(Scorecard(monotonic={"a": -1}).fit(X, y).rules_.columns) == {"b"}


def test_auto_follows_a_trend_past_a_small_dip_but_leaves_a_u_shape():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"late": rng.integers(10, size=20_000), "age": rng.integers(10, size=20_000)})
    rate = np.array([2, 2, 2, 2, 30, 30, 50, 50, 50, 40])[X["late"]] / 100
    y = labelled(rate + 0.2 * ~X["age"].between(3, 6))
    rising = pd.DataFrame({"late": range(10), "age": range(10)})
    assert np.diff(chance(Scorecard(monotonic=None).fit(X, y), rising.assign(age=5))).min() < 0
    card = Scorecard().fit(X, y)
    assert np.diff(chance(card, rising.assign(age=5))).min() >= 0
    young, middle, old = np.split(chance(card, rising.assign(late=5)), [3, 7])
    assert middle.max() + 0.1 < min(*young, *old)


@pytest.mark.parametrize(
    ("monotonic", "message"),
    [
        ({"ag": 1}, "column in monotonic.*ag"),
        ({"kind": 1}, "'kind' is nominal"),
        ({"a": 2}, "monotonic must be auto, null, or a mapping"),
        ("up", "monotonic must be"),
    ],
)
def test_bad_directions_are_refused(monotonic, message):
    with pytest.raises(InputError, match=message):
        Scorecard(monotonic=monotonic).fit(*tangled(0))


def test_directions_need_two_classes():
    X, y = rulelab.load_dataset("wine")
    with pytest.raises(InputError, match="target has 3"):
        Scorecard(monotonic={X.columns[0]: 1}).fit(X, y)


@pytest.mark.parametrize("rows", [3000, 12_000])
def test_each_kind_of_condition_is_worded_for_a_reader(rows):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"owner": (rng.random(rows) < 0.7) * 1, "age": rng.integers(10, size=rows)})
    X["job"] = rng.choice(list("abcdefgh"), rows)
    X["debt"] = np.where(rng.random(rows) < 0.2, np.nan, rng.integers(100, size=rows))
    parts = [X["debt"].isna(), X["job"].isin(list("bdg")), X["owner"], X["age"].between(3, 5)]
    y = rng.logistic(size=rows) < np.dot([2, 2, -2, 2], parts) - 2
    card = Scorecard().fit(X, y)
    assert {body: np.sign(points) for body, points in said(card).items()} == {
        "debt is missing": 1,
        "job is one of b, d, g": 1,
        "owner = 0": 1,  # the commoner side has no points
        "age <= 2": -1,  # nor has the band of the median
        "age > 5": -1,
    }


def test_missing_values_are_named_and_never_hidden_behind_a_cut():
    rng = np.random.default_rng(0)
    debt = pd.Series(rng.integers(100, size=4000)).mask(rng.random(4000) < 0.2)
    y = labelled(np.where(debt <= 94, 0.1, 0.7))
    assert list(said(Scorecard().fit(debt.to_frame("debt"), y))) == ["debt > 94", "debt is missing"]


def test_a_band_away_from_the_median_is_a_range():
    X = pd.DataFrame({"age": np.arange(3000) % 10})
    y = labelled(np.where(X["age"].between(6, 7), 0.5, 0.1))
    assert list(said(Scorecard().fit(X, y))) == ["5 < age <= 7"]


def test_a_second_condition_is_for_an_interaction_and_not_for_a_sum():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(2, size=(12_000, 4)), columns=list("abcd"))
    y = rng.logistic(size=len(X)) < X["a"] + X["b"] + 2 * X["c"] * X["d"] - 2.5
    model = Scorecard().fit(X, y).rules_
    assert sorted("".join(sorted(c.column for c in r.conditions)) for r in model) == [
        "a",
        "b",
        "cd",
    ]


def test_within_a_rule_the_values_that_are_in_are_named():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"job": rng.choice(list("abcd"), 6000), "x": rng.integers(2, size=6000)})
    y = labelled(0.1 + 0.5 * ((X["job"] != "a") & (X["x"] == 1)))
    (rule,) = Scorecard().fit(X, y).rules_
    assert set(map(str, rule.conditions)) == {"x = 1", "job is one of b, c, d"}


def test_a_condition_and_its_opposite_are_one_rule():
    X = pd.DataFrame({"f": (np.arange(600) % 3 == 0) * 1})
    assert list(said(Scorecard().fit(X, X["f"]))) == ["f = 1"]


def test_a_run_keeps_directions_about_one_class_in_every_fold(tmp_path):
    rows = pd.DataFrame({"x": np.arange(1002) % 100})
    rows.assign(y=(rows["x"].rank(method="first") > 501) * 1).to_csv(
        tmp_path / "t.csv", index=False
    )
    (tmp_path / "c.yaml").write_text(
        "datasets: [t.csv]\nmetrics: [AUC]\nvalidation: {folds: 5}\nalgorithms:\n"
        "- {name: scorecard, label: up, params: {monotonic: {x: 1}}}\n"
        "- {name: scorecard, label: free, params: {monotonic: None}}\n"
    )
    command = ["run", str(tmp_path / "c.yaml"), "-j", "1", "-o", str(tmp_path / "out")]
    assert CliRunner().invoke(main, command).exit_code == 0
    assert pd.read_csv(tmp_path / "out" / "folds.csv")["value"].min() > 99
