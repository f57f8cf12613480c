"""What users stored with release 17a431b opens whole. Never regenerate these fixtures."""

import io
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import rulelab
from tests.shell import run

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.errors.RulelabWarning")

STORED = Path(__file__).parents[1] / "fixtures" / "17a431b"
ANSWERS = json.loads((STORED / "python" / "scores.json").read_text())
FITTED = sorted(path.stem for path in (STORED / "fit").glob("*.json"))


def as_written():
    return pd.read_csv(STORED / "loans.csv").fillna({"note": ""})


def typed():
    loans = as_written()
    return loans.drop(columns=["branch", "w", "outcome"]).assign(
        rate=loans["rate"].str.rstrip("%").astype(int),
        opened=pd.to_datetime(loans["opened"], format="%d/%m/%y"),
        note=[set(text.split()) for text in loans["note"]],
    )


def unpickled(name):
    return pickle.loads((STORED / "python" / f"{name}.pickle").read_bytes())


def assert_answers(learner, name):
    X = (as_written() if name == "loaded" else typed())[:20]
    scores = (getattr(learner, "predict_proba", None) or learner.decision_function)(X)
    np.testing.assert_allclose(scores, ANSWERS[name]["scores"], atol=1e-12)
    assert learner.predict(X).tolist() == ANSWERS[name]["predictions"]


@pytest.mark.parametrize("name", ANSWERS)
def test_a_pickled_learner_answers_as_it_did(name, tmp_path):
    assert_answers(learner := unpickled(name), name)
    assert clone(learner).get_params().keys() == learner.get_params().keys()
    if name != "svm":
        rulelab.save(learner, tmp_path / "m.json")
        assert_answers(rulelab.load(tmp_path / "m.json"), name)


@pytest.mark.parametrize("name", sorted(ANSWERS.keys() - {"svm", "loaded"}))
def test_a_saved_model_answers_as_it_did_and_keeps_its_profile(name, tmp_path):
    loaded, pickled = rulelab.load(STORED / "python" / f"{name}.json"), unpickled(name)
    rulelab.save(loaded, tmp_path / "m.json")
    for learner in (loaded, rulelab.load(tmp_path / "m.json")):
        assert_answers(learner, name)
        assert learner.rules_ == pickled.rules_
        assert learner.rules_.profile == pickled.rules_.profile is not None
        assert learner.get_params() == pickled.get_params()


@pytest.mark.parametrize("name", FITTED)
def test_predict_writes_what_it_did(name, tmp_path):
    rulelab.save(rulelab.load(path := STORED / "fit" / f"{name}.json"), tmp_path / "m.json")
    for model in (path, tmp_path / "m.json"):
        found = run("predict", model, STORED / "new.csv").stdout
        assert found == path.with_suffix(".csv").read_text()


@pytest.mark.parametrize("name", ["class", "number"])
def test_a_pickled_discovery_has_its_figures(name):
    then = pd.read_csv(STORED / "python" / f"discovery-{name}.csv")
    found = unpickled(f"discovery-{name}")
    pd.testing.assert_frame_equal(found.to_frame()[list(then)], then)
    assert found.summary in repr(found)


@pytest.mark.parametrize(("name", "rows"), [("plain", 150), ("roles", 400)])
def test_a_result_folder_has_its_tables_predictions_and_rules(name, rows):
    found = pd.read_csv(io.StringIO(run("compare", STORED / name, "--format", "csv").stdout))
    pd.testing.assert_frame_equal(found, pd.read_csv(STORED / f"{name}-compare.csv"))
    folder = rulelab.ResultFolder(STORED / name)
    cell = next(iter(folder.manifest.datasets)), next(iter(folder.manifest.algorithms))
    assert sorted(folder.predictions(*cell)["row"]) == list(range(rows))
    assert set(folder.rules(*cell)["fold"]) == {0, 1, 2}


@pytest.mark.parametrize("name", ["scorecard", "weighted-card", "three-cards"])
def test_a_stored_card_is_refitted_within_the_budget_that_it_had(name):
    for stored in (unpickled(name), rulelab.load(STORED / "python" / f"{name}.json")):
        assert (stored.max_lines, stored.rules, stored.grow) == (None, None, False)
        model = clone(stored).fit(typed(), as_written()["outcome"]).rules_
        assert 0 < len(model) <= stored.max_rules
        assert sum(len(c.parts) for rule in model for c in rule.conditions) <= stored.max_conditions
