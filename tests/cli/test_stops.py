"""Where an answer would be wrong, a command stops, writes nothing, and names the way on."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rulelab
from rulelab import Condition, Rule, RuleModel
from tests.shell import run, table

pytestmark = pytest.mark.filterwarnings("ignore::rulelab.errors.RulelabWarning")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def loans(rows=1200, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"region": random.choice(["north", "south", "east", "city"], rows)})
    X["income"] = (random.lognormal(10, 0.5, rows) * np.where(X["region"] == "city", 3, 1)).round()
    X["debt"] = np.where(random.random(rows) < 0.25, np.nan, random.normal(35, 8, rows).round(2))
    X["plan"] = random.choice(["basic", "plus", "pro"], rows, p=[0.25, 0.5, 0.25])
    X["late"] = random.poisson(0.2, rows)
    return X.assign(bad=(X["late"] + X["debt"].isna() + random.logistic(size=rows) > 1.5) * 1)


def written(frame, name="a.csv"):
    frame.to_csv(name, index=False)
    return name


LOANS = loans()
BAD, AMOUNTS = LOANS["bad"] == 1, np.arange(1200) % 97 + 1.0
LEAKS = {
    "renamed": np.where(BAD, "charged off", "paid"),
    "with blanks": np.where(LOANS.index % 9 == 0, None, np.where(BAD, "CO", "PIF")),
    "turned round": 1 - LOANS["bad"],
    "status": np.where(BAD, LOANS["plan"], "paid " + LOANS["region"]),
    "filled in": pd.Series(pd.Timestamp(2024, 1, 1), LOANS.index).where(BAD),
    "filled in for some": np.where(BAD & (AMOUNTS < 40), "bailiff", None),
    "not 0": AMOUNTS * (BAD | (LOANS.index % 200 == 0)),
}


@pytest.mark.parametrize("cells", LEAKS.values(), ids=LEAKS)
def test_a_column_recorded_after_the_outcome_stops_fit(cells):
    name = written(LOANS.assign(**{"the end": cells}))
    stopped = run("fit", name, "-t", "bad", "-o", "m.json", "--report", "r.html", code=2)
    assert "--drop 'the end'" in stopped.stderr
    assert (stopped.stdout, [path.name for path in Path().iterdir()]) == ("", [name])
    assert "the end" in run("fit", name, "-t", "bad", "--keep", "the end", "--no-validate").stdout


def test_it_stops_discover_and_a_run_too_and_python_warns():
    name = written(frame := LOANS.assign(end=LEAKS["renamed"]))
    assert "--drop end" in run("discover", name, "-t", "bad", code=2).stderr
    twice = written(LOANS.assign(cents=100 * LOANS["income"]), "b.csv")
    assert "--drop cents" in run("discover", twice, "-t", "income", code=2).stderr
    for keys, code in (("", 2), (", keep: end", 0), (", drop: end", 0)):
        Path("c.yaml").write_text(f"dataset: {{path: a.csv, target: bad{keys}}}\nalgorithm: cart")
        run("run", "c.yaml", "--dry-run", code=code)
    with pytest.warns(rulelab.RulelabWarning, match="'end' gives the outcome away"):
        rulelab.validate(rulelab.CART(), frame.drop(columns="bad"), frame["bad"], folds=2)


@pytest.mark.parametrize("name", ["iris", "iris-binary", "mushroom", "soya", "vote"])
def test_a_column_that_is_merely_strong_does_not(name):
    X, y = rulelab.load_dataset(name)
    run("fit", written(X.assign(y=y)), "-a", "cart", "--no-validate")


@pytest.fixture
def model():
    tests = [("region", "=", "east"), ("income", ">", 30_000), ("debt", "is missing")]
    tests += [("debt", ">", 40), ("plan", "one of", ("basic", "pro")), ("late", ">", 0)]
    rules = [Rule([Condition(*test)], 1) for test in tests]
    learner = rulelab.RuleLearner()
    learner.rules_ = RuleModel.from_rules(rules, LOANS.drop(columns="bad"), LOANS["bad"])
    rulelab.save(learner, "m.json")
    return learner


NEW = loans(600, seed=1)
BROKEN = {
    "empty": {"debt": np.nan},
    "mostly empty": {"income": NEW["income"].where(NEW.index % 4 == 0)},
    "new labels": {"region": NEW["region"].str[0]},
    "a label renamed": {"plan": NEW["plan"].replace("basic", "starter")},
    "cents": {"income": NEW["income"] * 100},
    "a month's": {"income": NEW["income"] / 12},
    "thousands": {"income": NEW["income"] / 1000},
    "zeros": {"income": 0},
    "sign": {"income": -NEW["income"]},
    "gaps filled": {"debt": NEW["debt"].fillna(35)},
}


@pytest.mark.parametrize("change", BROKEN.values(), ids=BROKEN)
def test_a_broken_feed_stops_predict_unless_it_is_accepted(model, change):
    (column,), name = change, written(X := NEW.assign(**change))
    assert f"--accept {column}" in run("predict", "m.json", name, "-o", "p.csv", code=2).stderr
    assert not Path("p.csv").exists()
    assert run("predict", "m.json", name, "--accept", "late", code=2).stdout == ""
    assert len(table("predict", "m.json", name, "--accept", column.upper())) == 600
    with pytest.warns(rulelab.RulelabWarning, match=f"column '{column}'"):
        assert len(model.predict(X)) == 600


@pytest.mark.parametrize(
    "segment",
    [
        "region == 'city'",
        "region == 'north' and plan == 'plus'",
        "late == 0",
        "late > 0",
        "debt > 0",
        "income > 70000",
        "income < 12000",
    ],
)
def test_an_ordinary_segment_is_scored(model, segment):
    rows = loans(4000, seed=2).query(segment)
    assert len(table("predict", "m.json", written(rows))) == len(rows) > 100


def test_so_is_one_of_a_label_that_was_rare_and_a_label_that_is_new_beside_the_old():
    towns = pd.DataFrame({"town": [f"t{n % 60}" for n in range(1200)]})
    learner = rulelab.RuleLearner()
    learner.rules_ = RuleModel.from_rules([Rule([Condition("town", "=", "t1")], True)], towns, BAD)
    rulelab.save(learner, "m.json")
    for first in range(0, 60, 3):
        run("predict", "m.json", written(towns[towns.index % 60 // 3 == first // 3]))
    run("predict", "m.json", written(towns.mask((towns.index % 7 == 0)[:, None], "new")))
    run("predict", "m.json", written("x" + towns), code=2)
    assert "Did you mean 'town'" in run("predict", "m.json", "a.csv", "--accept=twn", code=2).stderr


def test_a_model_of_format_2_is_guarded_too():
    stored = Path(__file__).parents[1] / "fixtures" / "17a431b"
    rows = pd.read_csv(stored / "loans.csv")
    for change in ({"income": rows["income"] * 100}, {"purpose": rows["purpose"].str[:2]}):
        run("predict", stored / "fit" / "card.json", written(rows.assign(**change)), code=2)
