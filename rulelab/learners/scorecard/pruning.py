"""One round of the search on a quadratic loss: pass the budget, and prune back to it."""

from typing import NamedTuple

import numpy as np

from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.stepwise import Limits, Offers, improve
from rulelab.learners.scorecard.sweep import Sweep

_NONE = np.empty(0, int)


class Budget(NamedTuple):
    """The most lines, rules and conditions on a card, and columns in a line."""

    lines: int
    rules: int
    conditions: int
    length: int


def improved(sweep: Sweep, offers: Offers, budget: Budget, room: int) -> list[int]:
    """The terms, with at most `room` more than there are, that the sweep is left with."""
    most, over, in_line = sweep.size[0] - 1 + room, SETTINGS.overshoot, SETTINGS.steps_in_line
    within = Limits(budget.lines, min(budget.rules, most), budget.conditions, in_line)
    beyond = Limits(
        budget.lines + over, min(budget.rules + over, most), budget.conditions + over, in_line
    )
    for limits in (beyond, within):  # the second fills what room the pruning has made
        own = offers._replace(penalties=offers.penalties.copy())
        improve(sweep, own, limits, _NONE)
        if not len(weakest := _to_prune(sweep, own, budget)):
            break
        while len(weakest):
            improve(sweep, own, within._replace(steps=-1), weakest)
            weakest = _to_prune(sweep, own, budget)
    return sweep.terms[1 : sweep.size[0]].tolist()


def _to_prune(sweep: Sweep, offers: Offers, budget: Budget) -> np.ndarray:
    """The places of a line's terms if it does not pay, has a better rival, or is the weakest of
    too many; or else that of the weakest of too many steps. Their worth is Wald's statistic."""
    own = slice(1, sweep.size[0])
    terms, weights, inverse = sweep.terms[own], sweep.weights[own], sweep.inverse[own, own]
    steps, penalties = sweep.steps[terms], offers.penalties[terms]
    lines, of_term = np.unique(steps["line"], return_inverse=True)
    saved = weights * np.linalg.solve(inverse * (of_term[:, None] == of_term), weights) / 2
    worths = np.bincount(of_term, saved - penalties) - offers.lines["penalty"][lines]
    keys, is_given = offers.lines["key"][lines], penalties < 0
    may_go = (worths < 0) | (np.bincount(keys)[keys] > 1) | (len(lines) > budget.lines)
    may_go[of_term[is_given]] = False
    if may_go.any():
        return np.flatnonzero(of_term == np.where(may_go, worths, np.inf).argmin()) + 1
    is_over = steps["conditions"].sum() > budget.conditions
    if is_given.all() or (len(terms) <= budget.rules and not is_over):
        return _NONE
    worths = weights**2 / (2 * inverse.diagonal()) - penalties
    return np.array([(worths / (steps["conditions"] if is_over else 1)).argmin() + 1])
