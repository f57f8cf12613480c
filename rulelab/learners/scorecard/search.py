"""The rules that minimise a loss plus their penalties, within a budget."""

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtri

from rulelab.learners.scorecard.additive import Additive
from rulelab.learners.scorecard.climb import Climber
from rulelab.learners.scorecard.penalties import Body, Penalties
from rulelab.learners.scorecard.scan import BASIS, leaving
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.progress import tracked

# Nats within which two fits of the same rules may differ.
_SAME = 0.01


class Budget(NamedTuple):
    """The most rules, tests in all, and tests in a rule. The first two may be infinite."""

    rules: float
    tests: float
    length: int


def search(card: Additive, budget: Budget, mdl: bool) -> tuple[Additive, float]:
    """The improved card and its penalty. With `mdl` a test pays its description length."""
    state = _Search(card, budget, mdl)
    # Single tests first, so that a second one is judged by what it adds to them.
    state.grow(1)
    state.revise(1)
    for _ in range(SETTINGS.sweeps):
        before = state.card
        state.grow(budget.length)
        state.revise(budget.length)
        if state.card is before:
            break
    return state.card, sum(map(state.penalties.of, state.card.bodies))


class _Search:
    def __init__(self, card: Additive, budget: Budget, mdl: bool) -> None:
        self._budget, self._naming = budget, mdl
        self._climber = Climber(card.signs, card.objective.ridge)
        self._take(card)

    def _take(self, card: Additive) -> None:
        """`_budget_penalty` is what one more test costs in what must make way for it. `_revised`
        has the rules, each with a length, for which this card has found no better one."""
        self._revised = set[tuple[Body, int]]()
        self._aimed: tuple[np.ndarray, np.ndarray] | None = None
        self.card, is_full = card, card.tests >= self._budget.tests
        self.penalties = Penalties.at(card.binned, card.fit.loss, self._naming, self._budget.tests)
        self._budget_penalty = max(card.weakest(self.penalties, False)[0], 0) if is_full else 0

    def grow(self, length: int) -> None:
        """Add the best rule, giving up the weakest tests for it if need be, while that pays."""
        for _ in tracked(count(), "rule"):
            card = self.card
            self._aim(without=None)
            singles = self._climber.best_tests(SETTINGS.tries)
            nets: dict[Body, float] = {(test,): net for net, test in singles}
            for seed in self._seeds() if length > 1 else ():
                net, body = self._climber.climb(seed, length, self._budget_penalty)
                nets[body] = net
            paying = [body for body, net in nets.items() if net > 0 and body not in card.bodies]
            best = sorted(paying, key=lambda body: -nets[body])[: SETTINGS.tries]
            if not any(self._accept([*card.bodies, body]) for body in best):
                return

    def revise(self, length: int) -> None:
        """Let each rule in turn give way to a better one, or to none, given all the others."""
        for body in self.card.bodies:
            if body in (bodies := self.card.bodies) and (body, length) not in self._revised:
                self._revised.add((body, length))
                self._aim(without=bodies.index(body) + 1)
                seeds = self._sides(body) if len(body) == 1 and length > 1 else [body]
                found = (self._climber.climb(seed, length, self._budget_penalty) for seed in seeds)
                net, better = max(found, key=lambda pair: round(pair[0], 2))
                if (better := better if net > 0 else ()) != body:
                    self._accept(better if other == body else other for other in bodies)

    def _seeds(self) -> list[Body]:
        bodies, fit = self.card.bodies, self.card.fit
        rows = np.bincount(self.card.patterns.of_row)
        shares = fit.design[1:] @ rows / rows.sum()
        heaviest = np.argsort(-(fit.weights[1:] ** 2) * shares * (1 - shares), kind="stable")
        tests = [test for at in heaviest for test in bodies[at]]
        # Where no test pays alone, two together still may.
        tests += [test for _, test in self._climber.best_tests(SETTINGS.seeds)]
        return self._sides(tests[: SETTINGS.seeds])

    def _sides(self, tests: Iterable[int]) -> list[Body]:
        """Alone, the two sides of a test gain the same, but they grow into different rules."""
        sides = [side for test in tests for side in (test, self.card.binned.opposite(test))]
        return [(side,) for side in dict.fromkeys(sides) if side is not None]

    def _accept(self, bodies: Iterable[Body]) -> bool:
        """Take these rules, cut down to the budget, if they cost less than the present ones."""
        card, budget = self.card.refitted(bodies), self._budget
        while (has_too_many := len(card.bodies) > budget.rules) or card.tests > budget.tests:
            fewer = card.weakest(self.penalties, has_too_many)[1]
            if tuple(filter(None, fewer)) == self.card.bodies:
                return False
            card = card.refitted(fewer)
        if card.cost(self.penalties) > self.card.cost(self.penalties) - _SAME:
            return False
        self._take(card)
        return True

    def _aim(self, without: int | None) -> None:
        """Set the search for a rule to join the card's terms, less the one at `without`. The loss
        is taken as quadratic about the present fit."""
        if without is not None and len(self.card.fit.weights) > BASIS:
            self._aim_afresh(without)  # the climber's basis cannot hold so many terms
            self._aimed = None
            return
        whiten, weights = self._aimed = self._aimed or self._aim_afresh(None)
        turn = None if without is None else leaving(whiten[:, without], weights[without])
        self._climber.turn(turn)

    def _aim_afresh(self, without: int | None) -> tuple[np.ndarray, np.ndarray]:
        """Return the map from the terms to the basis, and their weights after a Newton step."""
        objective, (design, weights, scores, *_) = self.card.objective, self.card.fit
        gradient, hessian = objective.derivatives(scores)
        if without is not None:
            gradient += hessian * np.float32(weights[without]) * design[without]
            design, weights = np.delete(design, without, axis=0), np.delete(weights, without)
        factor = dpotrf(objective.curvature(design, hessian), lower=True)[0]
        whiten = dtrtri(factor, lower=True)[0].astype(np.float32)
        basis = whiten @ (design * hessian)
        descent = (design @ gradient - objective.ridges(len(design)) * weights).astype(np.float32)
        gradient -= whiten @ descent @ basis
        self._climber.aim(self.card.patterns, gradient, hessian, basis, self.penalties)
        return whiten, weights + whiten @ descent @ whiten
