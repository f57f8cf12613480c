"""A number and a time to an event, from a file as people save it to `fit`'s refusals."""

import json

import numpy as np
import pandas as pd
import pytest

import rulelab
from rulelab import InputError, RulelabWarning
from rulelab.data.files import read_dataset
from rulelab.data.files.roles import read_with_roles
from rulelab.data.leaks import leaks_of
from rulelab.data.survival import Survival
from rulelab.data.target import Classes, Number
from tests.shell import run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def patients(rows=300):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"age": random.integers(30, 90, rows), "size": random.normal(size=rows)})
    due, end = random.exponential(900 / (1 + 3 * (X["age"] > 60))), random.uniform(300, 900, rows)
    return X.assign(days=np.minimum(due, end).round(), status=1 * (due <= end))


TABLE = patients()
X, DAYS, DIED = TABLE[["age", "size"]], TABLE["days"], TABLE["status"]
FOLLOWED = ("--target", "days", "--event", "status")


def written(name="a.csv", frame=TABLE, **changes):
    frame.assign(**changes).to_csv(name, index=False)
    return name


def coded(no, yes):
    return np.where(DIED, yes, no)


@pytest.mark.parametrize(
    ("event", "cells"),
    [
        ("status", coded("No", "YES")),
        ("status", coded("FALSE", "true")),
        ("status", coded("Alive", " dead")),
        ("status", coded("censored", "Event")),
        ("STATUS", coded("0.0", "1.0")),
        ("status=2", coded(1, 2)),
        ("status=b", coded("A", "B")),
        ("status=0", coded(1, 0)),
        ("status=1", coded("", "1")),
        ("status=dead", coded("NA", "Dead")),
        ("status=2,3", DIED * (2 + TABLE.index % 2) + (1 - DIED) * (TABLE.index % 2)),
    ],
)
def test_an_event_reads_alike_however_it_is_written(event, cells):
    target = read_dataset(written(status=cells), event=event, at=[365]).task().target
    assert (target.event == DIED).all()
    assert (target.time == DAYS).all()
    assert (target.name, target.event_name, target.at) == ("days", "status", (365,))


def test_a_yes_under_a_name_that_means_the_opposite_is_not_guessed():
    path = written(frame=TABLE.rename(columns={"status": "is_censored"}))
    with pytest.raises(InputError, match="--event is_censored=0 or --event is_censored=1"):
        read_dataset(path, "days", event="is_censored")


def test_rows_that_lack_either_half_are_left_out_with_their_roles(tmp_path):
    path = written(days=DAYS.mask(TABLE.index < 2), status=DIED.mask(TABLE.index == 5))
    with pytest.warns(RulelabWarning, match="2 rows with no 'days'|1 row with no 'status'"):
        task = read_with_roles(tmp_path / path, {"weight": "age"}, "days", event="status")
    whole = TABLE.drop([0, 1, 5])
    assert (task.target.time == whole["days"]).all()
    assert (task.weights == whole["age"]).all()


@pytest.mark.parametrize("censored", ["1", ""])
def test_a_test_file_has_the_coding_of_its_training_file(tmp_path, censored):
    table = TABLE.assign(status=coded(censored, "2"))
    train, test = written("a.csv", table[:200]), written("b.csv", table[200:])
    task = read_with_roles(tmp_path / train, {}, "days", test=tmp_path / test, event="status=2")
    assert (task.target.event == DIED).all()


@pytest.mark.parametrize("form", ["${:,.0f}", "{:,.0f}"])
def test_a_price_may_have_thousands(form):
    prices, others = 1000 + 7 * DAYS, X if form[0] != "$" else X[["age"]]
    path = written(frame=others, price=prices.map(form.format))
    assert (read_dataset(path, numeric=None).y == prices).all()


@pytest.mark.parametrize(
    ("changes", "flags", "said"),
    [
        ({"days": DAYS.mask(TABLE.index == 9, -3)}, FOLLOWED, "negative in row 11 (-3)"),
        ({"status": DIED.mask(TABLE.index == 9, 2)}, FOLLOWED, "Row 11 has '2'"),
        ({"status": DIED + 1}, FOLLOWED, "--event status=1 or --event status=2"),
        ({"status": coded("relapse", "dead")}, FOLLOWED, "not sure which"),
        ({"status": 0}, FOLLOWED, "happens in no row"),
        ({"status": coded("", "Dead")}, FOLLOWED, "are censored, pass --event status=Dead."),
        ({"status": ["0", *coded("", "1")[1:]]}, ("--event", "status=1"), "fill them in"),
        ({"days": DAYS.where(DIED == 1)}, FOLLOWED, "how long each was followed"),
        ({"alive": coded("1", "")}, ("--event", "alive"), "Fill in every row"),
        ({"days": pd.to_datetime(DAYS, unit="D")}, FOLLOWED, "end date minus the start date"),
        ({"status": DIED.mask(TABLE.index == 9, 2)}, FOLLOWED, "as in --event status=1:"),
        ({"status": ["Lost", *coded("Alive", "Dead")[1:]]}, FOLLOWED, "--event status=Dead:"),
        ({"status": ["c", *coded("a", "b")[1:]]}, FOLLOWED, "--event status=VALUE:"),
        ({"days": 5}, FOLLOWED, "every row has days = 5"),
        ({"days": 2.5}, ("-t", "days", "--numeric"), "every row has days = 2.5"),
        ({}, (*FOLLOWED, "--at", "5000"), "past the follow-up"),
        ({}, ("--event", "status=7"), "unknown value of 'status' '7'"),
        ({"months": DAYS}, ("--event", "status"), "with --target"),
        ({}, ("-t", "size", "--positive", "1"), "'size' is a number"),
        ({}, ("-t", "size", "-a", "ripper"), "ripper predicts classes"),
        ({}, ("-t", "size", "--flag-share", "5%"), "--flag-share is for classes"),
        ({}, (), "--target days --event status"),
        ({}, ("-t", "days"), "--target days --event status"),
    ],
)
def test_bad_data_is_refused_with_the_mend(changes, flags, said):
    assert said in run("fit", written(**changes), *flags, code=2).stderr


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (("--at", "365"), "with --event"),
        ((*FOLLOWED, "--at", "1,825"), "one time or two"),
        ((*FOLLOWED, "--at", "-1"), "from 0 up"),
        ((*FOLLOWED, "--numeric"), "Choose one"),
        ((*FOLLOWED, "--positive", "1"), "Choose one"),
        ((*FOLLOWED, "-a", "cn2"), "cn2 predicts classes"),
        (("--numeric", "--scale", "600:50:20"), "--scale is for classes"),
    ],
)
def test_flags_that_cannot_go_together_are_refused_before_reading(flags, said):
    assert said in run("fit", "absent.csv", *flags, code=2).stderr


def test_fit_gives_the_card_that_python_does(tmp_path):
    flags = "--at", "200,400", "--set", "max_lines=1", "--no-validate", "-o", "m.json"
    run("fit", written(status=DIED + 1), "--event", "status=2", *flags)
    card = rulelab.SurvivalScorecard(at=[200, 400], max_lines=1).fit(X, TABLE[["status", "days"]])
    assert np.array_equal(rulelab.load("m.json").predict_risk(X), card.predict_risk(X))
    assert json.loads((tmp_path / "m.json").read_text())["reading"]["events"] == ["2"]


def test_evaluate_refuses_times_that_only_events_have():
    run("fit", written(), *FOLLOWED, "--no-validate", "-o", "model.json")
    result = run("evaluate", "model.json", written("b.csv", days=DAYS.where(DIED == 1)), code=2)
    assert "Fill in how long each was followed" in result.stderr


def test_a_small_count_is_classes_until_numeric_says_otherwise():
    path = written(frame=X, visits=X["age"] // 20)
    assert "pass --numeric" in run("fit", path, "--no-validate").stderr
    assert "mean visits" in run("fit", path, "--no-validate", "--numeric").stdout


@pytest.mark.parametrize("way_out", ["--drop", "--keep"])
def test_the_event_may_be_the_class_once_its_time_is_seen_to(way_out):
    card = run("fit", written(), way_out, "days", "--no-validate").stdout
    assert ("days" in card) == (way_out == "--keep")


@pytest.mark.parametrize(
    ("time", "event", "stops"),
    [
        ("futime", "death", True),
        ("OS_MONTHS", "OS_STATUS", True),
        ("days_to_churn", "churn", True),
        ("duration", "event", True),
        ("months_followed", "died", True),
        ("days_in_study", "died", True),
        ("obs_time", "event", True),
        ("time", "failure", True),
        ("time", "default", False),
        ("tenure", "Churn", False),
        ("duration", "status", False),
        ("year", "death", False),
        ("protime", "status", False),
        ("days", "marital_status", False),
    ],
)
def test_half_a_time_to_an_event_is_known_by_its_names(time, event, stops):
    for column, target in (
        (DAYS.rename(time), Classes.of(DIED.rename(event))),
        (
            DIED.rename(event),
            Number.of(DAYS.rename(time)),
        ),
    ):
        found = [leak.column for leak in leaks_of(X.join(column), target) if leak.is_certain]
        assert found == [column.name] * stops


def test_names_that_are_less_than_plain_need_early_events():
    assert not leaks_of(X.assign(days=1000 - DAYS), Classes.of(DIED))


def test_a_time_in_whole_years_is_known_if_the_events_come_much_earlier():
    (leak,) = leaks_of(X.assign(years=DAYS // 200), Classes.of(DIED))
    assert leak.is_certain
    assert not leaks_of(X.assign(years=TABLE.index % 7 + 1 - DIED), Classes.of(DIED))


def test_a_likely_time_of_follow_up_is_warned_of():
    path = written(frame=X, loan_months=DAYS, tenure=DAYS, default=DIED)
    said = run("fit", path, "--no-validate").stderr
    assert "--target loan_months --event default" in said
    assert "'tenure'" not in said


def test_either_half_of_the_target_can_be_given_away():
    copies = {
        "quarters": DAYS // 91,
        "relapse_at": DAYS.where(TABLE.index % 2 == 0, DAYS // 2),
        "paid": DAYS * np.random.default_rng(1).uniform(40, 60, len(DAYS)),
        "vital": coded("a", "d"),
        "cause": DIED.map({1: "heart"}),
    }
    fair = X.assign(entered=(900 - DAYS).mask(DIED == 1, TABLE.index * 2.0))
    fair["days_left_in_study"] = 1000 - fair["entered"]
    leaks = leaks_of(fair.assign(**copies), Survival.of_columns(DIED, DAYS))
    assert {leak.column: leak.is_certain for leak in leaks} == dict.fromkeys(copies, True)


@pytest.mark.filterwarnings("ignore::rulelab.errors.RulelabWarning")
@pytest.mark.parametrize("asked", [{"target": "days", "event": "status"}, {"target": "level"}])
def test_a_patients_rows_are_one_case_though_their_numbers_differ_a_little(tmp_path, asked):
    visits, random = TABLE.loc[TABLE.index.repeat(3)], np.random.default_rng(1)
    level = random.normal(size=300).repeat(3) + random.normal(0, 0.1, 900)
    path = written(frame=visits, code=[f"K{row}" for row in visits.index], level=level)
    task = read_with_roles(tmp_path / path, {}, numeric=None, **asked)
    assert (task.roles["group"].source, task.groups.max()) == ("code", 299)
