"""The card's search knows its loss only as an object."""

import numpy as np
import pandas as pd
import pytest

from rulelab.data.target import Classes, Number
from rulelab.data.task import Task
from rulelab.learners.scorecard.choice import Chooser
from rulelab.learners.scorecard.losses import LOSSES, Loss
from rulelab.learners.scorecard.points import whole_points
from rulelab.learners.scorecard.polish import polished
from rulelab.learners.scorecard.sample import Sample
from rulelab.learners.scorecard.search import Budget
from rulelab.learners.scorecard.signs import clear_direction
from rulelab.learners.scorecard.teacher import Teacher
from rulelab.learners.scorecard.wording import conditions


class Amount(Number):
    loss = "squared error"


class SquaredError(Loss):
    def value(self, target, mass, scores):
        return float(mass @ (scores**2 / 2 - target * scores))

    def constant(self, target, mass):
        return float(mass @ target**2 / 2)

    def gradient_hessian(self, target, mass, scores):
        return mass * (scores - target), mass

    def link(self, means):
        return means

    def inverse_link(self, scores):
        return scores


@pytest.mark.parametrize("name", LOSSES)
def test_derivatives_and_start_agree_with_the_value(name):
    loss, (target, mass, means) = LOSSES[name], np.random.default_rng(0).uniform(0.1, 0.9, (3, 9))
    scores, step = loss.link(means), 1e-4
    assert loss.inverse_link(scores) == pytest.approx(means)
    below, at, above = (
        np.array([loss.value(target, mass, scores + way * step * row) for row in np.eye(9)])
        for way in (-1, 0, 1)
    )
    gradient, hessian = loss.gradient_hessian(target, mass, scores)
    assert gradient == pytest.approx((above - below) / (2 * step), abs=1e-6)
    assert hessian == pytest.approx((above - 2 * at + below) / step**2, abs=1e-5)
    level = np.full(9, loss.start(target, mass))
    assert loss.gradient_hessian(target, mass, level)[0].sum() == pytest.approx(0, abs=1e-9)


def test_classes_name_a_loss():
    assert Classes.loss in LOSSES


@pytest.mark.parametrize("rows", [1_500, 12_000])
def test_a_squared_error_finds_planted_amounts(monkeypatch, rows):
    monkeypatch.setitem(LOSSES, Amount.loss, SquaredError())
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(10, size=(rows, 4)), columns=["a", "b", "c", "noise"])
    X["job"] = rng.choice(list("uvwxyz"), rows)
    planted = {
        "a > 6": (X["a"] > 6, 3),
        "job is one of u, x": (X["job"].isin(["u", "x"]), -2),
        "b > 4 and c <= 3": ((X["b"] > 4) & (X["c"] <= 3), 4),
    }
    mean = 10 + sum(amount * holds.to_numpy() for holds, amount in planted.values())
    task = Task.checked(X, Amount(mean + rng.normal(size=rows)), np.ones(rows, bool))
    sample = Sample.of(task, None, "auto", rng)
    y = sample.task.y.astype(np.float32)
    trends = {c.name: clear_direction(c, y, sample.weights) for c in sample.binned.columns}
    assert trends == {"a": 1, "b": 1, "c": -1, "noise": 0, "job": 0}

    card, _ = Chooser(sample, 1, Budget(3, 20, 3), rng).rules(y, np.array([*trends.values()]))
    card = polished(card, sample.task, task, task.y)
    said = [sorted(map(str, conditions(card.binned, b, task.table, ()))) for b in card.bodies]
    bodies = list(map(" and ".join, said))
    amounts = {body: amount for body, (_, amount) in planted.items()}
    assert dict(zip(bodies, card.fit.weights[1:], strict=True)) == pytest.approx(amounts, abs=0.2)
    assert dict(zip(bodies, whole_points(card.fit, card.objective), strict=True)) == amounts
    errors = card.fit.scores[card.patterns.of_row[:rows]] - y
    assert errors.std() == pytest.approx(1, abs=0.05)
    if len(card.patterns.of_row) == rows:
        assert card.fit.loss == pytest.approx(errors @ errors / 2, rel=0.001)


def test_the_teacher_of_a_number_comes_near_its_true_mean(monkeypatch):
    monkeypatch.setitem(LOSSES, Amount.loss, SquaredError())
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(600, 4)), columns=list("abcd"))
    y = 10 + X["a"] + np.sin(2 * X["b"]) + rng.normal(size=len(X))
    task = Task.checked(X, Amount(y.to_numpy()), np.ones(len(X), bool))
    sample = Sample.of(task, None, "auto", rng)
    soft = Teacher(sample, 300, rng).soft_labels(sample.task.y.astype(np.float32), trees=80)
    true = (10 + X["a"] + np.sin(2 * X["b"])).to_numpy()[sample.task.places]
    assert np.mean((soft.means[: len(X)] - true) ** 2) < 0.3  # that of the labels is 1
