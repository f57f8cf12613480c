"""A weighted sum of rules: its best weights, and the part of it that would be missed least."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rulelab.engine.binned import EQUAL, NOMINAL, NONE_OF, ONE_OF, UNEQUAL, BinnedTable
from rulelab.learners.scorecard.objective import Objective, Solution
from rulelab.learners.scorecard.patterns import Patterns
from rulelab.learners.scorecard.penalties import Body, Penalties
from rulelab.learners.scorecard.signs import Signs


@dataclass(frozen=True)
class Additive:
    """`fit.weights[i + 1]` is the weight of `bodies[i]`, and has the sign that `signs` asks for.
    The rows of `fit` and of `objective` are the `patterns`."""

    patterns: Patterns
    signs: Signs
    bodies: tuple[Body, ...]
    fit: Solution

    @classmethod
    def empty(cls, objective: Objective, signs: Signs) -> "Additive":
        patterns = Patterns.one(signs.binned, objective)
        start = np.array([objective.loss.start(objective.target, objective.mass)])
        return cls(patterns, signs, (), patterns.objective.fit(patterns.design([()]), start))

    @property
    def objective(self) -> Objective:
        return self.patterns.objective

    @property
    def binned(self) -> BinnedTable:
        return self.signs.binned

    @cached_property
    def tests(self) -> int:
        return sum(map(len, self.bodies))

    def cost(self, penalties: Penalties) -> float:
        return self.fit.penalised + sum(map(penalties.of, self.bodies))

    def refitted(self, bodies: Iterable[Body]) -> "Additive":
        """These rules with their best weights, less any whose weight would have the wrong sign."""
        start = dict(zip([(), *self.bodies], self.fit.weights, strict=True))
        kept = [body for body in _as_bands(self.binned, bodies) if self.signs.of(body)]
        patterns = self.patterns.split_by(kept)
        while True:
            terms = [(), *kept]
            weights = np.array([start.get(body, 0) for body in terms])
            fit = patterns.objective.fit(patterns.design(terms), weights)
            agreement = fit.weights[1:] * [self.signs.of(body) for body in kept]
            if (agreement > 0).all():
                return Additive(patterns, self.signs, tuple(kept), fit)
            del kept[agreement.argmin()]

    def weakest(self, penalties: Penalties, must_drop_rule: bool) -> tuple[float, list[Body]]:
        """The least cost of dropping a rule, or else the least for each test freed of dropping a
        rule or one of its tests; and the rules that are then left."""
        bodies = self.bodies
        changes: list[tuple[int, Body]] = [(at, ()) for at in range(len(bodies))]
        for at, body in enumerate(bodies):
            if len(body) > 1 and not must_drop_rule:
                changes += [(at, body[:out] + body[out + 1 :]) for out in range(len(body))]
        costs = self._loss_added(changes)
        costs -= [penalties.of(bodies[at]) - penalties.of(body) for at, body in changes]
        if not must_drop_rule:
            costs /= [len(bodies[at]) - len(body) for at, body in changes]
        at, body = changes[costs.argmin()]
        return costs.min(), [*bodies[:at], body, *bodies[at + 1 :]]

    def _loss_added(self, changes: list[tuple[int, Body]]) -> np.ndarray:
        """The loss, taken as quadratic about the fit, that is added when each new body joins and
        the rule at its place then leaves: Wald's statistic after one Newton step."""
        design, terms = self.fit.design, np.array([at + 1 for at, _ in changes])
        gradient, hessian = self.objective.derivatives(self.fit.scores)
        inverse = np.linalg.inv(self.objective.curvature(design, hessian))
        weights, variances = self.fit.weights[terms], inverse[terms, terms]
        gains = np.zeros(len(changes))
        if new := [index for index, (_, body) in enumerate(changes) if body]:
            joining = self.patterns.design(changes[index][1] for index in new)
            shared = design @ (joining * hessian).T
            explained = inverse @ shared
            own = (joining @ hessian - (shared * explained).sum(axis=0)).clip(0)
            own += self.objective.ridge
            descent, overlap = joining @ gradient, explained[terms[new], np.arange(len(new))]
            gains[new] = descent**2 / (2 * own)
            weights[new] -= overlap * descent / own
            variances[new] += overlap**2 / own
        return weights**2 / (2 * variances) - gains


def _as_bands(binned: BinnedTable, bodies: Iterable[Body]) -> list[Body]:
    """The distinct bodies, where each value of a nominal column gets one line's points: it stays
    only in the shortest list that names it. A lone `none of` gives way to its opposite, which
    differs from it only in how a missing value scores."""
    said, lists = {body: body for body in bodies if body}, dict[Body, set[int]]()
    for body in said:
        column, kind, count, low, _, listed = binned.tests.item(body[0])
        is_list = kind in (EQUAL, UNEQUAL, ONE_OF, NONE_OF) and binned.kinds[column] == NOMINAL
        if is_list and len(body) == 1:
            lists[body] = set(listed[:count].tolist()) or {low}
    taken: set[int] = set()
    for body in sorted(lists, key=lambda body: len(lists[body])):
        own = lists[body] - taken
        said[body] = (binned.listing(own),) if own else ()
        taken |= own
    return [body for body in dict.fromkeys(said.values()) if body]
