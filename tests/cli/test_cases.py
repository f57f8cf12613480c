"""Rows that are one case, or many: identifiers that repeat, copies, counts and weights."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rulelab
from rulelab.data.cases import by_likeness, repeating_identifiers
from rulelab.data.table import Table
from rulelab.data.target import Classes
from tests.shell import run, table

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.errors.RulelabWarning")
WHO = np.repeat(np.arange(200), 6)
ADDRESSES = [f"p{number}@example.org" for number in WHO]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def visits(**more):
    """Each patient has a class at random, and columns that tell little but who it is."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(200, 4))[WHO] + random.normal(0, 0.02, (1200, 4)))
    return frame.add_prefix("x").assign(**more, y=random.choice(["ill", "well"], 200)[WHO])


def loans(rows=600, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"debt": random.normal(size=rows), "age": random.integers(20, 70, rows)})
    X["kind"] = random.choice(["car", "boat", "home"], rows)
    risk = 1.5 * X["debt"] + (X["kind"] == "boat") + random.logistic(size=rows)
    return X.round(6).assign(y=np.where(risk > 1.5, "bad", "good"))


def written(frame, name="a.csv"):
    frame.to_csv(name, index=False)
    return name


def aucs(result):
    """The method's, and gradient boosting's."""
    return [float(auc) for auc in re.findall(r"(?m)^\D+ +([\d.]+)%", result.stderr)[:2]]


@pytest.mark.parametrize("flags", [[], ["--drop", "patient_id"]])
def test_an_identifier_that_repeats_is_the_group_and_in_no_rule(flags):
    name = written(visits(patient_id=ADDRESSES))
    result = run("fit", name, *flags, "-o", "m.json", "--report", "r.html")
    assert "by patient_id (200 groups)" in result.stderr
    assert max(aucs(result)) < 60
    assert not any("example.org" in Path(each).read_text() for each in ("m.json", "r.html"))
    assert table("discover", name, *flags, "--format", "csv").empty


def test_the_user_can_say_otherwise():
    name = written(visits(patient_id=ADDRESSES))
    apart = run("fit", name, "--independent")
    assert aucs(apart)[1] > 90
    assert "nominal: patient_id" not in apart.stderr
    kept = run("fit", name, "--keep", "patient_id", "--no-validate").stderr
    assert "nominal: patient_id" in kept
    assert "group:" not in kept
    assert "Choose one" in run("fit", name, "--independent", "--group=patient_id", code=2).stderr


@pytest.mark.parametrize("command", ["fit", "discover"])
def test_two_candidates_stop_until_one_is_named(command):
    name = written(visits(patient_id=ADDRESSES, doctor_id=np.arange(1200) % 70))
    assert "--group" in run(command, name, code=2).stderr
    assert "'doctor_id' is left out" in run(command, name, "--group", "patient_id").stderr
    run(command, written(visits(patient_id=WHO, email=ADDRESSES)))  # two names for one case


def test_python_finds_the_group_too():
    X = visits(patient_id=ADDRESSES)
    y = X.pop("y")
    with pytest.warns(rulelab.RulelabWarning, match="identifier that repeats"):
        assert "patient_id" not in rulelab.CN2().fit(X, y).rules_.columns
    assert rulelab.validate(rulelab.CART(), X, y).figures["gradient boosting"]["AUC"].value < 60
    assert not rulelab.discover(X, y)
    assert rulelab.discover(X, y, keep_duplicates=True)
    assert rulelab.Scorecard().fit(X, y).rules_ == rulelab.Scorecard().fit(X, y, groups=WHO).rules_


@pytest.mark.parametrize(
    ("name", "cells", "is_group"),
    [
        ("CustomerID", WHO, True),
        ("subject", WHO % 12, True),
        ("contact", ADDRESSES, True),
        ("order_no", WHO, True),
        ("region_id", WHO % 25, False),
        ("visit_no", np.arange(1200) % 40, False),
        ("body_mass_index", WHO, False),
        ("customers", WHO, False),
        ("subject", [f"topic {'abcdefghijkl'[n % 12]}" for n in WHO], False),
        ("town", [f"t{n}" for n in WHO], False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_a_name_and_a_form_say(name, cells, is_group):
    answers = np.random.default_rng(0).integers(2, size=1200)
    found = repeating_identifiers(Table.of(pd.DataFrame({name: cells})), answers)
    assert list(found) == [name] * is_group


def test_a_column_without_a_telling_name_is_known_by_its_rows_sharing_their_class():
    frame = visits(who=[f"w{n}" for n in WHO], income=np.random.default_rng(1).random(200)[WHO])
    assert "by who (200 groups)" in run("fit", written(frame), "--drop", "who").stderr
    assert max(aucs(run("fit", written(frame.drop(columns="who"))))) < 60
    # A number that predicts well has its rows' classes too, but in runs.
    fair = Table.of(frame[["x0", "income"]])
    assert by_likeness(fair, Classes.of(frame["income"] > 0.5), (), None) is None


def test_copies_stay_on_one_side():
    noise = loans().assign(y=loans(seed=1)["y"])
    result = run("fit", written(pd.concat([noise, noise])))
    assert "by identical rows (600 groups)" in result.stderr
    assert max(aucs(result)) < 58
    assert aucs(run("fit", "a.csv", "--independent"))[1] > 75


def test_so_do_the_copies_of_a_rare_class_but_not_chance_twins_or_the_catalogues():
    frame = loans(3000)
    rare = pd.concat([frame[frame["y"] == "good"], *[frame[frame["y"] == "bad"][:15]] * 2])
    assert "group: identical rows" in run("fit", written(rare), "--no-validate").stderr
    X, y = rulelab.load_dataset("iris")
    for data in (written(X.assign(y=y)), written(frame.round(), "b.csv"), "vote"):
        assert "group:" not in run("fit", data, "--no-validate").stderr


COUNTS = pd.DataFrame(
    {
        "smokes": ["yes", "no"] * 4,
        "sex": ["f", "f", "m", "m"] * 2,
        "y": ["ill"] * 4 + ["well"] * 4,
        "n": [300, 100, 400, 150, 600, 1100, 500, 850],
    }
)


def test_a_count_gives_what_so_many_rows_give():
    written(COUNTS.loc[COUNTS.index.repeat(COUNTS["n"])].drop(columns="n"), "rows.csv")
    counted, rows = run("fit", written(COUNTS), "--count", "n"), run("fit", "rows.csv", "-om.json")
    assert "smokes" in counted.stdout
    assert (counted.stdout, aucs(counted)) == (rows.stdout, aucs(rows))
    for command in (["discover"], ["evaluate", "m.json"]):
        found = run(*command, "a.csv", "--count", "n", "--format", "csv").stdout
        assert found == run(*command, "rows.csv", "--format", "csv").stdout
        assert found.count("\n") > 1


def test_a_label_may_stand_in_one_row_of_a_table_of_counts():
    jobs = pd.DataFrame({"job": [*"abcdefghijkl"], "y": [*"ynnn" * 3], "n": 50})
    assert "job" in run("fit", written(jobs), "--count=n", "--keep=job", "--no-validate").stdout


@pytest.mark.parametrize("command", ["fit", "discover"])
def test_counts_given_as_weights_are_pointed_out(command):
    assert "--count" in run(command, written(COUNTS), "--weight", "n").stderr


@pytest.mark.parametrize(
    ("n", "message"), [(1.5, "whole numbers"), (-1, "from 0 up"), (0, "every row"), (1e12, "limit")]
)
def test_bad_counts_are_refused(n, message):
    assert message in run("fit", written(COUNTS.assign(n=n)), "--count", "n", code=2).stderr


def test_a_row_that_weighs_nothing_is_as_if_it_were_not_there():
    real = loans(300).assign(w=1)
    both = pd.concat([loans(450, 1).assign(y="bad", debt=9, kind="jet", w=0), real])
    results = [
        run("fit", written(frame), "--weight", "w", "-o", model)
        for frame, model in ((real, "real.json"), (both, "both.json"))
    ]
    assert "Card for bad" in results[0].stdout
    assert (results[0].stdout, aucs(results[0])) == (results[1].stdout, aucs(results[1]))
    assert Path("real.json").read_bytes() == Path("both.json").read_bytes()
    for command in (["discover"], ["evaluate", "real.json"], ["discover", "--model=real.json"]):
        texts = {run(*command, written(frame), "--weight=w").stdout for frame in (real, both)}
        assert len(texts) == 1


@pytest.mark.parametrize("name", ["Scorecard", "CART", "SubgroupClassifier", "SVM"])
def test_nor_does_a_learner_see_it(name):
    real, extra = loans(300), loans(450, 1).assign(y="other")
    both, weights = pd.concat([extra, real]), np.r_[np.zeros(450), np.ones(300)]
    first = getattr(rulelab, name)().fit(both.drop(columns="y"), both["y"], weights)
    second = getattr(rulelab, name)().fit(real.drop(columns="y"), real["y"], np.ones(300))
    assert np.array_equal(first.predict_proba(real), second.predict_proba(real))


def test_the_weights_that_a_file_declares_are_used():
    frame = loans(200)[["debt", "y"]]
    frame["w"] = np.where(frame["y"] == "bad", 9, 1)
    lines = [f"{debt},{y}" + ",{9}" * (w == 9) for debt, y, w in frame.itertuples(index=False)]
    header = "@relation r\n@attribute debt numeric\n@attribute y {bad,good}\n@data\n"
    Path("a.arff").write_text(header + "\n".join(lines))
    weighted = run("fit", written(frame), "--weight", "w", "-o", "m.json").stdout
    assert run("fit", "a.arff").stdout == weighted != run("fit", "a.arff", "--drop=weight").stdout
    assert "--count" in run("fit", "a.arff", "-a", "ripper", code=2).stderr
    measured = run("evaluate", "m.json", "a.csv", "--weight", "w", "--format", "csv").stdout
    assert run("evaluate", "m.json", "a.arff", "--format", "csv").stdout == measured


def test_evaluate_counts_cases_in_its_intervals():
    run("fit", written(visits()), "--independent", "--no-validate", "-o", "m.json")
    name = written(visits(patient_id=ADDRESSES)[::2])
    found, named, apart = (
        table("evaluate", "m.json", name, "--format", "csv", *flags)
        for flags in ([], ["--group", "patient_id"], ["--independent"])
    )
    pd.testing.assert_frame_equal(found, named)
    assert (found["high"] - found["low"])[0] > 1.3 * (apart["high"] - apart["low"])[0]


def test_counts_leave_an_identifier_what_it_is():
    result = run("fit", written(visits(patient_id=ADDRESSES, n=2)), "--count", "n", "-a", "cart")
    assert "by patient_id (200 groups)" in result.stderr
    single = loans().assign(contact=[f"c{n}@example.org" for n in range(600)], n=1)
    assert "'contact' is left out" in run("fit", written(single), "-ty", "--count=n").stderr


def test_many_labels_that_settle_the_class_are_no_identifier_unless_their_rows_are_alike():
    X = loans(1200).drop(columns="y").assign(product=[f"a{n % 40}" for n in range(1200)])
    assert "product" in rulelab.CN2().fit(X, X.index % 40 < 10).rules_.columns
    X = visits(who=[f"w{n}" for n in WHO])
    amounts, y = pd.Series(np.random.default_rng(1).normal(size=200)[WHO]), X.pop("y")
    assert "rows with one who" in repr(rulelab.discover(X, amounts))
    assert (
        "who"
        in rulelab.validate(rulelab.CN2(), X[["who"]].join(X.x0 > 0), y, independent=True, folds=2)
        .models[0]
        .columns
    )


def test_a_test_file_may_not_share_a_dropped_identifier_and_needs_no_weights():
    frame = visits(patient_id=ADDRESSES)
    written(frame[::2]), written(frame[1::2], "t.csv")
    config = "dataset: {path: a.csv, test: t.csv, drop: patient_id%s}\nalgorithm: cart"
    for more, code in (("", 2), (", independent: true", 0)):
        Path("c.yaml").write_text(config % more)
        run("run", "c.yaml", "--dry-run", code=code)
    header = "@relation r\n@attribute x numeric\n@attribute y {a,b}\n@data\n"
    Path("a.arff").write_text(header + "1,a,{3}\n2,b\n3,a\n4,b\n")
    Path("t.arff").write_text(header + "1.5,a\n2.5,b\n")
    Path("c.yaml").write_text("dataset: {path: a.arff, test: t.arff}\nalgorithm: cart")
    assert "weighted by weight" in run("run", "c.yaml", "--dry-run").stdout


def test_a_nameless_number_is_the_group_though_some_rows_are_copies_or_differ_in_class():
    frame = visits(x9=WHO).round(1)
    frame["y"] = frame["y"].mask(np.random.default_rng(1).random(1200) < 0.1, "well")
    for flags in ([], ["--drop", "x9"]):
        assert "by x9 (200 groups)" in run("fit", written(frame), "-a", "cart", *flags).stderr


def test_with_a_time_known_customers_are_tested_unless_their_class_never_moves():
    panel = loans(1200).assign(customer_id=WHO, month=np.arange(1200) % 6)
    said = run("fit", written(panel), "-t", "y", "--time", "month", "-a", "cart").stderr
    assert "tested on 1,000 later rows)" in said
    fixed = written(visits(patient_id=WHO, month=np.arange(1200) % 6))
    assert "no figures" in run("fit", fixed, "--time", "month", "-a", "cart").stderr
