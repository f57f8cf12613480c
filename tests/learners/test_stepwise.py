"""The card's search and its rounding, against plain linear algebra and brute force."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from scipy.special import expit

from rulelab import InputError
from rulelab.data.task import Task
from rulelab.learners.scorecard.axes import inside
from rulelab.learners.scorecard.card import _plain_lines
from rulelab.learners.scorecard.grid import Grid, Steps
from rulelab.learners.scorecard.interactions import Interactions
from rulelab.learners.scorecard.objective import Objective
from rulelab.learners.scorecard.points import Levels, whole_points
from rulelab.learners.scorecard.sample import Sample
from rulelab.learners.scorecard.stepwise import UNLIMITED, Limits, Offers, improve
from tests.learners.planted import tangled
from tests.tables import seeds

NOTHING = np.empty(0, int)


class Quadratic:
    """The loss about two steps of small weight, as a ridge regression on the rows themselves."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        X, y = tangled(seed, rows=250)
        X["tags"] = pd.Series([set(rng.choice(list("pqr"), 2)) for _ in y])
        X["one"] = np.where(rng.random(len(y)) < 0.3, np.nan, 1)
        sample = Sample.of(Task.of(X, y, rng.uniform(1, 3, len(y))), None, 6, rng)
        y, mass = sample.task.y.astype(np.float32), sample.weights
        self.objective = Objective.of(sample.loss, y, mass)
        columns = [(column, 0) for column in sample.binned.columns]
        self.grid = grid = Grid(_plain_lines(columns, self.objective))
        self.terms = rng.choice(grid.lines["first"], 2, replace=False).tolist()
        self.fit = self.objective.at(grid.design(self.terms), rng.uniform(-0.3, 0.3, 3))
        self.card = Steps(grid, self.terms, self.objective, self.fit)
        self.sweep = self.card.sweep(40)
        self.holds = grid.design(range(len(grid.steps)))[1:].astype(float)
        chances = expit(self.fit.scores.astype(float))
        self.gradient, self.hessian = mass * (y - chances), mass * chances * (1 - chances)

    @property
    def taken(self):
        return self.sweep.terms[1 : self.sweep.size[0]].tolist()

    def solved(self, terms):
        """The design, the inverse of the Hessian, the best weights, and the nats that they save."""
        design = np.vstack([np.ones_like(self.hessian), self.holds[terms]])
        ridges = np.diag(self.objective.ridges(np.zeros(len(design))))
        inverse = np.linalg.inv(design * self.hessian @ design.T + ridges)
        aim = design @ (self.gradient + self.hessian * self.fit.scores)
        return design, inverse, inverse @ aim, aim @ inverse @ aim / 2

    def offers(self, penalties):
        return Offers(self.grid.lines.copy(), 0 * penalties, penalties, 0 * penalties, turn=0.0)

    def nests(self, new, terms):
        """Whether a step lies apart from, within or around each other of its column."""
        axes, own = self.grid.steps["axis"], self.holds[new]
        others = [self.holds[term] for term in terms if axes[term] == axes[new]]
        return new not in terms and all(own @ o in (0, own.sum(), o.sum()) for o in others)


@settings(max_examples=15)
@given(seeds)
def test_the_sweep_equals_a_fresh_regression_after_any_steps_come_and_go(seed):
    case = Quadratic(seed)
    sweep, ridge, seen = case.sweep, case.objective.ridge, set()
    for _ in range(5):
        seen.add(frozenset(case.taken))
        design, inverse, weights, _ = case.solved(case.taken)
        size, shared = len(design), design * case.hessian @ case.holds.T
        left = case.gradient + case.hessian * (case.fit.scores - weights @ design)
        curvatures = case.holds @ case.hessian + ridge - (shared * (inverse @ shared)).sum(axis=0)
        free = np.setdiff1d(np.arange(len(case.holds)), case.taken)
        assert sweep.weights[:size] == pytest.approx(weights, abs=1e-3)
        assert sweep.inverse[:size, :size] == pytest.approx(inverse, abs=1e-3)
        assert sweep.gradients[free] == pytest.approx((case.holds @ left)[free], abs=1e-3)
        assert sweep.curvatures[free] == pytest.approx(curvatures[free], abs=1e-3)
        offers = case.offers(case.rng.normal(0.5, 1, len(case.holds)))
        dropped = np.flatnonzero(case.rng.random(size - 1) < 0.4) + 1
        improve(sweep, offers, Limits(UNLIMITED, 12, UNLIMITED, 7), dropped)
    assert len(seen) > 2


@settings(max_examples=15)
@given(seeds)
def test_it_ends_where_no_step_that_is_added_swapped_or_dropped_pays(seed):
    case = Quadratic(seed)
    lines, most = case.rng.integers([2, 2], [6, 9]).tolist()
    offers = case.offers(case.rng.uniform(0.2, 1.5, len(case.holds)))
    improve(case.sweep, offers, Limits(lines, most, UNLIMITED, 7), NOTHING)

    def net(terms):
        is_allowed = len(terms) <= most and len({*case.grid.steps["line"][terms]}) <= lines
        return case.solved(terms)[-1] - offers.penalties[terms].sum() if is_allowed else -np.inf

    found = net(case.taken)
    assert found > -np.inf
    for old in [None, *case.taken]:
        rest = [term for term in case.taken if term != old]
        rivals = [[*rest, new] for new in range(len(case.holds)) if case.nests(new, rest)]
        assert max(map(net, [rest, *rivals])) < found + 0.2  # within which a swap is not made


@pytest.mark.parametrize("seed", range(5))
def test_with_room_for_one_step_it_takes_the_best(seed):
    case = Quadratic(seed)
    offers = case.offers(np.zeros(len(case.holds)))
    improve(case.sweep, offers, Limits(1, 1, UNLIMITED, 7), np.array([1, 2]))
    saved = {new: case.solved([new])[-1] for new in {*range(len(case.holds))} - {*case.terms}}
    (taken,) = case.taken
    assert saved[taken] == pytest.approx(max(saved.values()), abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_an_interaction_promises_what_a_regression_on_two_by_two_leaves(seed):
    case = Quadratic(seed)
    grid, cells = case.grid, np.array([[1, *sides] for sides in product([0, 1], repeat=2)])

    def saved(context, step):
        """What the sum of two effects leaves unexplained. Each cell has one more row, of 0."""
        places = (2 * case.holds[context] + case.holds[step]).astype(int)
        root = np.sqrt(np.bincount(places, case.hessian, 4) + 1)
        sums = np.bincount(places, case.gradient, 4)
        left = np.linalg.lstsq(cells * root[:, None], sums / root, rcond=None)[1].item()
        return left / 2 - grid.steps["penalty"][step]

    screen = Interactions(grid, len(grid.listed), 2, 0, set())
    found, _ = screen._screened(case.card, [(grid.stretch(term),) for term in case.terms])
    offers = [range(line["first"], line["stop"]) for line in grid.lines]
    best = [[max(0, *(saved(c, step) for step in own)) for own in offers] for c in case.terms]
    assert found == pytest.approx(np.array(best), abs=1e-3)
    assert found.max() > 0.5


def test_the_two_sides_of_a_line_on_several_columns_share_no_row():
    grid = Quadratic(0).grid
    stretches = map(grid.stretch, range(len(grid.steps)))
    sides = [(own, other) for own in stretches if (other := grid.axes[own.axis].opposite(own))]
    assert {grid.axes[own.axis].column.name for own, _ in sides} >= {"a", "flag", "kind", "one"}
    assert not any(inside(grid.axes, both).any() for both in sides)


def points(weights, fixed=None, constraints=(), curvature=None, slack=0.01):
    size = len(weights)
    curvature = 100 * np.eye(size) if curvature is None else curvature
    fixed = np.array(fixed or [None] * size, float)
    levels = Levels(np.array(weights), curvature, fixed, np.reshape(constraints, (-1, size)))
    return whole_points(levels, slack).tolist()


def test_points_are_the_smallest_that_keep_the_proportions():
    assert points([0.8, -1.6, 2.4]) == [1, -2, 3]
    assert points([0.2, 0.9, -0.5]) == [2, 9, -5]
    assert points([1.0, 1.1]) == [8, 9]
    assert points([1.0, 1.1], slack=1) == [1, 1]


def test_a_rare_outlier_does_not_round_the_rest_to_nothing():
    assert points([0.2, 0.4, 4], curvature=np.diag([1e4, 1e4, 0.01])) == [1, 2, 9]


def test_fixed_points_stay_and_set_the_scale():
    assert points([0.8, -1.6, 2.4], [2, None, None]) == [2, -4, 6]
    assert points([0.8, -1.6, 2.4], [None, -200, None]) == pytest.approx([100, -200, 300], rel=0.03)
    assert points([0.8, -1.6], [-1, 5]) == [-1, 5]


def test_bands_that_go_against_a_constraint_are_pooled():
    assert points([1.0, 2.5, 1.5], constraints=[[-1, 1, 0], [0, -1, 1]]) == [1, 2, 2]
    with pytest.raises(InputError, match="fixed points go against a direction"):
        points([1.0, 2.0], [3, 1], constraints=[[-1, 1]])


@given(seeds)
def test_any_points_keep_their_constraints_and_are_near_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    weights, constraints = np.sort(rng.normal(size=3)), np.diff(np.eye(3), axis=0)
    curvature = 100 * np.cov(rng.random((3, 200)) < 0.3)
    every = np.array([own for own in product(range(-9, 10), repeat=3) if any(own)], float)

    def saved(offers):
        return (offers @ curvature @ weights) ** 2 / (offers @ curvature * offers).sum(axis=-1)

    found = np.array(points(weights, None, constraints, curvature, slack=0))
    assert saved(found) > 0.99 * saved(every).max()
    turned = points(rng.permutation(weights), None, constraints, curvature)
    assert turned == sorted(turned)
    assert max(map(abs, [*found, *turned])) <= 9
