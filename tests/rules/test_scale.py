from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rulelab import Condition, InputError, Rule, RuleModel
from rulelab.rules.combiners import PointsTable
from rulelab.rules.cutoff import Cutoff
from rulelab.rules.scale import Scale


def test_scores_are_those_of_the_factor_and_offset():
    factor = 20 / np.log(2)
    offset, odds = 600 - factor * np.log(50), np.array([50, 100, 25, 1, 0.3, 777])
    found = Scale.parsed(" 600 : 50:20.0").of(1 / (1 + odds))
    assert found[:3].tolist() == [600, 620, 580]
    assert found.tolist() == np.round(offset + factor * np.log(odds)).tolist()


def test_a_certain_row_has_a_score_too():
    sure, likely, unlikely, never = Scale(600, 50, 20).of(np.array([1, 0.999, 0.001, 0]))
    assert -1000 < sure < likely < unlikely < never < 2000


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((text, "SCORE:ODDS:DOUBLING") for text in ["", "600", "600,50,20", "600:50:1:20"]),
        *((text, "score must") for text in ["nan:50:20", "1e30:50:20"]),
        *((text, "odds must") for text in ["600:0:20", "600:inf:20", "600:-1:20"]),
        *((text, "doubling must") for text in ["600:50:0", "600:50:-20", "600:50:nan"]),
    ],
)
def test_a_bad_scale_is_refused_with_an_example(text, message):
    with pytest.raises(InputError, match=f"{message}.*600:50:20 gives"):
        Scale.parsed(text)


def card(*chances, **fields):
    rules = [Rule([Condition("x", ">", bound)], "bad", weight=1) for bound in (0, 1)]
    model = RuleModel.from_rules(rules, pd.DataFrame({"x": [0, 2]}), ["good", "bad"], "points")
    return replace(
        model, tables=(PointsTable("bad", 0, chances),), scale=Scale(600, 1, 20), **fields
    )


@pytest.mark.parametrize(
    ("chances", "cutoff", "when"),
    [
        ((0.2, 0.5, 0.8), ("bad", 0.4), "bad at a total of 1 or more (a score of 600 or less)"),
        ((0.2, 0.5, 0.8), ("good", 0.6), "good at a total of 0 or less (a score of 640 or more)"),
        ((0.5, 0.2, 0.8), ("bad", 0.4), "is 0.4 or more (a score of 600 or less)"),
        ((0.499, 0.5, 0.8), ("bad", 0.5), "1 or more (a score of about 600 or less)"),
    ],
)
def test_the_decision_gives_the_cutoff_as_a_score(chances, cutoff, when):
    assert when in card(*chances, cutoff=Cutoff(*cutoff)).decision
