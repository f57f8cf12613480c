"""The table of cut-offs, and cut-offs by a limit, against plain counting."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rulelab
from rulelab import Condition, InputError, Rule, RuleLearner, RuleModel
from rulelab.evaluation.operating_point import (
    Costs,
    FlagShare,
    MinPrecision,
    best_operating_point,
    scaled,
)
from tests.evaluation.test_assessment import RULES, model_of, rows, save
from tests.shell import run, table

POLICIES = (Rule([Condition("debt", "<=", 0.02)], "1"), Rule([Condition("debt", ">", 0.97)], "0"))
WEIGHTS = np.resize([1, 2, 5], 1500)


def flagged(model, X, cutoff):
    own = model.probabilities(X)[:, 1] >= cutoff
    return (own | (X["debt"] <= 0.02)) & (X["debt"] <= 0.97) if model.policies else own


@pytest.mark.parametrize("policies", [(), POLICIES])
@pytest.mark.parametrize("combiner", ["points", "summed-counts"])
def test_each_line_counts_the_rows_from_its_cut_off_up(combiner, policies):
    model, (X, y) = replace(model_of(combiner), policies=policies), rows(1)
    found = rulelab.evaluate(model, X, y, sample_weight=WEIGHTS, cost_fp=2, cost_fn=7).cutoffs
    assert found["cutoff"].tolist() == sorted({*model.probabilities(X)[:, 1]}, reverse=True)
    for cutoff, *figures in found.itertuples(index=False):
        own, bad = flagged(model, X, cutoff), y == "1"
        shares = (own, None), (bad, own), (own, bad), (2 * (own & ~bad) + 7 * (bad & ~own), None)
        wanted = [np.average(of, weights=WEIGHTS * (1 if w is None else w)) for of, w in shares]
        assert figures == pytest.approx([own.sum(), *wanted])


@pytest.mark.parametrize("policies", [(), POLICIES])
@pytest.mark.parametrize("prior", [None, 0.05])
@pytest.mark.parametrize("combiner", ["points", "first-match"])
def test_a_limit_gets_the_most_rows_that_keep_it(combiner, prior, policies):
    model, (X, y) = replace(model_of(combiner), policies=policies), rows(0)
    bad, weights = (y == "1").to_numpy(), WEIGHTS
    if prior:
        weights = weights * np.where(bad, prior / weights[bad].sum(), 0.95 / weights[~bad].sum())
    sets = [flagged(model, X, cutoff) for cutoff in [2, *np.unique(model.probabilities(X)[:, 1])]]
    sets = [own for own in sets if own.any()]
    for limit in (0.01, 0.03, 0.2, 0.35, 0.6, 0.999):
        kept = {
            FlagShare: [own for own in sets if np.average(own, weights=weights) <= limit],
            MinPrecision: [own for own in sets if np.average(bad, weights=weights * own) >= limit],
        }
        for kind, allowed in kept.items():
            arguments = model, "1", kind(limit, prior), X, y, WEIGHTS
            if not allowed:
                with pytest.raises(InputError, match="no cut-off") as refusal:
                    best_operating_point(*arguments)
                offered = float(str(refusal.value).partition("Pass --")[2].split()[1])
                best_operating_point(model, "1", kind(offered, prior), X, y, WEIGHTS)
                continue
            chosen = best_operating_point(*arguments).rules
            said = chosen.decided(X, chosen.probabilities(X)) == 1
            np.testing.assert_array_equal(said, max(allowed, key=np.sum))


class Fixed(RuleLearner):
    def learn(self, task):
        return RuleModel.counted(RULES, task, "points")


def test_each_fold_sets_its_own_cut_off_and_one_that_falls_short_is_counted():
    X, y = rows(0, 300)
    X.loc[:49, ["debt", "plan"]] = 0.9, "<b>"  # half of the first training rows tie at the top
    found = rulelab.validate(Fixed(), X, y, flag_share=0.35, positive="1", folds=2, time=X.index)
    parts = zip(found.models, (X[100:200], X[200:]), strict=True)
    said = np.concatenate([model.predicted(model.probabilities(own)) for model, own in parts]) == 1
    bad, figures = (y[100:] == "1").to_numpy(), found.figures["Fixed"]
    wanted = 100 * np.array([said.mean(), bad[said].mean(), said[bad].mean()])
    assert [figures[name].value for name in ("SHARE", "PRECISION", "RECALL")] == pytest.approx(
        wanted
    )
    assert found.accuracy.value == pytest.approx(100 * (said == bad).mean())
    assert "In 1 of 2 no cut-off met the aim" in str(found)
    assert "accuracy" not in str(found)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = rows(1, 400)
    X.join(y).to_csv("a.csv", index=False)


def test_the_command_keeps_its_limit_and_saves_its_scale(files):
    flags = ["--flag-share", "20%", "--scale", "600:50:20", "--no-validate", "-o", "m.json"]
    run("fit", "a.csv", *flags)
    said = table("predict", "m.json", "a.csv")
    lines = table("evaluate", "m.json", "a.csv", "--table", "cutoffs", "--format", "csv")
    assert list(lines) == ["cutoff", "flagged", "share", "precision", "recall", "cost"]
    own = said[said["prediction"] == 1]
    assert len(own) == lines["flagged"][lines["share"] <= 0.2].max()
    text = run("evaluate", "m.json", "a.csv", "--table", "cutoffs").stdout
    (line,) = (line.split() for line in text.splitlines() if "the model's" in line)
    score = 600 + 20 * np.log2((1 / own["p_1"].min() - 1) / 50)
    assert line[2:4] == [f"{score:.0f}", str(len(own))]


def test_costs_are_the_models_unless_given(files):
    save(best_operating_point(model_of(), "1", Costs(2, 9)).rules)
    share = (pd.read_csv("a.csv")["bad"] == 1).mean()

    def cost_of_flagging_all(*flags):
        text = run("evaluate", "m.json", "a.csv", "--table=cutoffs", "--format=json", *flags).stdout
        return pd.read_json(io.StringIO(text))["cost"].iloc[-1]

    assert cost_of_flagging_all() == pytest.approx(2 * (1 - share))
    assert cost_of_flagging_all("--cost-fp", 3) == pytest.approx(3 * (1 - share))
    assert cost_of_flagging_all("--positive", 0) == pytest.approx(9 * share)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--flag-share 5", "For 5%, write 0.05"),
        ("--min-precision 80", "For 80%, write 0.8"),
        ("--flag-share nan", "must be above 0"),
        ("--flag-share 0,05", "Write it as 0.05"),
        ("--flag-share 0.1 --min-precision 0.5", "each set the cut-off"),
        ("--min-precision 0.5 --cost-fp 2", "--min-precision and --cost-fp each"),
        ("--scale 600:50", "--scale: a scale is three numbers"),
        ("--flag-share 0.1 -t plan", "Set one against the rest with --positive"),
        ("--scale 600:50:20 -t plan", "--scale needs two classes"),
    ],
)
def test_refusals(files, flags, message):
    assert message in run("fit", "a.csv", *flags.split(), code=2).stderr


def test_only_a_single_card_has_a_scale_and_a_limit_needs_rows():
    for model in (model_of("first-match"), model_of(classes=3)):
        with pytest.raises(InputError, match="--scale needs a"):
            scaled(model, "600:50:20")
    with pytest.raises(InputError, match="Give X and y"):
        best_operating_point(model_of(), "1", FlagShare(0.5))


@pytest.mark.parametrize(("rate", "falls_short"), [(0.1, True), (0.9, False)])
def test_a_precision_that_only_the_training_rows_bear_out_is_remarked_on(rate, falls_short):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((600, 4)), columns=list("abcd"))
    y = rng.random(len(X)) < np.where(X["a"] > 0.7, rate, 0.1)
    found = rulelab.validate(rulelab.PRIE(), X, y, min_precision=0.6)
    assert ("falls short of the aim" in str(found)) == falls_short
