"""What users stored with release 42466d0 opens whole. Never regenerate these fixtures."""

import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import rulelab

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.errors.RulelabWarning")

STORED = Path(__file__).parents[1] / "fixtures" / "42466d0"
SCORES = json.loads((STORED / "scores.json").read_text())


def rows():
    X = pd.read_csv(STORED / "rows.csv", parse_dates=["day"])
    return X.assign(tags=X["tags"].map(set)).drop(columns="level"), X["level"]


def unpickled(name):
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


def scores(learner):
    return (getattr(learner, "predict_proba", None) or learner.decision_function)(rows()[0][:25])


@pytest.mark.parametrize("name", SCORES)
def test_a_pickled_learner_scores_as_it_did_and_can_be_fitted_again(name):
    learner = unpickled(name)
    np.testing.assert_allclose(scores(learner), SCORES[name], atol=1e-12)
    assert len(clone(learner).fit(*rows()).predict(rows()[0])) == 150


@pytest.mark.parametrize("name", sorted(SCORES.keys() - {"svm", "loaded", "own-discretizer"}))
def test_a_saved_model_scores_as_it_did_and_is_saved_again_whole(name, tmp_path):
    path = STORED / f"{name}.json"
    learner = rulelab.load(path)
    np.testing.assert_allclose(scores(learner), SCORES[name], atol=1e-12)
    assert learner.rules_ == unpickled(name).rules_
    rulelab.save(learner, tmp_path / "again.json")
    again, stored = (json.loads(each.read_bytes()) for each in (tmp_path / "again.json", path))
    assert again == stored | {"format_version": 3}


@pytest.mark.parametrize("name", sorted({*SCORES} - {"svm", "scorecard", "ripper", "svm-rules"}))
def test_the_learners_that_draw_no_rows_find_the_rules_that_they_did(name):
    now, then = clone(unpickled(name)).fit(*rows()).rules_, unpickled(name).rules_
    assert [{*rule.conditions} for rule in now] == [{*rule.conditions} for rule in then]
    assert np.array_equal(now.probabilities(rows()[0]), then.probabilities(rows()[0]))


@pytest.mark.parametrize(
    ("name", "had"),
    [
        ("apriori-c", {"selection": "best", "rule_score": "own"}),
        ("roccer", {"fallback_cuts": None}),
    ],
)
def test_a_parameter_that_did_not_exist_is_reported_as_it_was_in_effect(name, had):
    for learner in (unpickled(name), rulelab.load(STORED / f"{name}.json")):
        assert had.items() <= learner.get_params().items()


def test_a_pickled_discretizer_and_discovery_open():
    X, y = rows()
    expected = rulelab.Discretizer().fit(X, y).transform(X)
    pd.testing.assert_frame_equal(unpickled("discretizer").transform(X), expected)
    found = unpickled("discovery")
    assert list(found.to_frame()["rows"]) == list(found.rules.covers(X).sum(axis=0)) == [45, 19, 39]


def test_a_subclass_may_keep_the_released_name_of_its_argument():
    class Mine(rulelab.CN2):
        def learn(self, examples):
            rules = super().learn(examples)
            assert rulelab.Discretizer().find_cuts(examples).keys() == {"size", "day"}
            return rulelab.RuleModel.counted(rules, examples, "first-match")

    assert len(Mine().fit(*rows()).rules_) == len(unpickled("cn2").rules_)
