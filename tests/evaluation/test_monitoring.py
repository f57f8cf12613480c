"""`evaluate`'s verdicts, its segments, and a model against the one in use."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import rulelab
from rulelab import Condition, InputError, Rule, RuleLearner, RuleModel
from tests.evaluation.test_assessment import model_of, rows, save
from tests.shell import run, table

CSV = ("evaluate", "m.json", "new.csv", "--format", "csv")


def verdicts(*arguments, **options):
    return rulelab.evaluate(*arguments, **options).summary.set_index("topic")["verdict"]


def test_a_gap_in_the_rate_is_remarked_on_unless_it_is_within_chance():
    model, (X, _) = model_of(), rows(1)
    draws, p = np.random.default_rng(0).random(1500), model.probabilities(X)[:, 1]
    assert verdicts(model, X, draws < p).tolist()[1:] == [
        "as predicted",
        "stable",
        "no change seen",
    ]
    assert verdicts(model, X, draws < p + 0.2)["calibration"] == "too low"
    assert verdicts(model, X, draws < p / 2)["calibration"] == "too high"
    assert verdicts(model, X[:8], (draws < p + 0.1)[:8])["calibration"] == "too few rows to tell"
    assert verdicts(model, X, draws < p.mean()).tolist()[:2] == ["within chance", "too extreme"]
    assert verdicts(model, X, draws > p)["ranking"] == "reversed"
    moved = rulelab.evaluate(model, X.assign(debt=X["debt"] ** 0.3), draws < p).summary.iloc[2]
    assert moved["verdict"] == "large shift"
    assert "Moved most: debt" in moved["figures"]
    assert "plan" not in moved["figures"]


def test_a_cards_bands_have_their_rates_then_and_now():
    found = rulelab.evaluate(model_of(), *rows(1)).rates.set_index("rule")
    assert found.groupby("line")["rows"].sum().tolist() == [1500, 1500]
    for column, (X, y) in (("rate_then", rows(0)), ("rate", rows(1))):
        wanted = (y[X["debt"].between(0.4, 0.8)] == "1").mean()
        assert found.loc["0.4 < debt <= 0.8", column] == pytest.approx(wanted)


def old_model(X, y):
    """On another column, with classes of another type."""
    return RuleModel.from_rules([Rule([Condition("age", ">", 55)], True)], X, y == "1")


def aged(seed):
    X, y = rows(seed)
    return X.assign(age=(20 + 50 * X["debt"] + X.index % 9).round()), y


@pytest.fixture
def new(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    old = RuleLearner()
    old.rules_ = old_model(*aged(0))
    rulelab.save(old, "old.json")
    save(model_of())
    X, y = aged(1)
    frame = X.assign(w=X.index % 3, who=X.index // 2, loan_id=X.index + 7000)
    frame["region"] = np.resize(["north", "=south", None], 1500)
    frame["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(X.index % 91, "D")
    frame["bad"], frame["all_bad"] = y.mask(y.index < 3), y
    frame[[*frame.columns.drop("bad"), "bad"]].to_csv("new.csv", index=False)
    return frame.dropna(subset="bad").query("w > 0")


@pytest.mark.parametrize(
    ("column", "segments"),
    [
        ("REGION", lambda X: X["region"].replace("=south", "'=south").fillna("(missing)")),
        ("plan", lambda X: X["plan"]),
        ("day", lambda X: X["day"].dt.strftime("%Y-%m")),
    ],
)
def test_a_segment_is_measured_as_its_rows_alone_would_be(new, column, segments):
    found = table(*CSV, "--by", column, "--weight", "w", "--group", "who", "--metric", "AUC,OE")
    assert list(found) == ["segment", "rows", "metric", "value", "low", "high"]
    assert found["rows"].sum() == 2 * len(new)
    for name, X in new.groupby(segments(new)):
        alone = rulelab.evaluate(model_of(), X, X["bad"], sample_weight=X["w"], groups=X["who"])
        own = found[found["segment"] == name]
        np.testing.assert_allclose(own[["value", "low", "high"]], alone.metrics.loc[["AUC", "OE"]])


def test_numbers_are_banded_and_one_class_has_no_ranking(new):
    found = table(*CSV, "--by", "debt", "--metric", "ACC")
    assert found["rows"].between(120, 180).all()
    assert found["segment"][0] == "up to 0.1"
    alone = table(*CSV, "--by", "all_bad").set_index("metric")["value"]
    assert alone["AUC"].isna().all()
    assert alone["ACC"].notna().all()


def test_a_difference_is_paired_as_delong_pairs_it(new):
    found = table(*CSV, "--against", "old.json", "--metric", "AUC").iloc[0]
    assert list(found.index) == ["metric", "value", "against", "difference", "low", "high"]
    X = pd.read_csv("new.csv").dropna(subset="bad")
    bad, wins = (X["bad"] == 1).to_numpy(), []
    for name, model in (("value", model_of()), ("against", old_model(*aged(0)))):
        p = model.probabilities(X)[:, 1]
        assert found[name] == pytest.approx(100 * roc_auc_score(bad, p))
        wins.append(50 * np.sign(p[bad, None] - p[~bad]))
    gaps = wins[0] - wins[1]
    error = sum(means.var(ddof=1) / len(means) for means in (gaps.mean(0), gaps.mean(1))) ** 0.5
    assert found["difference"] == pytest.approx(gaps.mean())
    assert found["high"] - found["low"] == pytest.approx(2 * 1.96 * error, rel=0.01)


def test_the_command_and_python_agree_and_name_the_rows_that_swap(new):
    flags = [*CSV, "--against", "old.json", "--weight", "w", "--group", "who"]
    old, roles = old_model(*aged(0)), {"sample_weight": new["w"], "groups": new["who"]}
    found = rulelab.evaluate(model_of(), new, new["bad"], against=old, **roles)
    pd.testing.assert_frame_equal(table(*flags), found.to_frame("against"))
    alone = rulelab.evaluate(old, new, new["bad"], **roles).metrics["value"]
    assert found.against["against"].to_dict() == pytest.approx(alone[found.against.index].to_dict())
    now, before = model_of().probabilities(new)[:, 1] > 0.5, new["age"] > 55
    swaps, listed = (table(*flags, "--table", name) for name in ("swaps", "swapped"))
    for at, (swap, own) in enumerate({"in": now & ~before, "out": before & ~now}.items()):
        rate = np.average(new["bad"] == "1", weights=new["w"] * own)
        assert swaps.loc[at, ["swap", "rows", "rate"]].tolist() == [
            swap,
            own.sum(),
            pytest.approx(rate),
        ]
        assert listed["row"][listed["swap"] == swap].tolist() == (new.index[own] + 1).tolist()


def test_the_weight_may_be_a_column_that_a_model_tests(new):
    found = table(*CSV, "--against", "old.json", "--weight", "age", "--metric", "ACC").iloc[0]
    X = pd.read_csv("new.csv").dropna(subset="bad")
    right = (X["age"] > 55) == X["bad"]
    assert found["against"] == pytest.approx(100 * np.average(right, weights=X["age"]))


def test_the_old_model_is_about_the_same_class_or_is_refused():
    (X, y), old = aged(1), old_model(*aged(0))
    found = rulelab.evaluate(model_of(), X, y, against=replace(old, named=False), positive=1)
    assert found.against["against"]["RECALL"] == pytest.approx(
        100 * (X["age"][y == "1"] > 55).mean()
    )
    rest = RuleModel.from_rules([Rule(old[0].conditions, "1")], X, y.replace("0", "not 1"))
    other = rulelab.evaluate(model_of(), X, y, against=rest)
    assert other.swaps["rows"].tolist() == found.swaps["rows"].tolist()
    assert other.flattered == ["These seem to be the training rows, which flatter the old model."]
    with pytest.raises(InputError, match="against: its classes are 0, 1, 2"):
        rulelab.evaluate(model_of(), X, y, against=model_of(classes=3))


def test_the_text_and_the_page_have_both(new):
    text = run(*CSV[:3], "--by", "plan", "--against", "old.json", "--report", "r.html").stdout
    page = Path("r.html").read_text(encoding="utf-8")
    for shown in (text, page):
        titles = ("Gini", "Against old.json", "swap in", "By plan", "Measures on", "Cut-offs")
        places = [shown.index(title) for title in titles]
        assert places == sorted(places)
    assert ">&lt;b&gt;<" in page


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--by loan_id", "like an identifier"),
        ("--by regoin", "Did you mean 'region'"),
        ("--by bad -t bad", "is the target"),
        ("--by plan --against old.json", "Choose --table segments or --table against"),
        ("--by plan --table bands", "has no effect"),
        ("--table swaps", "needs --against"),
        ("--against new.csv", "is not a rulelab model"),
        ("--against old.json --report old.json", "is an input"),
        ("--metric precision@5", "Write it as PRECISION@5%"),
        ("--cost-fn 0", "above 0"),
    ],
)
def test_refusals(new, flags, message):
    assert message in run(*CSV, *flags.split(), code=2).stderr
