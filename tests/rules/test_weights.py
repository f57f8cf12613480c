import numpy as np
import pandas as pd
import pytest

import rulelab
from rulelab import Condition, InputError, Rule, RuleModel
from rulelab.rules.combiners import COMBINERS

RANDOM = np.random.default_rng(0)
X = pd.DataFrame({"n": RANDOM.integers(0, 10, 90), "a": RANDOM.choice(list("uvw"), 90)})
# The rows of the last rule weigh nothing.
WEIGHTS = RANDOM.integers(0, 5, 90) * (X["n"] != 9).to_numpy()
RULES = [
    Rule([Condition("n", "<", 3)], 0, weight=2),
    Rule([Condition("a", "=", "u")], 1, weight=3),
    Rule([Condition("n", "in", (1, 5))], 1, weight=1),
    Rule([Condition("n", "=", 9)], 1, weight=1),
]


def classes(count):
    return np.random.default_rng(count).integers(0, count, 90)


@pytest.mark.parametrize("y", [classes(2), classes(3)], ids=["two", "three"])
@pytest.mark.parametrize("combiner", [name for name in COMBINERS if name != "total"])
def test_a_weight_is_so_many_copies_of_a_row_but_counts_are_of_rows(combiner, y, tmp_path):
    weighted = RuleModel.from_rules(RULES, X, y, combiner, sample_weight=WEIGHTS)
    copies = np.repeat(np.arange(90), WEIGHTS)
    repeated = RuleModel.from_rules(RULES, X.iloc[copies], y[copies], combiner)
    plain = RuleModel.from_rules(RULES, X[WEIGHTS > 0], y[WEIGHTS > 0], combiner)
    np.testing.assert_allclose(weighted.probabilities(X), repeated.probabilities(X))
    unweighted = RuleModel.from_rules(RULES, X, y, combiner)
    assert not np.allclose(weighted.probabilities(X), unweighted.probabilities(X))
    assert weighted.class_counts == plain.class_counts
    assert [(r.counts, r.correct, r.taken) for r in weighted] == [
        (r.counts, r.correct, r.taken) for r in plain
    ]

    learner = rulelab.RuleLearner()
    learner.rules_ = weighted
    rulelab.save(learner, tmp_path / "m.json")
    assert rulelab.load(tmp_path / "m.json").rules_ == weighted


def test_weights_stay_with_their_rows_when_some_have_no_class():
    with pytest.warns(rulelab.RulelabWarning, match="no class"):
        model = RuleModel.from_rules([], X[:3], [None, "x", "y"], sample_weight=[9, 1, 3])
    assert model.default == (0.25, 0.75)


def test_weighted_counts_are_printed_so_that_they_can_be_added_by_hand():
    rule = Rule([], "x")
    model = RuleModel.from_rules([rule], X[:2], ["x", "y"], "summed-counts", sample_weight=[1.5, 6])
    assert str(model).splitlines()[-1].split() == ["1", "1.5", "6"]
    assert (
        RuleModel.from_rules(model, X[:2], ["x", "y"], "summed-counts")[0].weighted_counts is None
    )


@pytest.mark.parametrize("weights", [[1], [1, -1], [1, np.nan], [0, 0], ["a", "b"]], ids=str)
def test_bad_weights_are_refused(weights):
    with pytest.raises(InputError, match="weight"):
        RuleModel.from_rules([], X[:2], ["x", "y"], sample_weight=weights)
