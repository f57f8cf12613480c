"""The card's search knows its loss only as an object."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_tweedie_deviance

from rulelab.data.target import Number
from rulelab.data.task import Task
from rulelab.learners.scorecard.brief import Brief
from rulelab.learners.scorecard.card import Draft
from rulelab.learners.scorecard.directions import clear_direction
from rulelab.learners.scorecard.losses import LOSSES, Poisson, Squared
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.points import whole_points
from rulelab.learners.scorecard.pruning import Budget
from rulelab.learners.scorecard.sample import Sample
from rulelab.learners.scorecard.stepwise import UNLIMITED
from rulelab.learners.scorecard.wording import banded


@pytest.mark.parametrize("loss", LOSSES.values(), ids=type)
def test_derivatives_and_start_agree_with_the_value(loss):
    target, mass, means = np.random.default_rng(0).uniform(0.1, 0.9, (3, 9))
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


@pytest.mark.parametrize("rows", [1_500, 12_000])
@pytest.mark.parametrize(("loss", "power", "unit"), [(Squared(), 0, 1), (Poisson(), 1, 0.3)])
def test_another_loss_finds_planted_amounts(loss, power, unit, rows):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(10, size=(rows, 4)), columns=["a", "b", "c", "noise"])
    X["job"] = rng.choice(list("uvwxyz"), rows)
    planted = {
        "a > 6": (X["a"] > 6, 3),
        "job is one of u, x": (X["job"].isin(["u", "x"]), -2),
        "b > 5 and c <= 3": ((X["b"] > 5) & (X["c"] <= 3), 4),
    }
    scores = 1 + unit * sum(amount * holds.to_numpy() for holds, amount in planted.values())
    y = rng.poisson(np.exp(scores)) * 1.0 if power else rng.normal(scores)
    task = Task.checked(X, Number(y), np.ones(rows, bool))
    sample = Sample.of(task, None, "auto", rng)
    y = sample.task.y.astype(np.float32)
    trends = {c.name: clear_direction(c, y, sample.weights) for c in sample.binned.columns}
    assert trends == {"a": 1, "b": 1, "c": -1, "noise": 0, "job": 0}

    columns = [*zip(sample.binned.columns, trends.values(), strict=True)]
    budget = Budget(12, UNLIMITED, UNLIMITED, 3)
    rows, brief = Objective.of(loss, y, sample.weights), Brief((), {}, True, budget)
    draft = Draft.of(sample.task.table, columns, rows, brief)
    card = draft.found
    assert np.std(card.fit.scores - scores[sample.task.places]) < 0.2 * unit
    deviance = mean_tweedie_deviance(y, loss.inverse_link(card.fit.scores), power=power)
    assert card.fit.loss == pytest.approx(sample.weights.sum() * deviance / 2, rel=0.001)
    points = whole_points(draft.levels(), 0.02 * card.fit.loss)
    rules = banded(card, points, task.table, (), adds_up=False)
    found = {" and ".join(sorted(map(str, body))): own for body, own in rules}
    assert found == {body: amount for body, (_, amount) in planted.items()}
