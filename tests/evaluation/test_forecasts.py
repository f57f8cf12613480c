"""`evaluate` for a number and for a time to an event, on cards that are written by hand."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import rulelab
from rulelab import Condition, InputError, Rule, RuleModel
from rulelab.data.task import Task
from rulelab.rules.model_file import SavedModel
from rulelab.rules.readouts import Amounts, Margins, Risks
from tests.evaluation.test_assessment import model_of
from tests.shell import run, table

TESTS = [Condition("age", ">", 60), Condition("age", ">", 40), Condition("plan", "=", "<b>")]
TIMES = tuple(np.arange(1.0, 401))
AMOUNTS = Amounts("cost", -50, -50, 250, 0, Margins((), (82,), (82,)))
RISKS = Risks("days", "died", (50, 200), 0.5, TIMES, tuple(np.divide(TIMES, 600)), 400, 3)
OUTCOME = {"cost": "cost", "days": ["died", "days"]}


def rows(seed, size=1000):
    """Both cards are true of them."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"age": random.integers(20, 80, size)})
    X["plan"], X["w"] = random.choice(["<b>", "c"], size), random.integers(1, 4, size)
    X["total"] = total = 1 * (X["age"] > 60) + (X["age"] > 40) + (X["plan"] == "<b>")
    lasts, followed = random.exponential(600 / np.exp(total / 2)), random.uniform(0, 400, size)
    X["cost"] = (100 * total - 50 + random.normal(0, 50, size)).round(1)
    return X.assign(days=np.ceil(np.minimum(lasts, followed)), died=lasts <= followed)


def card(readout, tests=TESTS, weights=None):
    X, worth = rows(0), 100 if isinstance(readout, Amounts) else 1
    y = X[OUTCOME[readout.target]]
    task = Task.of_kind(readout.kind, X[["age", "plan"]], y, weights)
    rules = [Rule([test], readout.target, weight=worth) for test in tests]
    return RuleModel.totalled(rules, task, readout).profiled(task)


def evaluated(readout, X, **options):
    return rulelab.evaluate(card(readout), X, X[OUTCOME[readout.target]], **options)


def verdicts(readout, X, **options):
    return evaluated(readout, X, **options).summary.set_index("topic")["verdict"].to_dict()


def kaplan_meier(X, at):
    times = stats.CensoredData.right_censored(X["days"], ~X["died"])
    return float(stats.ecdf(times).cdf.evaluate(at))


def test_a_numbers_measures_and_bands_follow_the_weights():
    X = rows(1)
    found, said = evaluated(AMOUNTS, X, sample_weight=X["w"]), 100 * X["total"] - 50
    how, is_covered = {"sample_weight": X["w"]}, (X["cost"] - said).abs() <= 82
    assert found.metrics["value"][:4].to_dict() == pytest.approx(
        {
            "R2": 100 * metrics.r2_score(X["cost"], said, **how),
            "MAE": metrics.mean_absolute_error(X["cost"], said, **how),
            "RMSE": metrics.mean_squared_error(X["cost"], said, **how) ** 0.5,
            "COVERAGE": 100 * np.average(is_covered, weights=X["w"]),
        }
    )
    assert found.bands["predicted"].tolist() == [250, 150, 50, -50]
    for band in found.bands.itertuples():
        weights = X["w"] * (said == band.predicted)
        wanted = [np.average(each, weights=weights) for each in (X["cost"], is_covered)]
        assert [band.observed, band.covered] == pytest.approx(wanted)


def test_risks_are_set_beside_scipys_kaplan_meier():
    X = rows(1)
    found, again = evaluated(RISKS, X, sample_weight=X["w"]), X.loc[X.index.repeat(X["w"])]
    for line in found.horizons.itertuples():
        risks = 1 - np.exp(-line.horizon / 600 * np.exp(again["total"] / 2))
        assert line.predicted == pytest.approx(risks.mean(), abs=5e-4)
        assert line.observed == pytest.approx(kaplan_meier(again, line.horizon))
        assert line.at_risk == (X["days"] >= line.horizon).sum()
    wanted = [kaplan_meier(again[again["total"] == total], 200) for total in (3, 2, 1, 0)]
    assert found.bands["observed"].tolist() == pytest.approx(wanted)
    assert evaluated(RISKS, X, at=[30, 10]).horizons["horizon"].tolist() == [10, 30]


@pytest.mark.parametrize(
    ("readout", "figure"),
    [(AMOUNTS, lambda X: X["cost"].mean()), (RISKS, lambda X: kaplan_meier(X, 200))],
)
def test_a_lines_bands_then_and_now(readout, figure):
    found = evaluated(readout, rows(1)).rules.set_index("rule").loc["40 < age <= 60"]
    for column, X in (("observed_then", rows(0)), ("observed", rows(1))):
        assert found[column] == pytest.approx(figure(X[X["age"].between(41, 60)]), rel=1e-5)
    same = evaluated(readout, rows(0))
    assert same.stability["psi"].tolist() == [0, 0, 0]
    assert same.summary["verdict"][0] == "not new"
    X = rows(1)
    weighed = card(readout, weights=rows(0)["w"]), X, X[OUTCOME[readout.target]]
    assert "Give these rows their weights" in str(rulelab.evaluate(*weighed))
    assert rulelab.evaluate(*weighed, sample_weight=X["w"]).rules["observed_then"].notna().all()


def test_the_verdicts_on_a_number():
    X = rows(1)
    fine = ["beats the mean", "as predicted", "as promised", "stable", "no change seen"]
    assert [*verdicts(AMOUNTS, X).values()] == fine
    dearer = verdicts(AMOUNTS, X.assign(cost=X["cost"] + 60 * (X["plan"] == "c")), by="plan")
    topics = ("calibration", "interval", "bands", "segments")
    assert [dearer[topic] for topic in topics] == ["too low", "too narrow", "changed", "1 off"]
    shrunk = X.assign(cost=X["cost"] - 50 * (X["total"] - X["total"].mean()))
    assert verdicts(AMOUNTS, shrunk)["calibration"] == "too extreme"
    assert verdicts(AMOUNTS, X.assign(cost=-X["cost"]))["accuracy"] == "worse than the mean"
    assert verdicts(AMOUNTS, X[:5])["calibration"] == "too few rows to tell"
    assert verdicts(AMOUNTS, X[X["age"] > 55])["shift"] == "large shift"


@pytest.mark.parametrize("size", [1, 2, 10])
def test_a_few_rows_do_not_change_a_bands_mean(size):
    for seed in range(1, 6):
        assert verdicts(AMOUNTS, rows(seed, size))["bands"] == "no change seen"


def test_rows_that_lack_the_rare_large_values_are_no_alarm():
    """One row in 25 costs 1,000 more than the others, and these 50 happen to have none."""
    X = rows(1, 50)
    X["cost"] = 100 * X["total"] - 90 + X["w"] - 2
    said = verdicts(replace(AMOUNTS, most=1250), X, by="plan")
    assert "too high" not in said["calibration"]
    assert said["segments"] == "as predicted"


def test_the_verdicts_on_a_time_to_an_event():
    X = rows(1)
    assert [*verdicts(RISKS, X).values()] == ["weak", "as predicted", "stable", "no change seen"]
    cured = verdicts(RISKS, X.assign(died=X["died"] & (X["plan"] == "c")), by="plan")
    topics = ("calibration", "bands", "segments")
    assert [cured[topic] for topic in topics] == ["too high", "changed", "1 off"]
    blind = verdicts(RISKS, X.assign(**rows(2)[["died", "days"]]))
    assert (blind["ranking"], blind["calibration"]) == ("within chance", "too extreme")


@pytest.mark.parametrize(("end", "horizon"), [(120, 50), (30, 20)])
def test_a_short_follow_up_is_judged_as_far_as_it_goes(end, horizon):
    X = rows(1)
    found = evaluated(
        RISKS, X.assign(days=X["days"].clip(0, end), died=X["died"] & (X["days"] <= end))
    )
    said, risks = found.summary.set_index("topic")["verdict"], found.horizons.set_index("horizon")
    assert (said["follow-up"], said["bands"]) == ("short", "not tested")
    assert risks["observed"].dropna().to_dict() == pytest.approx(
        {horizon: kaplan_meier(X, horizon)}
    )
    assert found.metrics.loc[["CINDEX", "IBS"]].notna().all(axis=None)


def test_events_where_none_were_expected():
    late = replace(RISKS, times=(300.0,), hazards=(0.5,))
    assert verdicts(late, rows(1))["calibration"] == "too low"


def test_no_events_leave_the_calibration():
    said = verdicts(RISKS, rows(1).assign(died=False))
    assert [*said.values()][:3] == ["none", "unknown", "too high"]


@pytest.mark.parametrize("readout", [AMOUNTS, RISKS])
def test_copies_in_one_group_add_no_certainty(readout):
    X = rows(1)
    again = X.loc[X.index.repeat(3)]
    once, copied = evaluated(readout, X), evaluated(readout, again, groups=again.index)
    for frames in ((once.metrics[:2], copied.metrics[:2]), (once.bands, copied.bands)):
        np.testing.assert_allclose(*(frame[["low", "high"]] for frame in frames), rtol=0.01)


def test_a_difference_is_paired_and_has_one_horizon():
    X = rows(1)
    found = evaluated(AMOUNTS, X, against=card(AMOUNTS, TESTS[:2])).against.loc["MAE"]
    errors = X["cost"] - (100 * X["total"] - 50)
    wanted = stats.ttest_rel(errors.abs(), (errors + 100 * (X["plan"] == "<b>")).abs())
    assert [found["low"], found["high"]] == pytest.approx([*wanted.confidence_interval()])
    twin = evaluated(RISKS, X, against=card(replace(RISKS, horizons=(20,))))
    assert twin.against["difference"].tolist() == [0, 0]


def test_what_is_for_another_target_is_refused_in_python():
    X = rows(1)
    for options in ({"positive": 1}, {"cost_fn": 2}, {"at": 5}, {"against": card(RISKS)}):
        with pytest.raises(InputError, match="but the model predicts a number"):
            evaluated(AMOUNTS, X, **options)
    with pytest.raises(InputError, match="is for a class"):
        evaluated(RISKS, X).to_frame("cutoffs")
    with pytest.raises(InputError, match="its event is 'left', but the model's is 'died'"):
        evaluated(RISKS, X, against=card(replace(RISKS, event="left")))


@pytest.fixture
def new(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    models = {"cost": card(AMOUNTS), "days": card(RISKS), "bad": model_of()}
    models["old"] = replace(card(AMOUNTS, []), readout=replace(AMOUNTS, target="price"))
    for name, model in models.items():
        SavedModel.of(model, algorithm="scorecard", params={}).write(f"{name}.json")
    X = rows(1, 300)
    X.to_csv("new.csv", index=False)
    return X


@pytest.mark.parametrize("readout", [AMOUNTS, RISKS])
def test_the_command_needs_no_flags_and_gives_pythons_figures(new, readout):
    model, by = f"{readout.target}.json", ("--by", "plan", "--weight", "w")
    assert run("evaluate", model, "new.csv").stdout == f"{evaluated(readout, new)}\n"
    wanted = evaluated(readout, new, by="plan", sample_weight=new["w"])
    pd.testing.assert_frame_equal(
        table("evaluate", model, "new.csv", "--format", "csv", *by), wanted.segments
    )
    for name in ("summary", "bands", "rules", "stability"):
        text = run("evaluate", model, "new.csv", "--format", "json", "--table", name).stdout
        assert list(json.loads(text)[0]) == list(wanted.to_frame(name))


def test_the_event_is_read_as_it_was_named_in_training(new):
    wanted = run("evaluate", "days.json", "new.csv").stdout
    coded = new.assign(died=np.where(new["died"], 2, new.index % 2))
    saved = SavedModel.read("days.json")
    reading = saved.reading.model_copy(update={"events": ("2",)})
    saved.model_copy(update={"reading": reading}).write("days.json")
    coded.to_csv("coded.csv", index=False)
    assert run("evaluate", "days.json", "coded.csv").stdout == wanted
    assert run("evaluate", "days.json", "coded.csv", "--event", "died=1").stdout != wanted
    assert "no row has died = 2" in run("evaluate", "days.json", "new.csv").stderr
    new.rename(columns={"days": "t", "died": "e"}).to_csv("other.csv", index=False)
    assert run("evaluate", "days.json", "other.csv", "-t", "t", "--event", "e").stdout == wanted
    error = run("evaluate", "days.json", "other.csv", code=2).stderr
    assert "with --target. Name the event column with --event" in error


def test_a_target_in_another_currency_is_refused(new):
    for name, sign in (("dollars.csv", "$"), ("euros.csv", "€")):
        new[["age"]].assign(cost=sign + new["cost"].abs().astype(str)).to_csv(name, index=False)
    run("fit", "dollars.csv", "--no-validate", "-o", "m.json")
    assert "not new" in run("evaluate", "m.json", "dollars.csv", "--table", "summary").stdout
    assert "is in €, but was in $" in run("evaluate", "m.json", "euros.csv", code=2).stderr


@pytest.mark.parametrize("model", ["cost.json", "days.json"])
@pytest.mark.parametrize(
    "change",
    [lambda X: X, lambda X: X[:1], lambda X: X.assign(cost=0, died=0), lambda X: X.assign(days=0)],
    ids=["all", "one row", "no events", "times of 0"],
)
def test_the_text_and_the_page_of_any_rows(new, model, change):
    change(new).to_csv("new.csv", index=False)
    flags = "--by", "plan", "--against", model, "--report", "r.html"
    text, page = run("evaluate", model, "new.csv", *flags).stdout, Path("r.html").read_text("utf-8")
    for shown in (text, page):
        assert not re.search(r"\b(nan|inf|Cut-offs)\b", shown)
    assert "<svg" in page
    assert ("Rows at risk" in page) == (model == "days.json")
    assert "&lt;b&gt;" in page
    assert '"<b>"' not in page


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("cost.json --positive 1", "--positive is for a class, but the model predicts a number"),
        ("days.json --cost-fn 5", "--cost-fn is for a class"),
        ("days.json --table cutoffs", "--table cutoffs is for a class"),
        ("cost.json --table horizons", "is for a time to an event"),
        ("bad.json --event died", "--event is for a time to an event"),
        ("bad.json --metric RMSE", "RMSE is for a number, but the model predicts a class"),
        ("cost.json --metric MAE,AUC", "AUC is for a class"),
        ("days.json --metric coverage", "such as CINDEX, IBS"),
        ("cost.json --against bad.json", "it predicts a class"),
        ("cost.json --against old.json", "its target is 'price', but the model's is 'cost'"),
        ("days.json --by died", "is the event"),
        ("days.json --at 999", "past the follow-up"),
        ("days.json -t cost", "is negative"),
        ("days.json --event total", "must have two values"),
    ],
)
def test_refusals(new, line, message):
    model, *flags = line.split()
    assert message in run("evaluate", model, "new.csv", *flags, code=2).stderr
