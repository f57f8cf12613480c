"""The steps that minimise a loss plus their penalties, within a budget.

Each round takes the loss as quadratic about the present fit, improves the steps on that, and refits
them on the loss itself. It stands only if it lowers the loss plus the penalties.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count, islice

import numpy as np

from rulelab.learners.scorecard.evidence import Signal
from rulelab.learners.scorecard.grid import Grid, Line, Steps
from rulelab.learners.scorecard.interactions import Interactions
from rulelab.learners.scorecard.objective import Objective, Solution
from rulelab.learners.scorecard.pruning import Budget, improved
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.stepwise import Offers
from rulelab.learners.scorecard.sweep import Sweep
from rulelab.progress import tracked

_ROOM = 96  # steps that a round may add


def search(
    plain: Sequence[Line], given: Sequence[Line], objective: Objective, budget: Budget | None
) -> Steps:
    """A card of the `given` lines, and of any others on the columns of the `plain` ones.

    At first a step must pay its description length, which chance seldom does. Weaker steps join
    only where there is a sign that they are more than noise.
    """
    grid, start = Grid([*plain, *given]), objective.loss.start(objective.target, objective.mass)
    terms = np.flatnonzero(grid.steps["line"] >= len(plain)).tolist()
    fit = objective.fit(grid.design(terms), np.append(start, np.zeros(len(terms))))
    if not plain or not budget:
        return Steps(grid, terms, objective, fit)
    empty = objective.at(fit.design[:1], np.array([start]))
    state = _Search(Steps(grid, terms, objective, fit), len(plain), empty, budget)
    state.round(SETTINGS.first_steps)
    state.settle()
    if state.signal_left().is_clear:
        state.relax()
        state.interact()
    else:  # an interaction may be all that there is to it
        state.interact()
        state.relax()
    return state.card


class _Search:
    _sweep: Sweep  # as the last round left it

    def __init__(self, card: Steps, plain: int, empty: Solution, budget: Budget) -> None:
        """The first lines of the card's grid are `plain`, and the rest are given."""
        self.card, self._grid, self._plain, self._budget = card, card.grid, plain, budget
        self._closed = {line.columns for line in card.grid.listed[plain:]}
        self._start, self._empty_loss, self._is_strict = empty.weights, empty.loss, True
        self._unshrunk = empty.loss / (empty.loss + SETTINGS.small_loss)
        self._joint = 0.0  # what a line pays for each further column

    def round(self, room: int = _ROOM) -> float:
        """Improve the card, by at most so many more steps, and return the nats that it saves."""
        before, offers, self._sweep = self.card, self._offers(), self.card.sweep(room)
        terms = improved(self._sweep, offers, self._budget, room)
        if sorted(terms) == sorted(before.terms):
            return 0
        after = before.refitted(terms, self._sweep.weights[: len(terms) + 1])
        if not after.fit.penalised <= self._empty_loss:  # Newton's method began too far out
            after = before.refitted(terms, np.append(self._start, np.zeros(len(terms))))
        saved = _cost(before, offers) - _cost(after, offers)
        if saved > 0:
            self.card = after
        elif (added := len(terms) - len(before.terms)) > 1:  # too far for the quadratic
            return self.round(added // 2)
        return saved

    def settle(self) -> None:
        """Until a round changes little."""
        for _ in tracked(count(), "round"):
            if self.round() <= SETTINGS.settled * self._empty_loss:
                return

    def signal_left(self) -> Signal:
        return Signal.of(self._sweep, self._offers(), self.card.grid, self._plain)

    def relax(self) -> None:
        """Take weaker steps too, as many as there is a sign of."""
        (grid, terms, objective, fit), signal = self.card, self.signal_left()
        if not signal.lines:
            return
        objective, self._is_strict = replace(objective, ridge=SETTINGS.ridges[1]), False
        self.card = Steps(grid, terms, objective, objective.at(fit.design, fit.weights))
        budget, lines = self._budget, len(self.card.columns) + signal.lines
        rules = budget.rules if signal.is_clear else min(budget.rules, len(terms) + signal.steps)
        self._budget = budget._replace(lines=min(budget.lines, lines), rules=rules)
        self.settle()
        if lines < budget.lines:  # the room that is left is for interactions alone
            self._closed |= {line.columns for line in self._grid.listed} - self.card.columns
        self._budget = budget

    def interact(self) -> None:
        """Offer lines on several columns, for as long as that pays."""
        budget, fixed = self._budget, len(self._grid.listed)
        # Where every step is far beyond doubt, a further column need only be named.
        is_sharp = self._is_strict and not self.signal_left().lines
        least = np.log(2 * self._plain) if is_sharp else self._unshrunk * SETTINGS.joint
        self._joint = least + SETTINGS.joint_share * self._empty_loss
        interactions = Interactions(
            self._grid, self._plain, budget.length, self._joint, self._closed
        )
        for _ in range(SETTINGS.interaction_rounds * (budget.length > 1)):
            offered = interactions.lines(self.card, len(self.card.columns) < budget.lines)
            if not (lines := [*islice(offered, SETTINGS.interactions)]):
                return
            self.card = self.card.offered(fixed, lines)
            if self.round() < self._joint / 4:
                return

    def _offers(self) -> Offers:
        grid = self.card.grid
        lines, steps = grid.lines.copy(), grid.steps
        loss, share = self._empty_loss, self._unshrunk
        penalties = share * (steps["penalty"] + SETTINGS.step) + SETTINGS.least_share * loss
        if self._is_strict:
            penalties += steps["naming"] + np.log(2 * self._plain)
        for at, line in enumerate(grid.listed):
            if at >= len(self._grid.listed):
                lines["penalty"][at] = self._joint * (len(line.columns) - 1)
            elif at < self._plain and line.columns in self._closed:
                penalties[lines["first"][at] : lines["stop"][at]] = np.inf
        signs, turn = steps["sign"].astype(float), share * SETTINGS.turn
        return Offers(lines, signs, penalties, np.empty(len(steps)), turn)


def _cost(card: Steps, offers: Offers) -> float:
    lines = np.unique(card.grid.steps["line"][card.terms])
    penalties = offers.penalties[card.terms].clip(0).sum() + offers.lines["penalty"][lines].sum()
    return card.fit.penalised + penalties + offers.turn * card.turns
