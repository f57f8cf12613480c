"""A card for a number or a time to an event: predicted, explained, saved, and edited."""

import json
import pickle
import sqlite3
from contextlib import chdir, closing
from dataclasses import astuple
from decimal import Decimal
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import rulelab
from tests.export.models import GRID, TOTALLED, predicted
from tests.shell import run, table

FLAGS = {
    "cost": "--drop days,status,visits",
    "visits": "--numeric --drop days,status,cost",
    "days": "--event status=2,3 --at 0.5,90 --drop cost,visits",
}


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"age": random.integers(20, 80, 300), "job": ["clerk", "cook"] * 150})
    load = (X.age > 50) + 0.7 * (X.job == "cook")
    X["cost"] = (4000 + 3000 * load + random.normal(0, 500, 300)).round(2)
    X["visits"] = random.binomial(4, 0.1 + 0.4 * load)
    X["days"] = random.exponential(200 * np.exp(-1.5 * load)).round(1)
    X["status"] = random.integers(1, 4, 300)
    with chdir(tmp_path_factory.mktemp("readouts")):
        X.to_csv("rows.csv", index=False)
        for name, flags in FLAGS.items():
            run(
                "fit", "rows.csv", "-t", name, *flags.split(), "--no-validate", "-o", f"{name}.json"
            )
        yield


@pytest.mark.parametrize("name", ["tenths", "a floor", "a ceiling", "past 64 bits", "tinier"])
def test_amounts_are_those_of_decimal_arithmetic(name):
    def exact(*numbers):
        return [Decimal(repr(number)) for number in numbers]

    model = TOTALLED[name].model
    amounts, wanted, on_a_cut = model.readout, [], 0
    base, least, most = exact(amounts.base, amounts.least, amounts.most)
    cuts, below, above = (exact(*own) for own in astuple(amounts.margins)[:3])
    floor = -np.inf if amounts.margins.floor is None else amounts.margins.floor
    ceiling = amounts.margins.ceiling or np.inf
    for holds in model.covers(GRID):
        total = sum(exact(*(rule.weight for rule, own in zip(model, holds, strict=True) if own)))
        said = min(max(base + total, least), most)
        at, on_a_cut = sum(cut < said for cut in cuts), on_a_cut + (said in cuts)
        ends = max(said - below[at], floor), min(said + above[at], ceiling)
        wanted.append((*map(float, (said, *ends, total)),))
    assert on_a_cut
    assert [row[:4] for row in predicted(TOTALLED[name], GRID, "--explain")] == wanted


def test_a_number_is_explained_by_its_largest_amounts_up_or_down():
    rows = pd.DataFrame({"a": [2, 0, 2], "points": [1, 0, 2], "c": [1, 0, None]})
    assert rulelab.explain(TOTALLED["tenths"].model, rows).to_numpy().tolist() == [
        [0.2, "a is above 1 (+0.3)", "c is 1 (-0.3)", "points is above 0 and at most 1 (+0.2)"],
        [0, "", "", ""],
        [1.5, "points is above 1 (+1.9)", "c is missing (-0.7)", "a is above 1 (+0.3)"],
    ]


def test_a_risk_is_explained_by_what_raises_it_above_each_lines_best_band():
    rows = pd.DataFrame({"a": [1, 0], "points": [0, 0], "c": [0, 1]})
    assert rulelab.explain(TOTALLED["risks"].model, rows).to_numpy().tolist() == [
        [
            1,
            "c is not 1 (0 points, against -3 at best)",
            "a is above 0 and at most 1 (+1 point)",
            "",
        ],
        [-3, "", "", ""],
    ]


@pytest.mark.parametrize(
    ("name", "header"),
    [("cost", "prediction low high rules points"), ("days", "points risk_0.5 risk_90 rules")],
)
def test_files_pickles_and_every_format_give_the_same_answers(name, header):
    X, said = pd.read_csv("rows.csv"), table("predict", f"{name}.json", "rows.csv", "--explain")
    assert list(said) == [*header.split(), "reason_1", "reason_2", "reason_3"]
    excel = partial(pd.read_excel, engine="calamine")
    for path, read in [("out.parquet", pd.read_parquet), ("out.xlsx", excel)]:
        run("predict", f"{name}.json", "rows.csv", "-o", path)
        assert read(path).to_numpy().tolist() == said.iloc[:, :4].to_numpy().tolist()
    card = pickle.loads(pickle.dumps(rulelab.load(f"{name}.json")))
    more = card.predict_interval(X) if name == "cost" else card.predict_risk(X)
    assert np.array_equal(np.c_[card.predict(X), more], said.iloc[:, :3])
    rulelab.save(card, "again.json")
    assert json.loads(Path("again.json").read_text()) == json.loads(
        Path(f"{name}.json").read_text()
    )
    refused = run("predict", f"{name}.json", "rows.csv", "--adverse", "1", code=2)
    assert "--adverse names a class" in refused.stderr


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("cost", {"base": "1"}, "readout.base: Input should be a valid number"),
        ("cost", {"least": 1e9}, "in order"),
        ("cost", {"margins": {"cuts": [1], "below": [], "above": []}}, "one entry more"),
        ("cost", {"decimals": -1}, "decimals"),
        ("days", {"slope": None}, "readout.slope: Input should be a valid number"),
        ("days", {"hazards": [0.1]}, "each time needs a hazard"),
        ("days", {"horizons": [9, 9]}, "must rise"),
        ("days", {"horizons": [1e9]}, "follow-up"),
        ("days", {"slopes": 1}, "readout.slopes"),
    ],
)
def test_a_damaged_readout_is_refused(name, changes, message):
    content = json.loads(Path(f"{name}.json").read_text())
    content["model"]["readout"] |= changes
    Path("damaged.json").write_text(json.dumps(content))
    said = run("predict", "damaged.json", "rows.csv", code=2).stderr
    assert "damaged.json is damaged" in said
    assert message in said


def refit(card, *flags, code=0):
    Path("card.yaml").write_text(yaml.safe_dump(card))
    arguments = "rows.csv", "--rules", "card.yaml", "--no-validate", "-o", "refit.json"
    return run("fit", *arguments, *flags, code=code).stderr


def exported(name, *added):
    card = yaml.safe_load(run("export", f"{name}.json", "--to", "yaml").stdout)
    return card | {"rules": [*card["rules"], *added]}


@pytest.mark.parametrize(("name", "points"), [("cost", -2500), ("visits", 0.125), ("days", 2)])
def test_an_edited_card_refits_without_flags_and_keeps_its_fixed_points(name, points):
    fixed = {"if": "age < 23 and job = cook", "points": points}
    refit(card := exported(name, fixed))
    old, new = (rulelab.load(f"{own}.json").rules_ for own in (name, "refit"))
    assert (new.readout.names, new.readout.target) == (old.readout.names, name)
    assert [rule.weight for rule in new if rule.wording == fixed["if"]] == [points]
    again = exported("refit")
    assert fixed in again["rules"]
    assert again | {"rules": 0, "learned": 0} == card | {"rules": 0, "learned": 0}
    assert card.get("event") == ("status=2,3" if name == "days" else None)
    run("export", "refit.json", "--to", "sql")


@pytest.mark.parametrize(
    ("name", "flags"),
    [
        ("cost", ["--target", "visits", "--numeric"]),
        ("visits", ["--event", "status=2"]),
        ("visits", ["--positive", "4"]),
        ("days", ["--numeric"]),
        ("days", ["--target", "status"]),
    ],
)
def test_rules_serve_another_target_but_fixed_points_do_not(name, flags):
    refit(exported(name), *flags)
    said = refit(exported(name, {"if": "age < 23", "points": 2}), *flags, code=2)
    assert f"these points are for {name}" in said


def test_the_command_line_overrides_the_horizons():
    refit(exported("days"), "--at", "30")
    assert rulelab.load("refit.json").rules_.readout.horizons == (30,)


def test_predict_and_export_take_other_horizons():
    X, at = pd.read_csv("rows.csv"), ("--at", "200,30")
    said = table("predict", "days.json", "rows.csv", *at)
    assert list(said) == ["points", "risk_30", "risk_200", "rules"]
    assert np.array_equal(said.iloc[:, 1:3], rulelab.load("days.json").predict_risk(X, [30, 200]))
    with closing(sqlite3.connect(":memory:")) as db:
        X.to_sql("data", db)
        scored = pd.read_sql(run("export", "days.json", "--to", "sql", *at).stdout, db)
    assert scored[["risk_30", "risk_200"]].equals(said[["risk_30", "risk_200"]])
    assert yaml.safe_load(run("export", "days.json", "--to", "yaml", *at).stdout)["at"] == [30, 200]
    run("export", "days.json", "--to", "xlsx", "-o", "card.xlsx", "--rows", "1", *at)
    cells = {*pd.read_excel("card.xlsx", engine="calamine").to_numpy().flat}
    # The bands' risks are still those that training showed.
    assert {"risk by 90", "risk of status by 200"} <= cells


@pytest.mark.parametrize("line", ["predict {} rows.csv", "export {} --to sql"])
def test_horizons_need_a_time_to_an_event_and_its_follow_up(line):
    for name, message in [("cost", "--at is for a time to an event"), ("days", "past the follow")]:
        assert message in run(*line.format(f"{name}.json").split(), "--at", "1e6", code=2).stderr


def test_the_headings_say_which_column_is_the_event():
    text = str(rulelab.load("days.json").rules_)
    assert "Card for the event status\n" in text
    assert "status (the event) at each total, by each horizon in the days column:" in text


def test_many_class_codes_stay_classes():
    X = pd.DataFrame({"x": np.arange(660) % 22}).assign(code=lambda X: X.x + 100)
    X.assign(x=X.x // 2).to_csv("codes.csv", index=False)
    run("fit", "codes.csv", "--nominal", "code", "-a", "cart", "--no-validate", "-o", "codes.json")
    assert exported("codes")["nominal"] == ["code"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("numeric: maybe", "line 2: `numeric` takes true or false"),
        ("at: 1,825", "line 2: `at`: 1,825 may be one time or two"),
        ("at:", "line 2: `at`: write times from 0 up"),
        ("numeric: Yes\nevent: status", "`numeric` and `event` are for different targets"),
        ("target: cost", "write the points without a comma"),
    ],
)
def test_mistakes_in_the_file(text, message):
    Path("card.yaml").write_text(f"rules: [{{if: age > 50, points: 2,500}}]\n{text}")
    assert message in run("fit", "rows.csv", "--rules", "card.yaml", code=2).stderr
