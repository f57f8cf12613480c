from fractions import Fraction
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score

from rulelab import ROCCER, RulelabWarning, load_dataset
from rulelab.data.task import Task
from rulelab.learners.common.association import items_of
from rulelab.learners.roccer.convex_list import ConvexList
from tests.learners.planted import planted_table
from tests.tables import nominal_table, recount, seeds

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.RulelabWarning")


@given(seeds, st.sampled_from([None, 2, 5]))
def test_each_list_is_convex_and_scores_the_rows_it_takes(seed, max_rules):
    X, y = nominal_table(seed)
    model = ROCCER(max_rules=max_rules).fit(X, y).rules_
    assert len(model) <= (max_rules or np.inf)
    for index, label in enumerate(model.classes):
        scores = np.full(len(y), -1.0)
        said = [rule.probabilities[index] for rule in model if rule.label == label]
        for rule in (rule for rule in model if rule.label == label):
            assert rule.correct >= Fraction(min((y == label).sum(), (y != label).sum()), 3)
            assert 2 * rule.correct >= rule.rows
            taken = recount(rule.conditions, X) & (scores < 0)
            assert taken.any()
            scores[taken] = rule.probabilities[index]
        precision = (y == label).groupby(scores).mean()
        assert all(earlier >= later for earlier, later in pairwise(said))
        assert list(precision.index[1:]) == pytest.approx(list(precision.iloc[1:]))
        assert precision.index[0] == -1
        assert all(precision.iloc[0] < score for score in said)


def list_after(*offered):
    """Rows 0 to 9 are positive, 10 to 19 negative; each rule is the set of rows it covers."""
    X = pd.DataFrame({"r": [{n for n, rows in enumerate(offered) if r in rows} for r in range(20)]})
    convex = ConvexList(items_of(Task.of(X, np.arange(20) >= 10), "kononenko"), 0)
    convex.offer(np.arange(len(offered), dtype=np.int32)[:, None])
    return [[rule for (rule,) in entry] for entry in convex.entries], convex.curve.segments.tolist()


def test_a_steeper_rule_goes_first_and_a_poor_one_nowhere():
    wide, pure, poor = {*range(8), 10, 11}, {0, 1, 2}, {8, 12, 13, 14, 15, 16}
    assert list_after(wide, pure, poor) == ([[1], [0]], [[3, 0], [5, 2], [2, 8]])


def test_a_concavity_before_the_new_rule_becomes_a_disjunction():
    # The second rule is poor alone, but pure once the first has taken its negatives.
    first, second = {*range(6), 10, 11}, {6, 7, 10, 11}
    assert list_after(first, second) == ([[0, 1]], [[8, 2], [2, 8]])


def test_a_later_rule_that_is_left_with_too_little_is_deleted():
    old, better = {*range(6), 10, 11, 12, 13, 14}, {*range(5), 7}
    assert list_after(old, better) == ([[1]], [[6, 0], [4, 10]])


def test_only_the_candidates_nearest_the_ideal_point_are_offered():
    X = pd.DataFrame({"a": list("uuuuuuvvwwwwwwww")})
    y = ["yes"] * 8 + ["no"] * 8
    assert len(ROCCER(min_support=0.1).fit(X, y).rules_) == 3
    with pytest.warns(RulelabWarning, match="1 of the 2 rules for the class yes"):
        model = ROCCER(min_support=0.1, max_candidates=1).fit(X, y)
    assert [rule.body for rule in model.rules_] == ["a = w", "a = u"]


def test_recovers_a_planted_concept():
    X, y = planted_table(noise=0)
    model = ROCCER().fit(X, y)
    assert [rule.body for rule in model.rules_ if rule.label == "yes"] == [
        "a = u and n > 5.5",
        "b = v and c = w",
    ]
    assert model.score(X, y) == 1


def test_a_class_too_small_for_any_mdl_cut_is_still_ranked():
    X, y = load_dataset("glass-binary")
    X["empty"] = np.nan
    assert cross_val_score(ROCCER(), X, y, cv=10, scoring="roc_auc").mean() > 0.6
    assert not ROCCER(fallback_cuts=None).fit(X, y).rules_


def test_cuts_stand_in_only_beside_a_small_class_where_mdl_makes_none():
    X, y = load_dataset("hepatitis")  # 32 rows in a class, and MDL cuts some columns
    assert ROCCER().fit(X, y).rules_ == ROCCER(fallback_cuts=None).fit(X, y).rules_
    noise, rows = np.random.default_rng(0).random((1000, 20)), np.arange(1000)
    assert 0 < len(ROCCER(fallback_cuts=3).fit(noise, rows < 40).rules_.columns) <= 3
    assert not ROCCER().fit(noise, rows < 500).rules_
