"""The steps that minimise a loss plus their penalties, within a budget.

Each round takes the loss as quadratic about the present fit, improves the steps on that, and refits
them on the loss itself. It stands only if it lowers the loss plus the penalties.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, islice
from math import ceil
from typing import NamedTuple

import numpy as np

from rulelab.engine.binned import NOMINAL
from rulelab.learners.scorecard.grid import Grid, Line
from rulelab.learners.scorecard.interactions import Interactions
from rulelab.learners.scorecard.objective import Objective, Solution
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.stepwise import Limits, Offers, improve
from rulelab.learners.scorecard.sweep import Sweep
from rulelab.progress import tracked

UNLIMITED = 1 << 30
_ROOM = 96  # steps that a round may add


class Budget(NamedTuple):
    """The most lines, rules and conditions on a card, and columns in a line."""

    lines: int
    rules: int
    conditions: int
    length: int


class Steps(NamedTuple):
    """`fit.weights[i + 1]` is the weight of the grid's step `terms[i]`."""

    grid: Grid
    terms: list[int]
    objective: Objective
    fit: Solution

    @property
    def nesting(self) -> np.ndarray:
        """Bands x steps. A step's band is its stretch less those within it, and has the weights of
        all the steps around it."""
        low, stop = (self.grid.steps[end][self.terms] for end in ("low", "stop"))
        return ((low[:, None] >= low) & (stop[:, None] <= stop)).astype(float)


def search(
    plain: Sequence[Line], given: Sequence[Line], objective: Objective, budget: Budget | None
) -> Steps:
    """A card of the `given` lines, and of any others on the columns of the `plain` ones.

    At first a step must pay its description length, which chance seldom does. Weaker steps join
    only if, taken together, those that are left are more than noise.
    """
    grid, start = Grid([*plain, *given]), objective.loss.start(objective.target, objective.mass)
    terms = np.flatnonzero(grid.steps["line"] >= len(plain)).tolist()
    fit = objective.fit(grid.design(terms), np.append(start, np.zeros(len(terms))))
    if not plain or not budget:
        return Steps(grid, terms, objective, fit)
    empty = objective.at(fit.design[:1], np.array([start]))
    state = _Search(Steps(grid, terms, objective, fit), len(plain), empty.loss, budget)
    state.round(SETTINGS.first_steps)
    state.settle()
    if excess := state.signal_left():
        state.relax(ceil(excess / SETTINGS.excess_a_line))
    state.interact()
    return state.card


class _Search:
    def __init__(self, card: Steps, plain: int, empty_loss: float, budget: Budget) -> None:
        """The first lines of the card's grid are `plain`, and the rest are given."""
        self._fixed, self._plain, self._budget = card.grid.listed, plain, budget
        self._closed = {line.columns for line in self._fixed[plain:]}
        self._empty_loss, self._is_strict = empty_loss, True
        self._joint = SETTINGS.joint + SETTINGS.joint_share * empty_loss
        self._take(card)

    def _take(self, card: Steps) -> None:
        self.card = card
        self._swept: tuple[Sweep, np.ndarray] | None = None

    def _sweep(self) -> tuple[Sweep, np.ndarray]:
        grid, terms, objective, fit = self.card
        self._swept = self._swept or grid.sweep(objective, fit, terms, _ROOM)
        return self._swept

    def _offers(self) -> Offers:
        grid = self.card.grid
        lines, steps = grid.lines.copy(), grid.steps
        penalties, loss = steps["penalty"] + SETTINGS.step, self._empty_loss
        if self._is_strict:
            penalties += steps["naming"] + np.log(2 * self._plain)
        else:
            penalties *= loss / (loss + SETTINGS.small_loss)
        penalties += SETTINGS.least_share * loss
        for at, line in enumerate(grid.listed):
            if at >= len(self._fixed):
                lines["penalty"][at] = self._joint * (len(line.columns) - 1)
            elif at < self._plain and line.columns in self._closed:
                penalties[lines["first"][at] : lines["stop"][at]] = np.inf
        return Offers(lines, steps["sign"].astype(float), penalties, np.empty(len(steps)))

    def settle(self) -> None:
        """Until a round changes little."""
        for _ in tracked(count(), "round"):
            if self.round() < SETTINGS.settled * self._empty_loss:
                return

    def round(self, most: int = _ROOM) -> float:
        """Improve the card by at most so many more steps, and return the nats that it saves."""
        before, offers, (sweep, _) = self.card, self._offers(), self._sweep()
        terms = _stepwise(
            sweep, offers._replace(penalties=offers.penalties.copy()), self._budget, most
        )
        if sorted(terms) == sorted(before.terms):
            return 0
        self._swept = None
        after = _refitted(before, terms, sweep.weights[: len(terms) + 1])
        saved = _cost(before, offers) - _cost(after, offers)
        if saved > 0:
            self._take(after)
        elif most > 1 and len(terms) > len(before.terms) + 1:
            return self.round((len(terms) - len(before.terms)) // 2)
        return saved

    def interact(self) -> None:
        """Offer lines on several columns, for as long as some are taken."""
        weights, length = self.card.objective.mass, self._budget.length
        interactions = Interactions(self._plain, length, weights, self._closed)
        for _ in range(SETTINGS.interaction_rounds * (length > 1)):
            grid, terms, objective, fit = before = self.card
            crossed, stats = self._sweep()[1], grid.aim(objective, fit)
            offered = interactions.lines(grid, terms, crossed, stats, SETTINGS.promise)
            if not (lines := [*islice(offered, SETTINGS.interactions)]):
                return
            self._offer(lines)
            if self.round() <= 0:
                self._take(before)
                return

    def _offer(self, new: Sequence[Line]) -> None:
        """Keep the fixed lines and those in use, and add these."""
        grid, terms, objective, fit = self.card
        own = grid.steps["line"][terms]
        kept = np.union1d(np.arange(len(self._fixed)), own)
        wider = Grid([*(grid.listed[at] for at in kept), *new])
        moved = wider.lines["first"][kept.searchsorted(own)] - grid.lines["first"][own]
        self._take(Steps(wider, (terms + moved).tolist(), objective, fit))

    def signal_left(self) -> float:
        """A score test of all columns at once. Each has the mean chi-square of its steps, which
        for noise is 1. Lists of labels were chosen by their means, so only single labels count."""
        grid, (sweep, _) = self.card.grid, self._sweep()
        steps, variances = grid.steps, sweep.curvatures - sweep.ridge
        is_nominal = np.array([axis.column.kind == NOMINAL for axis in grid.axes])[steps["axis"]]
        counts = (steps["line"] < self._plain) & (variances > sweep.ridge)
        counts &= ~is_nominal | (steps["stop"] - steps["low"] == 1)
        axes, squares = steps["axis"][counts], sweep.gradients[counts] ** 2 / variances[counts]
        sizes = np.bincount(axes)
        means, sizes = np.bincount(axes, squares)[sizes > 0] / sizes[sizes > 0], sizes[sizes > 0]
        # One chi-square has the variance 2, and Anderson and Darling's mean over all cuts 0.58.
        spread = np.sqrt(np.sum(0.58 + 1.42 / sizes))
        excess = float(np.sum(means - 1))
        size = sweep.size[0]
        saved = sweep.weights[1:size] ** 2 / (2 * sweep.inverse.diagonal()[1:size])
        close = np.sum(saved < SETTINGS.close * self._offers().penalties[sweep.terms[1:size]])
        if close:
            return max(excess, close * SETTINGS.excess_a_line)
        return excess if excess > SETTINGS.evidence * spread else 0

    def relax(self, more_lines: int) -> None:
        """Take weaker steps too, in the card's lines and in so many more."""
        self._is_strict, (grid, terms, objective, fit) = False, self.card
        card = Steps(grid, terms, replace(objective, ridge=SETTINGS.ridges[1]), fit)
        self._take(_refitted(card, terms, fit.weights))
        budget, most = self._budget, len(self._in_use()) + more_lines
        self._budget = budget._replace(lines=min(budget.lines, most))
        self.settle()
        if most < budget.lines:  # the room that is left is for interactions alone
            self._closed |= {line.columns for line in self._fixed} - self._in_use()
        self._budget = budget

    def _in_use(self) -> set[frozenset[str | int]]:
        grid = self.card.grid
        return {grid.listed[at].columns for at in grid.steps["line"][self.card.terms]}


def _stepwise(sweep: Sweep, offers: Offers, budget: Budget, most: int) -> list[int]:
    """Pass the budget, prune back to it, and fill what room is left."""
    most, over = sweep.size[0] - 1 + most, SETTINGS.overshoot
    within = Limits(
        budget.lines,
        min(budget.rules, most),
        budget.conditions,
        SETTINGS.steps_in_line,
    )
    beyond = within._replace(
        lines=budget.lines + over,
        steps=min(budget.rules + over, most),
        conditions=budget.conditions + over,
    )
    penalties = offers.penalties.copy()
    improve(sweep, offers, beyond, np.empty(0, int))
    for _ in range(2):
        if not len(weakest := _to_prune(sweep, offers, budget)):
            break
        while len(weakest):
            improve(sweep, offers, within._replace(steps=-1), weakest)
            weakest = _to_prune(sweep, offers, budget)
        if _:
            break
        offers.penalties[:] = penalties
        improve(sweep, offers, within, np.empty(0, int))
    return sweep.terms[1 : sweep.size[0]].tolist()


def _to_prune(sweep: Sweep, offers: Offers, budget: Budget) -> np.ndarray:
    """The places of a line's terms if it does not pay, has a better rival, or is the weakest of
    too many; or else that of the weakest of too many steps. A line's worth is Wald's."""
    size = sweep.size[0]
    terms, weights, inverse = (
        sweep.terms[1:size],
        sweep.weights[1:size],
        sweep.inverse[1:size, 1:size],
    )
    steps, penalties = sweep.steps[terms], offers.penalties[terms]
    lines, own = np.unique(steps["line"], return_inverse=True)
    saved = weights * np.linalg.solve(inverse * (own[:, None] == own), weights) / 2
    worths = np.bincount(own, saved - penalties) - offers.lines["penalty"][lines]
    keys, is_given = offers.lines["key"][lines], penalties < 0
    may_go = (worths < 0) | (np.bincount(keys)[keys] > 1) | (len(lines) > budget.lines)
    may_go[own[is_given]] = False
    if may_go.any():
        return np.flatnonzero(own == np.where(may_go, worths, np.inf).argmin()) + 1
    conditions = steps["conditions"].sum()
    if is_given.all() or (len(terms) <= budget.rules and conditions <= budget.conditions):
        return np.empty(0, int)
    worths = weights**2 / (2 * inverse.diagonal()) - penalties
    prices = steps["conditions"] if conditions > budget.conditions else 1
    return np.array([(worths / prices).argmin() + 1])


def _refitted(card: Steps, terms: list[int], start: np.ndarray) -> Steps:
    """With these terms, less any whose weight would have the wrong sign."""
    terms, design = [*terms], card.grid.design(terms)
    while True:
        fit = card.objective.fit(design, start)
        agreement = np.append(0, fit.weights[1:] * card.grid.steps["sign"][terms])
        if not (worst := agreement.argmin()):
            return card._replace(terms=terms, fit=fit)
        del terms[worst - 1]
        design, start = np.delete(design, worst, axis=0), np.delete(fit.weights, worst)


def _cost(card: Steps, offers: Offers) -> float:
    lines = np.unique(card.grid.steps["line"][card.terms])
    penalties = offers.penalties[card.terms].clip(0).sum() + offers.lines["penalty"][lines].sum()
    return card.fit.penalised + penalties
