"""A card in the report of `fit`."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import rulelab
from rulelab import Condition, Rule, RuleModel
from rulelab.data.dataset import Dataset
from rulelab.data.task import Role, Task
from rulelab.evaluation.left_out import left_out
from rulelab.evaluation.recurrence import correlations, recurrence
from rulelab.evaluation.unseen import Validation
from rulelab.reports.html.model import model_report
from rulelab.statistics.intervals import Interval
from tests.reports.test_html import words

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(4000, 3)), columns=["used", "missed", "noise"]).round(2)
X["copy"] = np.where(X.used > 0, "high", "low")
X["code"] = RANDOM.integers(0, 800, len(X)).astype(str).astype(object) + "x"
Y = pd.Series(RANDOM.random(len(X)) < expit(2 * (X.used > 0) + 0.6 * X.missed - 2), name="y")


def banded(cuts, column="used", sign=1, y=Y, **more):
    ends = [Condition(column, "in", pair) for pair in zip(cuts, [*cuts[1:], 9], strict=False)]
    rules = [Rule([end], True, weight=sign * n) for n, end in enumerate(ends, 1)]
    return RuleModel.counted(rules, Task.of(X, y), "points", **more)


def report(model, weights=None, y=Y):
    learner, task = rulelab.Scorecard(), Dataset("made up", X, y).task()
    learner.rules_ = model
    weight = None if weights is None else Role("weight", weights)
    return model_report(learner, task.with_roles(weight=weight))


def test_left_out_columns_are_ranked_by_what_they_tell_and_not_by_their_labels():
    copy, missed = left_out(banded([0]), Task.of(X, Y))
    assert roc_auc_score(Y, Y.groupby(X.code).transform("mean")) > copy.alone
    assert (copy.column, missed.column) == ("copy", "missed")
    assert copy.alone == pytest.approx(roc_auc_score(Y, X.used > 0), abs=0.002)
    assert missed.alone == pytest.approx(roc_auc_score(Y, X.missed), abs=0.015)
    gain = roc_auc_score(Y, 2 * (X.used > 0) + 0.6 * X.missed) - roc_auc_score(Y, X.used > 0)
    assert (copy.adds, missed.adds) == pytest.approx((0, gain), abs=0.01)


def test_a_column_that_only_tells_groups_apart_is_not_strong():
    groups = pd.factorize(X.code)[0]
    y = np.random.default_rng(1).random(800)[groups] < 0.3
    assert [each.column for each in left_out(banded([0], y=y), Task.of(X, y))] == ["code"]
    assert left_out(banded([0], y=y), Task.of(X, y, groups=groups)) == []


def test_narrow_bands_recur_with_their_line():
    cuts = np.arange(-1, 1, 0.4).tolist()
    moved = banded([cut + 0.2 for cut in cuts])
    assert correlations(banded(cuts).covers(X), moved.covers(X))[:-1].max() < 0.6
    others = [moved, moved, banded(cuts, "noise"), banded(cuts, sign=-1), banded([])]
    assert recurrence(banded(cuts), others, X).tolist() == [2] * len(cuts)


def test_weighted_correlations_are_those_of_repeated_rows():
    values, times = X.iloc[:, :3].to_numpy() + Y.to_numpy()[:, None], np.arange(len(X)) % 3
    expected = np.corrcoef(values.repeat(times, axis=0).T)
    np.testing.assert_allclose(correlations(values, values, times), expected, atol=1e-5)


def test_each_band_is_drawn_at_its_weighted_rate():
    weights = np.where(X.missed > 0, 5.0, 1.0)
    page, rates = report(banded([0, 1]), weights), []
    for wording, own in [
        ("used <= 0 0", X.used <= 0),
        ("0 < used <= 1 +1", (X.used > 0) & (X.used <= 1)),
        ("1 < used <= 9 +2", X.used > 1),
    ]:
        rates.append(np.average(Y[own], weights=weights[own]))
        share = weights[own].sum() / weights.sum()
        assert f"{wording} {own.sum():,} {share:.1%} {rates[-1]:.1%}" in words(page)
    drawn = re.findall(r"width:([\d.]+)%;background.*?left:([\d.]+)%", page)[:3]
    base = np.average(Y, weights=weights)
    expected = [[100 * rate / max(rates), 100 * base / max(rates)] for rate in rates]
    np.testing.assert_allclose(np.array(drawn, dtype=float), expected, atol=0.06)
    assert re.search(r"copy \S+ \+0.0 already has it missed \S+ \S+ misses", words(page))


def test_given_rules_are_not_said_to_recur():
    learner, task = rulelab.Scorecard(rules=["used > 0"]), Dataset("made up", X, Y).task()
    learner.rules_ = model = banded([0])
    figures = {"Scorecard": {"ACC": Interval(70, 60, 80)}}
    learned = Validation("Scorecard", figures, None, "2 folds", [], [model, model])
    assert "2 of 2" in words(model_report(learner, task, validation=learned))
    shown = words(model_report(learner, task, validation=replace(learned, is_of_given_rules=True)))
    assert "2 of 2" not in shown
    assert "rules=1 given" in shown


def test_the_figures_follow_the_policies():
    model = banded([0], policies=[Rule([Condition("missed", ">", 1)], True)])
    said = (X.missed > 1) | (model.probabilities(X)[:, 1] > 0.5)
    shown = words(report(model))
    assert f"{(said == Y).mean():.1%} training accuracy" in shown
    assert f"1 missed > 1 True {(X.missed > 1).sum()} {Y[X.missed > 1].mean():.1%}" in shown
