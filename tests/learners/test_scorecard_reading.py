"""What makes a card one that a person would sign: its budget, signs, directions and wording."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import rulelab
from rulelab import InputError, Scorecard
from rulelab.cli import main
from rulelab.data.task import Task
from rulelab.learners.scorecard.choice import Chooser
from rulelab.learners.scorecard.polish import polished
from rulelab.learners.scorecard.sample import Sample
from rulelab.learners.scorecard.search import Budget

pytestmark = pytest.mark.filterwarnings("ignore:Scorecard found no rule", "ignore:the card is for")


def tangled(seed, rows=400):
    """Bumps, steps and interactions, so that an unconstrained card would rise and fall."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"a": rng.integers(12, size=rows), "b": rng.normal(size=rows).round(1)})
    X["flag"] = (X["b"] + rng.normal(size=rows) > 0) * 1
    X["kind"] = rng.choice(list("uvwxyz"), rows)
    odds = rng.normal(size=12)[X["a"]] + X["b"] * rng.normal(size=6)[pd.factorize(X["kind"])[0]]
    odds += rng.normal(size=2) @ [X["flag"], X["b"] * (X["a"] > 5)]
    return X.mask(rng.random(X.shape) < 0.08), rng.logistic(size=rows) < 2 * odds


def chance(card, X):
    model = card.rules_
    return model.probabilities(X)[:, model.classes.index(model.tables[0].label)]


def said(card):
    return {rule.body: rule.weight for rule in card.rules_}


def labelled(rate):
    return np.random.default_rng(1).random(len(rate)) < rate  # not the seed of the columns


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.lists(st.sampled_from([-1, 0, 1]), min_size=3, max_size=3))
def test_directions_hold_for_every_possible_row(seed, ways):
    directions = dict(zip(["a", "b", "flag"], ways, strict=True))
    card = Scorecard(monotonic=directions).fit(*tangled(seed))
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


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 12), st.integers(1, 8), st.booleans())
def test_a_card_keeps_to_its_budget_its_rows_signs_and_its_bands(seed, conditions, rules, is_big):
    X, y = tangled(seed)
    rows = 150 if is_big else None
    model = Scorecard(max_conditions=conditions, max_rules=rules, search_rows=rows).fit(X, y).rules_
    assert len(model) <= rules
    assert sum(1 + (c.op == "in") for rule in model for c in rule.conditions) <= conditions
    for rule in model:
        assert rule.weight * (rule.correct / rule.rows - np.mean(y == rule.label)) > 0
    columns = [tuple(c.column for c in rule.conditions) for rule in model]
    assert columns == sorted(columns, key=lambda own: (len(own) > 1, columns.index(own)))
    lists = [r.conditions[0] for r, own in zip(model, columns, strict=True) if own == ("kind",)]
    assert all(condition.op not in ("!=", "none of") for condition in lists)
    assert all(set(one.values).isdisjoint(two.values) for one, two in combinations(lists, 2))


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
    assert np.argmin(chance(card, rising.assign(late=5))) == 3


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
    card = Scorecard(max_rules=4).fit(X, y)
    assert {body: np.sign(points) for body, points in said(card).items()} == {
        "debt is missing": 1,
        "job is one of b, d, g": 1,
        "owner = 1": -1,
        "2 < age <= 5": 1,
    }


def test_missing_values_are_named_and_never_hidden_behind_a_cut():
    rng = np.random.default_rng(0)
    debt = pd.Series(rng.integers(100, size=4000)).mask(rng.random(4000) < 0.2)
    y = labelled(np.where(debt <= 94, 0.1, 0.7))
    assert list(said(Scorecard().fit(debt.to_frame("debt"), y))) == ["debt > 94", "debt is missing"]


def test_a_second_condition_is_for_an_interaction_and_not_for_a_sum():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(2, size=(12_000, 4)), columns=list("abcd"))
    y = rng.logistic(size=len(X)) < X["a"] + X["b"] + 2 * X["c"] * X["d"] - 2.5
    assert set(said(Scorecard().fit(X, y))) == {"a = 1", "b = 1", "c = 1 and d = 1"}


def test_within_a_rule_the_values_that_are_in_are_named():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"job": rng.choice(list("abcd"), 2000), "x": rng.integers(2, size=2000)})
    y = (X["job"] != "a") & (X["x"] == 1)
    assert list(said(Scorecard().fit(X, y))) == ["x = 1 and job is one of b, c, d"]


def test_a_better_wording_never_makes_a_condition_hold_for_nearly_all():
    X = pd.DataFrame({"f": (np.arange(5000) % 50 > 0) * 1})
    assert list(said(Scorecard().fit(X, labelled(0.6 - 0.5 * X["f"])))) == ["f = 0"]


def test_a_condition_and_its_opposite_are_one_rule():
    X = pd.DataFrame({"f": (np.arange(600) % 3 == 0) * 1})
    assert list(said(Scorecard().fit(X, X["f"]))) == ["f = 1"]


def test_a_sign_that_only_the_sample_supports_is_dropped():
    X = pd.DataFrame({"f": np.arange(2000) % 2})
    is_sampled = np.arange(2000) < 400
    y = labelled(np.where(X["f"] == is_sampled, 0.7, 0.3))
    whole = Task.of(X, y)
    rng = np.random.default_rng(0)
    sample = Sample.of(whole.subset(is_sampled), None, 32, rng)
    chooser = Chooser(sample, 1, Budget(10, 20, 3), rng)
    card, _ = chooser.rules(y[is_sampled].astype(np.float32), np.zeros(1, int))
    assert len(polished(card, sample.task, sample.task, y[is_sampled]).bodies) == 1
    assert polished(card, sample.task, whole, y).bodies == ()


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
