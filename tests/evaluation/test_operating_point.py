from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rulelab import Condition, InputError, Rule, RuleModel
from rulelab.evaluation.operating_point import Costs, best_operating_point
from rulelab.evaluation.roc import roc_curve, upper_hull


def rule_list(*segments):
    """A rule for each (negatives, positives) but the last, which is left to the default."""
    x = np.repeat(np.arange(len(segments)), [sum(segment) for segment in segments])
    y = np.concatenate([np.repeat(["n", "p"], segment) for segment in segments])
    X = pd.DataFrame({"x": x})
    rules = [Rule([Condition("x", "<=", at)], "p") for at in range(len(segments) - 1)]
    return RuleModel.from_rules(rules, X, y), X, y


@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=6).filter(
        lambda segments: np.sum(segments, axis=0).all()
    ),
    st.sampled_from(["n", "p"]),
    st.sampled_from([0.1, 1, 3]),
    st.sampled_from([None, 0.02, 0.5, 0.9]),
)
def test_no_labelling_of_the_rules_costs_less(segments, positive, cost_fn, prior):
    model, X, y = rule_list(*segments)
    point = best_operating_point(model, positive, Costs(1, cost_fn, prior))
    actual = y == positive
    share = prior or actual.mean()

    def cost(called):
        return cost_fn * share * (1 - called[actual].mean()) + (1 - share) * called[~actual].mean()

    least = min(cost(np.array(calls)[X["x"]]) for calls in product([0, 1], repeat=len(segments)))
    called = np.array(model.classes)[point.rules.probabilities(X).argmax(axis=1)] == positive
    assert cost(called) == pytest.approx(least) == point.expected_cost
    assert (point.fp_rate, point.tp_rate) == (called[~actual].mean(), called[actual].mean())
    scores = model.probabilities(X)[:, model.classes.index(positive)]
    fp, tp = upper_hull(roc_curve(actual, scores)).T
    assert min(cost_fn * share * (1 - tp) + (1 - share) * fp) == pytest.approx(least)
    for rule in point.rules:
        assert rule.correct == (y[X["x"] <= rule.conditions[0].value] == rule.label).sum()
    if len(point.rules):
        assert point.rules.heads[-1] != np.argmax(point.rules.default)


@pytest.mark.parametrize(("cost_fn", "kept"), [(0.01, 0), (0.5, 1), (2, 2), (5, 3), (100, 0)])
def test_the_list_is_cut_where_rules_stop_mattering(cost_fn, kept):
    model, _, _ = rule_list((1, 9), (5, 5), (8, 2), (19, 1))
    point = best_operating_point(model, "p", Costs(cost_fn=cost_fn))
    assert len(point.rules) == kept
    assert f"{kept} of 3 rules" in str(point)


def test_refusals():
    model, _, _ = rule_list((1, 9), (5, 5))
    with pytest.raises(InputError, match="need a rule list"):
        best_operating_point(replace(model, combiner="summed-counts"), "p", Costs())
    with pytest.raises(InputError, match="Did you mean 'p'"):
        best_operating_point(model, "P", Costs())
    for bad in [{"cost_fp": 0}, {"cost_fn": float("nan")}, {"prior": 1}]:
        with pytest.raises(InputError, match="must be"):
            Costs(**bad)
