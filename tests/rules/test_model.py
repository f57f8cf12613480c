from dataclasses import replace

import pandas as pd
import pytest

import rulelab
from rulelab import Condition, Rule, RuleModel
from rulelab.rules.frames import wracc

ANIMAL = pd.DataFrame(
    [{"legs": 2, "feathers": "yes", "beak": "yes", "size": "large", "flies": "no"}]
)


def animals(combiner):
    """The example of Kavšek and Lavrač's "Probabilistic Classification Scheme"."""
    rules = (
        Rule([Condition("legs", "=", 2), Condition("feathers", "=", "yes")], "bird", (13, 0)),
        Rule([Condition("beak", "=", "yes")], "bird", (20, 0)),
        Rule([Condition("size", "=", "large"), Condition("flies", "=", "no")], "elephant", (2, 10)),
    )
    schema = dict.fromkeys(ANIMAL, "nominal") | {"legs": "numeric"}
    return RuleModel(rules, combiner, ("bird", "elephant"), (30, 10), (0.4, 0.6), schema)


@pytest.mark.parametrize(
    ("combiner", "bird"),
    [
        ("averaged-probabilities", 0.72),
        ("summed-counts", 35 / 45),
        ("first-match", 1),
        ("weighted-vote", 2 / 3),
        ("first-match-per-class", 1 / (1 + 10 / 12)),
    ],
)
def test_the_papers_bird(combiner, bird):
    model = animals(combiner)
    assert model.probabilities(ANIMAL)[0] == pytest.approx([bird, 1 - bird], abs=0.005)
    assert model.probabilities(ANIMAL.assign(legs=4, beak=None, size="tiny")).tolist() == [
        [0.4, 0.6]
    ]


def test_only_the_first_rule_of_a_list_decides():
    assert animals("first-match").deciders(ANIMAL).tolist() == [[True, False, False]]
    assert animals("summed-counts").deciders(ANIMAL).all()


def test_a_new_value_satisfies_only_not_equal_and_a_missing_one_nothing():
    X = pd.DataFrame({"a": ["u", "v"], "n": [1, 2]})
    tests = [("a", "=", "u"), ("a", "!=", "u"), ("n", "!=", 1), ("n", "in", (0, 1))]
    model = RuleModel.from_rules([Rule([Condition(*test)], 0) for test in tests], X, [0, 1])
    new = pd.DataFrame({"a": ["new", None], "n": [1, None]})
    assert model.covers(new).tolist() == [[False, True, False, True], [False] * 4]


def test_a_list_counts_bodies_alone_and_scores_by_the_rows_taken():
    X = pd.DataFrame({"n": range(6)})
    rules = [Rule([Condition("n", "<", 2)], "x"), Rule([Condition("n", "<", 4)], "y")]
    model = RuleModel.from_rules(rules, X, list("xxyyxy"))
    assert (model[1].counts, model[1].correct, model[1].taken) == ((2, 2), 2, (0, 2))
    assert (model[1].probabilities, model.default) == ((0, 1), (0.5, 0.5))


def test_printing_shows_every_digit_of_a_threshold_and_marks_unproven_rules():
    model = animals("first-match")
    rule = replace(model[0], conditions=[Condition("legs", "in", (2.000001, 3))], proven=False)
    text = str(replace(model, rules=(rule,)))
    assert "2.000001 < legs <= 3" in text
    assert "1*" in text
    assert "max_nodes" in text


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (lambda: Rule([Condition("b", "=", "u")], "x"), "unknown column 'b'"),
        (lambda: Rule([Condition("a", "=", "u")], "z"), "unknown class 'z'"),
        (lambda: Rule([Condition("a", "<", 1)], "x"), "cannot apply to a nominal"),
        (lambda: Rule([Condition("a", "==", "u")], "x"), "unknown operator"),
    ],
)
def test_a_rule_that_does_not_fit_the_data_is_refused(rule, message):
    with pytest.raises(rulelab.InputError, match=message):
        RuleModel.from_rules([rule()], pd.DataFrame({"a": ["u", "v"]}), ["x", "y"])


def test_wracc_by_hand():
    assert wracc(30, 40, 50, 100) == pytest.approx(0.4 * (0.75 - 0.5))


def test_a_listed_rule_says_when_it_predicts_another_class():
    rules = [Rule([Condition("n", "<", 3)], "x")]
    model = RuleModel.from_rules(rules, pd.DataFrame({"n": range(6)}), list("xyyyyy"))
    assert "(predicts y)" in str(model)


def test_a_card_without_a_table_gets_the_share_at_each_total():
    X, y = pd.DataFrame({"n": range(8)}), [0, 0, 0, 1, 0, 1, 1, 1]
    rule = Rule([Condition("n", ">", 3)], 1, weight=2)
    (table,) = RuleModel.from_rules([rule], X, y, "points").tables
    assert (table.label, table.lowest, table.probabilities) == (1, 0, (0.25, 0.5, 0.75))
    for weight in (None, 0.5):
        with pytest.raises(rulelab.InputError, match="whole number"):
            RuleModel.from_rules([replace(rule, weight=weight)], X, y, "points")


def test_a_vote_of_nothing_is_printed_as_nothing():
    model = animals("weighted-vote")
    assert "0.000" in str(replace(model, rules=(replace(model[0], weight=0.0),)))
