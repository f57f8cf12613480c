"""Export a card, edit it, and refit it."""

import json
import pickle
import re
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.base import clone
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score

import rulelab
from rulelab import Scorecard
from rulelab.errors import InputError, RulelabWarning
from tests.export.models import edited_card, predicted
from tests.rules.by_hand import by_hand
from tests.shell import run


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(0)
    X = pd.DataFrame({"debt": random.integers(100, size=400), "job": ["clerk", "cook"] * 200})
    X.loc[0, "job"] = "judge"
    return X, pd.Series(np.where(random.random(400) < (X.debt > 60) * 0.6 + 0.1, "bad", "good"))


@pytest.fixture(autouse=True)
def folder(tmp_path, loans):
    X, y = loans
    more = {"ref": [f"L{n}" for n in range(400)], "status": y.str.upper(), "outcome": y}
    with chdir(tmp_path):
        X.assign(**more).to_csv("loans.csv", index=False)
        yield


def fit(text, *flags, code=0):
    Path("card.yaml").write_text(text, encoding="utf-8")
    return run("fit", "loans.csv", "--rules", "card.yaml", *flags, code=code)


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ("rules:\n- debt > 60\n\n- job = cok", [], "card.yaml: line 4: unknown job label 'cok'"),
        ("- debt > 60\n- {if: job in clerk, cook, points: 1}", [], "line 2: between braces"),
        ("- debt > 60\n- DEBT>60", [], "line 2: debt > 60 is at line 1 already"),
        (
            "- job = cook",
            ["--drop", "job"],
            "line 1: no rule can test 'job', which is under --drop",
        ),
        ("- debt > 60", ["--weight", "debt"], "which is the weight column"),
        ("- outcome = bad", [], "which is the target"),
        ("- status = BAD", [], "'status' gives the outcome away"),
        ("- debt > 60", ["--grow"], "'status' gives the outcome away"),
        ("- debt > 60", ["-a", "ripper"], "Leave out -a"),
        ("- debt > 60", ["-o", "card.yaml"], "would be overwritten"),
        ("positive: bad\nrules: [debt > 60]", ["--positive", "good"], "card for the class bad"),
    ],
)
def test_a_mistake_stops_it(text, flags, message):
    assert message in fit(text, *flags, code=2).stderr


def test_a_direction_against_the_rows_binds_given_rules_and_is_named_once():
    said = fit("- debt > 60\n- job = cook", "--decreasing", "debt", "--no-validate", "-o", "m.json")
    assert rulelab.load("m.json").rules_[0].weight <= 0
    assert said.stderr.count("goes against the direction") == 1


def test_grow_says_when_the_card_is_full():
    flags = ["--grow", "--drop", "status", "--no-validate", "--set"]
    assert "added nothing" in fit("- job = cook", *flags, "max_lines=1").stderr
    said = fit("- job = cook", *flags, "max_lines=2")
    assert "debt >" in said.stdout
    assert "added nothing" not in said.stderr


def test_grow_needs_rules():
    assert "--rules" in run("fit", "loans.csv", "--grow", code=2).stderr


def test_written_rules_are_scored_but_not_as_on_unseen_rows():
    said = fit("- debt > 50\n- job = judge\n- {if: ref = L7, predict: bad}", "--report", "r.html")
    auc, boosting = map(float, re.findall(r"(?m)^(?:Scorecard|gradient \w+) +(.*?)%", said.stderr))
    assert 70 < auc < 90
    assert boosting < 90  # it has not seen `status`
    assert "Cross-validated, for the given rules" in said.stderr
    assert "unseen rows" not in said.stderr + Path("r.html").read_text("utf-8")
    assert "left out as an identifier" not in said.stderr


def test_two_rounds_of_editing_keep_the_class_the_points_and_the_policies():
    flags = ["--drop", "status", "--no-validate", "-o", "m.json"]
    run("fit", "loans.csv", "--positive", "good", "--cost-fp", 3, "--scale", "600:50:20", *flags)
    card = yaml.safe_load(run("export", "m.json", "--to", "yaml").stdout)
    card["rules"] += [{"if": "job = cook", "points": 2}, {"if": "debt > 98", "predict": "bad"}]
    assert "had a cut-off" in fit(yaml.safe_dump(card), *flags).stderr
    first, text = rulelab.load("m.json").rules_, run("export", "m.json", "--to", "yaml").stdout
    assert yaml.safe_load(text)["learned"]["among"] == card["learned"]["among"]
    fit(text, *flags)
    assert rulelab.load("m.json").rules_ == first
    assert ("job = cook", "good", 2) in [(rule.body, rule.label, rule.weight) for rule in first]
    assert (first.scale.score, first.policies[0].body) == (600, "debt > 98")


def test_predict_follows_the_fixed_points_the_policy_the_share_and_the_scale():
    saved, X = edited_card()
    labels, chances, _, scores = map(np.array, zip(*predicted(saved, X), strict=True))
    assert {rule.body: rule.weight for rule in saved.model}["job = cook"] == -3
    assert {c.column for rule in saved.model for c in rule.conditions} >= {"debt", "job", "age"}
    assert chances.tolist() == by_hand(str(saved.model), X)["bad"]
    assert scores == pytest.approx(600 + 20 * np.log2((1 - chances) / chances / 50), abs=0.5)
    flags = ((chances >= cutoff) | (X["late"] > 8) for cutoff in np.unique(chances))
    most = next(flagged for flagged in flags if flagged.mean() <= 0.3)
    assert (labels == "bad").tolist() == most.tolist()
    assert chances[most].min() < chances[~most].max()  # by the policy alone


def test_a_label_that_was_exported_may_be_absent_from_later_rows():
    record = "learned: {by: ripper, chose: [job], among: [job], labels: {job: [pilot]}}\nrules:"
    said = fit(f"{record}\n- debt > 60\n- job is one of cook, pilot", "-o", "m.json")
    assert "cook, pilot" in run("export", "m.json", "--to", "yaml").stdout
    assert "no figures for unseen rows: these rules were learned" in said.stderr
    assert "'pilto'" in fit(f"{record}\n- job = pilto", code=2).stderr


def test_a_typo_is_refused_in_python_but_a_fold_may_lack_a_label(loans):
    with pytest.raises(InputError, match="Did you mean 'judge'"):
        Scorecard(rules=["job = jugde"]).fit(*loans)
    with pytest.raises(InputError, match="Did you mean 'judge'"):
        rulelab.validate(Scorecard(rules=["job = jugde"]), *loans)
    card, halves = Scorecard(rules=["debt > 60", "job = judge"]), np.arange(400) // 200
    with pytest.warns(RulelabWarning, match="judge"):
        scores = cross_val_score(card, *loans, groups=halves, cv=LeaveOneGroupOut())
    assert scores.min() > 0.7


def test_a_model_in_place_of_a_list_of_rules_gets_a_short_message(loans):
    with pytest.raises(InputError, match=r"^rules must be a list of rules.{,130}$"):
        Scorecard(rules=Scorecard().fit(*loans).rules_).fit(*loans)


def test_rules_survive_copies_and_a_run(loans):
    rules = ["debt > 60", {"if": "job = judge", "points": 1}]
    card = Scorecard(rules=rules).fit(*loans)
    rulelab.save(card, "m.json")
    for copy in (clone(card), pickle.loads(pickle.dumps(card)), rulelab.load("m.json")):
        assert copy.fit(*loans).rules_ == card.rules_
    config = {"datasets": [{"path": "loans.csv", "drop": ["status"]}], "validation": {"folds": 2}}
    for name, entries, code in [("right", rules, 0), ("wrong", ["job = jugde"], 2)]:
        config["algorithms"] = [{"name": "scorecard", "rules": entries}]
        Path(f"{name}.yaml").write_text(json.dumps(config))
        said = run("run", f"{name}.yaml", "-j", 1, code=code)
    assert "Did you mean 'judge'" in said.stderr
