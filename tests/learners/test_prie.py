from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

import rulelab
from rulelab import PRIE, Condition, Rule, RuleModel
from rulelab.learners.prie import bitsets, with_cumulative_scores
from rulelab.learners.prie.hull import VERTEX, constraint_line, estimate, trace
from tests.tables import all_bodies, mixed_table, nominal_table, numeric_table, seeds

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.RulelabWarning")


@pytest.mark.parametrize(
    ("optimism", "expected"), [(0, (0.21, 0.595)), (1, (0, 0.7)), (0.5, (0.105, 0.6475))]
)
def test_figure_3s_estimates(optimism, expected):
    assert estimate((0.6, 0.85), (0.35, 0.7), optimism) == pytest.approx(expected)


def test_figure_4s_constraint_line():
    # The hull segment from (0.1, 0.4) to (0.3, 0.6) is y = x + 0.3.
    at_0, at_half = (constraint_line((0.35, 0.6), x, 1, 0.3, 0) for x in (0, 0.5))
    assert (round((at_half - at_0) / 0.5, 2), at_0) == (0.58, 0.5)


def test_a_rule_is_above_the_line_just_when_the_estimate_is_above_the_hull():
    rates = [0.07, 0.33, 0.61, 0.94]
    for *points, optimism in product(rates, rates, rates, rates, [0, 0.5, 1]):
        alpha, beta = points[:2], points[2:]
        x, y = estimate(alpha, beta, optimism)
        assert (beta[1] > constraint_line(alpha, beta[0], 0.8, 0.2, optimism)) == (
            y > 0.8 * x + 0.2
        )


def test_figure_2s_rule_7_scores_095():
    printed = [(59, 0), (58, 0), (28, 0), (27, 0), (19, 3), (18, 4), (26, 6), (232, 207)]
    rows = [
        (number, label)
        for number, (tp, fp) in enumerate(printed, start=1)
        for label in ["acc"] * tp + ["unacc"] * fp
    ]
    X, y = pd.DataFrame({"rule": [row[0] for row in rows]}), [row[1] for row in rows]
    rules = [Rule([Condition("rule", "<=", number)], "acc") for number in range(1, 8)]
    model = with_cumulative_scores(RuleModel.from_rules(rules, X, y))
    scores = model.probabilities(pd.DataFrame({"rule": [7, 8]}))[:, 0]
    assert scores == pytest.approx([235 / 248, 467 / 687])
    assert scores.round(2).tolist() == [0.95, 0.68]


@given(seeds, st.sampled_from([(nominal_table, 2), (numeric_table, 1)]), st.sampled_from([1, 3]))
def test_each_rule_is_the_leftmost_on_the_hulls_of_the_rows_left(seed, setting, min_coverage):
    # At optimism 1 only pairs that cannot extend a hull are skipped, so pairs are exhaustive.
    (X, y), max_length = setting[0](seed), setting[1]
    model = PRIE(optimism=1, max_length=max_length, min_coverage=min_coverage).fit(X, y).rules_
    left = np.ones(len(y), dtype=bool)

    def point(covered, label):
        is_class = (y == label).to_numpy() & left
        correct, rows = int((covered & is_class).sum()), int((covered & left).sum())
        if rows < min_coverage or correct * left.sum() <= rows * is_class.sum():
            return (0, 0)
        return Fraction(correct, rows), Fraction(correct, int(is_class.sum()))

    covers = [covered for _, covered in all_bodies(X, max_length)]
    for rule, covered in zip(model, model.covers(X).T, strict=True):
        assert point(covered, rule.label) == max(point(c, k) for c in covers for k in set(y))
        left &= ~covered
    assert all(point(c, k) == (0, 0) for c in covers for k in set(y))


def test_optimism_admits_pairs_that_independence_rules_out():
    # Alone, a and b say nothing, so as independent rules their conjunction could not either.
    X = pd.DataFrame(list(product("uv", "uv")) * 10, columns=["a", "b"])
    y = X["a"] == X["b"]
    assert len(PRIE(optimism=0).fit(X, y).rules_) == 0
    assert PRIE(optimism=0.5).fit(X, y).score(X, y) == 1


def test_longer_rules_grow_from_the_hull():
    X = pd.DataFrame(list(product("uv", repeat=4)) * 8, columns=list("abcd"))
    model = PRIE(min_coverage=16).fit(X, (X[["a", "b", "c"]] == "u").all(axis=1)).rules_
    assert str(model[0]) == "if a = u and b = u and c = u then True"


def test_every_cut_point_and_set_member_is_a_condition():
    X = pd.DataFrame({"n": np.arange(1000) / 8, "words": [["buy", "now"], ["now"]] * 500})
    y = (X["n"] < 613 / 8) & (X.index % 2 == 0)
    assert PRIE(max_rules=1).fit(X, y).rules_[0].conditions == (
        Condition("n", "<", 613 / 8),
        Condition("words", "contains", "buy"),
    )


def test_local_scores_add_two_rows_of_the_prior():
    X = pd.DataFrame({"a": ["u"] * 6 + ["v"] * 4})
    model = PRIE().fit(X, ["x"] * 7 + ["y"] * 3)
    assert model.predict_proba(X)[[0, -1], 0] == pytest.approx([7.4 / 8, 2.4 / 6])


def test_a_sampled_search_still_scores_on_all_rows():
    X, y = rulelab.load_dataset("chess")
    model = PRIE(search_rows=600).fit(X, y)
    assert min(sum(rule.taken) for rule in model.rules_) >= 57
    assert sum(sum(rule.taken) for rule in model.rules_) == model.rules_.covers(X).any(axis=1).sum()
    assert model.score(X, y) > 0.95


def test_without_buying_car_gives_the_first_four_rules_of_figure_2():
    X, y = rulelab.load_dataset("car-binary")
    shown = (X["persons"] != "2") & (X["safety"] != "low")
    model = PRIE(positive="acc").fit(X[shown].drop(columns="buying"), y[shown])
    bodies = [set(map(str, rule.conditions)) for rule in model.rules_]
    for tied, printed in [
        (bodies[:2], ["maint = med and lug_boot = big", "maint = low and lug_boot = big"]),
        (
            bodies[2:4],
            [f"maint = {m} and lug_boot = med and safety = high" for m in ("low", "med")],
        ),
    ]:
        assert sorted(map(sorted, tied)) == sorted(sorted(body.split(" and ")) for body in printed)


def test_position_scores_give_a_point_of_the_curve_for_each_prefix_of_the_list():
    X, y = rulelab.load_dataset("bupa")
    model = PRIE(min_coverage=1, rule_score="position").fit(X, y)
    rules = model.rules_
    place = np.column_stack([rules.covers(X), np.ones(len(X))]).argmax(axis=1)
    heads = np.append(rules.heads, np.argmax(rules.default))[place]
    # Rules for the class come first, earliest on top; those against it last, earliest at the foot.
    rank = np.where(heads == 1, 1, -1) * (len(rules) + 1 - place)
    scores = model.predict_proba(X)[:, 1]
    assert len(set(heads)) == 2
    assert list(pd.Series(scores).rank()) == list(pd.Series(rank).rank())
    assert list(model.predict(X)) == list(model.classes_[heads])


@pytest.mark.parametrize("seed", range(10))
def test_a_hull_that_grows_point_by_point_is_the_convex_hull(seed):
    random = np.random.default_rng(seed)
    rules, hull = np.zeros(60, VERTEX), np.zeros(64, VERTEX)
    rules["negatives"], rules["positives"] = random.integers(0, 20, (2, 60)) // [[1], [2]]
    rules["positives"] += rules["negatives"] // 2
    hull[1] = 20, 20, -1, -1
    points = np.array([(0, 0), (20, 0), (20, 20), *rules[["negatives", "positives"]].tolist()])
    corners = {*map(tuple, points[ConvexHull(points).vertices].tolist())} - {(20, 0)}
    found = hull[: trace(rules, hull)][["negatives", "positives"]].tolist()
    assert found == sorted(dict(sorted(corners)).items())


@pytest.mark.parametrize(("cache_bytes", "least_searched"), [(0, 0.8), (20_000, 0), (10**6, 1)])
def test_the_bitsets_that_are_kept_do_not_change_the_rules(
    monkeypatch, cache_bytes, least_searched
):
    X, y = mixed_table(900, classes=("a", "b", "c"))
    learner = PRIE(min_coverage=20, search_rows=600)
    expected = list(learner.fit(X, y).rules_)
    monkeypatch.setattr(bitsets, "_CACHE_BYTES", cache_bytes)
    monkeypatch.setattr(bitsets, "_LEAST_SEARCHED", least_searched)
    assert len(expected) > 10
    assert list(learner.fit(X, y).rules_) == expected
