import json
import re
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import rulelab
from rulelab import Condition, InputError, Rule, RuleModel
from rulelab.cli import main
from rulelab.evaluation.operating_point import Costs, best_operating_point
from rulelab.statistics.roc import roc_curve, upper_hull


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
    called = np.array(model.classes)[point.rules.predicted(model.probabilities(X))] == positive
    assert np.array_equal(point.rules.probabilities(X), model.probabilities(X))
    assert cost(called) == pytest.approx(least) == point.expected_cost
    assert (point.fp_rate, point.tp_rate) == (called[~actual].mean(), called[actual].mean())
    scores = model.probabilities(X)[:, model.classes.index(positive)]
    fp, tp = upper_hull(roc_curve(actual, scores)).T
    assert min(cost_fn * share * (1 - tp) + (1 - share) * fp) == pytest.approx(least)
    for rule in point.rules:
        assert rule.correct == (y[X["x"] <= rule.conditions[0].value] == rule.label).sum()


@pytest.mark.parametrize(
    ("cost_fn", "said"), [(0.01, "nnnn"), (0.5, "pnnn"), (2, "ppnn"), (5, "pppn"), (100, "pppp")]
)
def test_each_line_of_a_list_names_the_class_that_it_predicts(cost_fn, said):
    model, _, _ = rule_list((1, 9), (5, 5), (8, 2), (19, 1))
    text = str(best_operating_point(model, "p", Costs(cost_fn=cost_fn)).rules)
    assert "".join(re.findall(r"(?:x <= \d|otherwise) +([np]) ", text)) == said
    assert "(predicts" not in text


def test_refusals():
    model, _, _ = rule_list((1, 9), (5, 5))
    with pytest.raises(InputError, match="need a rule list"):
        best_operating_point(replace(model, combiner="summed-counts"), "p", Costs())
    with pytest.raises(InputError, match="Did you mean 'p'"):
        best_operating_point(model, "pp", Costs())
    for bad in [{"cost_fp": 0}, {"cost_fn": float("nan")}, {"prior": 1}]:
        with pytest.raises(InputError, match="must be"):
            Costs(**bad)


def card(*segments, label="p"):
    """A total for each (negatives, positives), whose probability is its rows' own share."""
    _, X, y = rule_list(*segments)
    rules = [Rule([Condition("x", ">", at)], label, weight=1) for at in range(len(segments) - 1)]
    return RuleModel.from_rules(rules, X, y, "points"), X, y


@given(
    st.lists(st.sampled_from([(1, 9), (5, 5), (6, 2), (4, 1), (19, 1)]), min_size=2, max_size=5),
    st.sampled_from(["n", "p"]),
    st.sampled_from([0.1, 1, 3, 4]),
    st.sampled_from([None, 0.02, 0.5, 0.9]),
)
def test_no_labelling_of_a_cards_totals_costs_less(segments, positive, cost_fn, prior):
    model, X, y = card(*segments)
    point = best_operating_point(model, positive, Costs(1, cost_fn, prior), X, y)
    actual = y == positive
    share = prior or actual.mean()

    def cost(called):
        return cost_fn * share * (1 - called[actual].mean()) + (1 - share) * called[~actual].mean()

    least = min(cost(np.array(calls)[X["x"]]) for calls in product([0, 1], repeat=len(segments)))
    called = np.array(model.classes)[point.rules.predicted(model.probabilities(X))] == positive
    assert cost(called) == pytest.approx(least) == point.expected_cost
    assert replace(point.rules, cutoff=None) == model


@pytest.mark.parametrize(
    ("positive", "cost_fn", "line"),
    [
        ("p", 5, "Predict p at a total of 1 or more, and otherwise n."),
        ("p", 4, "Predict p at a total of 2 or more, and otherwise n."),  # a tie, to n
        ("n", 1, "Predict n at a total of 2 or less, and otherwise p."),  # likewise
        ("p", 100, "Predict p at every total."),
        ("p", 0.01, "Predict n at every total."),
    ],
)
def test_a_card_says_from_which_total_it_predicts(positive, cost_fn, line):
    model, _, _ = card((19, 1), (4, 1), (5, 5), (1, 9))
    point = best_operating_point(model, positive, Costs(cost_fn=cost_fn))
    assert str(point.rules).endswith(line)
    assert "nan" not in str(point)


@pytest.mark.parametrize("make", [rule_list, card])
@pytest.mark.parametrize("prior", [None, 0.3])
def test_a_row_of_weight_three_is_three_rows(make, prior):
    model, X, y = make((1, 9), (5, 5), (8, 2), (19, 1))
    weights = np.where(y == "p", 3, 1) + (X["x"] == 1).to_numpy()
    again = np.repeat(np.arange(len(y)), weights)
    bare = [replace(rule, probabilities=None) for rule in model]
    weighted = RuleModel.from_rules(bare, X, y, model.combiner, weights)
    repeated = RuleModel.from_rules(bare, X.iloc[again], y[again], model.combiner)
    costs = Costs(1, 2, prior)
    got = best_operating_point(weighted, "p", costs, X, y, weights / 7)
    wanted = best_operating_point(repeated, "p", costs, X.iloc[again], y[again])
    for name in ("prior", "tp_rate", "fp_rate"):
        assert getattr(got, name) == pytest.approx(getattr(wanted, name))
    said = [point.rules.predicted(point.rules.probabilities(X)) for point in (got, wanted)]
    np.testing.assert_array_equal(*said)


def test_a_cut_off_is_saved_and_obeyed_everywhere(tmp_path):
    model, X, _ = card((19, 1), (4, 1), (5, 5), (1, 9))
    learner = rulelab.RuleLearner()
    learner.rules_ = best_operating_point(model, "p", Costs(cost_fn=5)).rules
    wanted = np.where(X["x"] >= 1, "p", "n").tolist()
    rulelab.save(learner, path := tmp_path / "m.json")
    X.to_csv(tmp_path / "rows.csv", index=False)
    printed = CliRunner().invoke(main, ["predict", str(path), str(tmp_path / "rows.csv")]).stdout
    assert [line[0] for line in printed.splitlines()[1:]] == wanted
    assert learner.predict(X).tolist() == rulelab.load(path).predict(X).tolist() == wanted
    assert json.loads(path.read_text())["format_version"] == 3
