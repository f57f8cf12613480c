import io
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats
from sklearn import metrics

import rulelab
from rulelab import Condition, InputError, Rule, RulelabWarning, RuleLearner, RuleModel
from rulelab.cli import main
from rulelab.evaluation.operating_point import Costs, best_operating_point
from rulelab.rules.combiners import COMBINERS
from tests.predictions import measure

RULES = [
    Rule([Condition("debt", ">", 0.8)], "1", weight=3),
    Rule([Condition("plan", "=", "<b>")], "1", weight=2),
    Rule([Condition("debt", ">", 0.4)], "1", weight=1),
]


def rows(seed, size=1500, classes=2):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"debt": random.random(size), "plan": random.choice(["<b>", "c", "d"], size)})
    risk = 2 * X["debt"] + (X["plan"] == "<b>") + random.normal(0, 0.6, size)
    return X, pd.Series(np.digitize(risk, [1.9, 2.6][: classes - 1]).astype(str), name="bad")


def model_of(combiner="points", classes=2):
    rules = RULES + [Rule([Condition("debt", ">", 0.7)], "2", weight=2)] * (classes > 2)
    return RuleModel.from_rules(rules, *rows(0, classes=classes), combiner)


@pytest.mark.parametrize("weights", [None, np.resize([1, 2, 5], 1500)], ids=["plain", "weighted"])
@pytest.mark.parametrize("combiner", [name for name in COMBINERS if name != "total"])
def test_two_classes_as_scikit_learn_and_scipy_measure_them(combiner, weights):
    model, (X, y) = model_of(combiner), rows(1)
    found = rulelab.evaluate(model, X, y, sample_weight=weights).metrics
    chances, how = model.probabilities(X), {"sample_weight": weights}
    p, said, actual = chances[:, 1], chances.argmax(axis=1), (y == "1").to_numpy()
    again = np.repeat(np.arange(1500), 1 if weights is None else weights)
    wanted = {
        "AUC": 100 * metrics.roc_auc_score(actual, p, **how),
        "GINI": 200 * metrics.roc_auc_score(actual, p, **how) - 100,
        "KS": 100 * stats.ks_2samp(p[again][actual[again]], p[again][~actual[again]]).statistic,
        "BRIER": metrics.brier_score_loss(actual, p, **how),
        "ACC": 100 * metrics.accuracy_score(actual, said, **how),
        "PRECISION": 100 * metrics.precision_score(actual, said, zero_division=np.nan, **how),
        "RECALL": 100 * metrics.recall_score(actual, said, **how),
    }
    assert found["value"][:7].to_dict() == pytest.approx(wanted, nan_ok=True)
    assert found.dropna().eval("low <= value <= high and low < high").all()


@pytest.mark.parametrize("combiner", ["points", "summed-counts"])
def test_three_classes_as_scikit_learn_and_a_run_measure_them(combiner):
    model, (X, y) = model_of(combiner, 3), rows(1, classes=3)
    found, p = rulelab.evaluate(model, X, y).metrics["value"], model.probabilities(X)
    said = np.array(model.classes)[p.argmax(axis=1)]
    wanted = measure(["AUC", "ACC", "BRIER"], None, X, y, model.classes, p, said)
    how = {"average": "macro", "zero_division": np.nan}
    wanted["PRECISION"] = 100 * metrics.precision_score(y, said, **how)
    wanted["RECALL"] = 100 * metrics.recall_score(y, said, **how)
    assert found[list(wanted)].to_dict() == pytest.approx(wanted)
    named = rulelab.evaluate(model, X, y, positive=0).metrics["value"]
    assert named["RECALL"] == pytest.approx(100 * (said[y == "0"] == "0").mean())


def test_a_cut_off_decides_what_is_right():
    model, (X, y) = best_operating_point(model_of(), "1", Costs(cost_fn=9)).rules, rows(1)
    called = model.probabilities(X)[:, 1] >= 0.1
    found = rulelab.evaluate(model, X, y).metrics["value"]
    assert found["RECALL"] == pytest.approx(100 * called[y == "1"].mean())
    assert found["RECALL"] > rulelab.evaluate(model_of(), X, y).metrics["value"]["RECALL"]


def test_bands_hold_each_row_once_and_never_split_a_score():
    model, (X, y) = model_of(), rows(1)
    bands, p = rulelab.evaluate(model, X, y).bands, model.probabilities(X)[:, 1]
    assert bands["rows"].sum() == len(y)
    for band in bands.to_dict("records"):
        own = (p >= band["from"]) & (p <= band["to"])
        wanted = (
            own.sum(),
            p[own].mean(),
            (y[own] == "1").mean(),
            (p[y == "1"] >= band["from"]).mean(),
        )
        assert (band["rows"], band["predicted"], band["rate"], band["gain"]) == pytest.approx(
            wanted
        )


@pytest.mark.parametrize("combiner", ["points", "first-match"])
def test_nothing_has_changed_on_the_training_rows(combiner):
    found = rulelab.evaluate(model_of(combiner), *rows(0))
    np.testing.assert_allclose(
        found.rules[["share", "rate"]], found.rules[["share_then", "rate_then"]]
    )
    assert found.stability["psi"].tolist() == [0, 0, 0]
    assert "seem to be the training rows" in str(found)
    X, y = rows(1)[0], rows(0)[1]  # as many of each class, by chance
    assert "seem to be the training rows" not in str(rulelab.evaluate(found.model, X, y))


def test_the_rule_and_the_column_that_changed_are_named():
    (X, y), (old, _) = rows(1), rows(0)
    y[(X["debt"] > 0.8) & (X.index % 2 == 0)] = "0"
    assert rulelab.evaluate(model_of("first-match"), X, y).rules["changed"].tolist() == [1, 0, 0]
    X.loc[:700, "plan"] = "<b>"
    stability = rulelab.evaluate(model_of(), X, y).stability.set_index("column")
    then, now = (frame["plan"].value_counts().sort_index() for frame in (old, X))
    wanted = stats.entropy(then, now) + stats.entropy(now, then)
    assert stability.loc["plan"][:3].tolist() == [pytest.approx(wanted), "large shift", "<b>"]
    assert stability.loc["debt", "verdict"] == "stable"
    few = rulelab.evaluate(model_of(), *rows(2, size=20)).stability
    assert set(few["verdict"]) <= {"stable", "too few rows to tell"}
    one = rulelab.evaluate(model_of(), *rows(2, size=1)).stability
    assert set(one["verdict"]) == {"too few rows to tell"}


@pytest.mark.parametrize("combiner", ["points", "first-match"])
def test_a_rules_rates_follow_the_weights_then_and_now(combiner):
    def weighed(seed):
        X, y = rows(seed)
        return X, y, np.where(y == "1", 1, 4)

    X, y, weights = weighed(0)
    model = RuleModel.from_rules(RULES, X, y, combiner, weights)
    X1, y1, weights1 = weighed(1)
    found = rulelab.evaluate(model, X1, y1, sample_weight=weights1).rules
    for column, (X, y, weights) in (("rate_then", weighed(0)), ("rate", weighed(1))):
        wanted = [np.average(y[own] == "1", weights=weights[own]) for own in model.deciders(X).T]
        assert found[column].tolist() == pytest.approx(wanted)
    assert not found["changed"].any()
    assert not rulelab.evaluate(model, X1, y1).rules["changed"].any()
    assert rulelab.evaluate(model, X1, y1, sample_weight=5 - weights1).rules["changed"][1]


def test_copies_in_one_group_add_no_certainty():
    model, (X, y), again = model_of(), rows(1), np.arange(1500).repeat(4)
    once = rulelab.evaluate(model, X, y).metrics[:7]
    copied = rulelab.evaluate(model, X.iloc[again], y.iloc[again], groups=again).metrics[:7]
    np.testing.assert_allclose(copied, once, rtol=1e-3)


def test_classes_of_another_type_missing_unknown_or_alone():
    model, (X, y) = model_of(), rows(1)
    wanted = rulelab.evaluate(model, X, y).metrics
    pd.testing.assert_frame_equal(rulelab.evaluate(model, X, y == "1").metrics, wanted)
    with pytest.warns(RulelabWarning, match="left out 500"):
        found = rulelab.evaluate(model, X, y.mask(y.index < 500)).metrics
    pd.testing.assert_frame_equal(found, rulelab.evaluate(model, X[500:], y[500:]).metrics)
    with pytest.warns(RulelabWarning, match="count as errors: 7"):
        assert rulelab.evaluate(model, X, y.mask(y.index < 750, "7")).metrics["value"]["ACC"] < 50
    with pytest.raises(InputError, match="holds yes, but the model's classes are 0, 1"):
        rulelab.evaluate(model, X, y.replace("1", "yes"))
    alone = rulelab.evaluate(model, X[:1], y[:1])
    assert np.isnan(alone.metrics["value"]["AUC"])
    assert "nan" not in str(alone)
    with pytest.raises(InputError, match="fitted rule learner"):
        rulelab.evaluate(rulelab.Scorecard(), X, y)


def run(line, code=0):
    done = CliRunner().invoke(main, ["evaluate", *line.split()], catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done


def save(model):
    learner = RuleLearner()
    learner.rules_ = model
    rulelab.save(learner, "m.json")


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = rows(1)
    frame = X.assign(w=X.index % 3, who=X.index // 2).join(y)
    frame.to_csv("new.csv", index=False)
    save(model_of())
    return frame


def test_the_command_gives_pythons_figures(files):
    text = run("m.json new.csv --format csv --weight w --group who").stdout
    assert text.startswith("metric,value,low,high\nAUC,")
    wanted = rulelab.evaluate(
        model_of(), files, files["bad"], sample_weight=files["w"], groups=files["who"]
    )
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(text)), wanted.to_frame())
    assert run("m.json new.csv").stdout == f"{rulelab.evaluate(model_of(), files, files['bad'])}\n"
    for table in ("classes", "bands", "rules", "stability"):
        records = json.loads(run(f"m.json new.csv --format json --table {table}").stdout)
        assert list(records[0]) == list(wanted.to_frame(table))


@pytest.mark.parametrize(
    "make",
    [
        model_of,
        lambda: replace(model_of(), profile=None),
        lambda: RuleModel.from_rules([], *rows(0)),
        lambda: model_of("first-match", classes=3),
    ],
    ids=["card", "no profile", "no rules", "three classes"],
)
@pytest.mark.parametrize("size", [1, 300])
def test_every_format_and_the_page_keep_users_text_as_text(files, make, size):
    save(make())
    files[:size].to_csv("new.csv", index=False)
    for format in ("latex", "markdown"):
        assert "<b>" not in run(f"m.json new.csv -t bad --format {format} --report r.html").stdout
    page = Path("r.html").read_text(encoding="utf-8")
    assert page.count("<svg") >= 3
    assert "nan" not in page.replace("dominant", "")
    assert '"<b>"' not in page
    assert ("&lt;b&gt;" in page) == bool(len(make()))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-t outcome", "Name the class column with --target"),
        ("-t plan", "has another use"),
        ("--positive 3", "unknown positive class"),
        ("--weight plan", "numbers from 0 up"),
        ("--report new.csv", "is an input"),
    ],
)
def test_refusals(files, flags, message):
    assert message in run(f"m.json new.csv {flags}", code=2).stderr
