"""Adding, swapping and dropping steps within a budget, on the quadratic loss of a `Sweep`."""

from typing import NamedTuple

import numpy as np

from rulelab.engine.kernel import kernel, record, step
from rulelab.learners.scorecard.sweep import Sweep, sweep_in, sweep_out

#: A line's steps on offer are those from `first` to `stop`. `key` numbers its set of columns, which
#: rival lines may share until one is pruned. `taken` counts its terms.
LINE = record(first="i8", stop="i8", key="i8", taken="i8", penalty="f8")
UNLIMITED = 1 << 30
# A swap must save so many nats, and this share of the term's penalty: less is not worth a refit.
_SAME, _SAME_SHARE = 0.05, 0.1


class Limits(NamedTuple):
    """The most lines, steps and conditions on a card, and steps in a line."""

    lines: int
    steps: int
    conditions: int
    in_line: int


class Offers(NamedTuple):
    """The LINEs; and for each step the sign that its weight needs, what it must save, which is
    infinite while it is barred, and scratch for what it would save beyond that. A line pays
    `turn` each time that its points turn from rising to falling, or back."""

    lines: np.ndarray
    signs: np.ndarray
    penalties: np.ndarray
    gains: np.ndarray
    turn: float


@kernel
def improve(sweep: Sweep, offers: Offers, limits: Limits, dropped: np.ndarray) -> None:
    """Drop these terms, highest place first. Then add the best step while one pays, and let each
    term give way to a better one, until nothing changes."""
    place = idle = 0
    for move in range(20 * len(sweep.terms)):
        old, new = dropped[-1 - move] if move < len(dropped) else 0, -1
        if not old and not idle:
            old = _weakest(sweep, offers)
        if not old:
            place %= sweep.size[0]
            new = _best(sweep, offers, limits, place)
            old = place if new >= 0 else 0
            place += new < 0 or place > 0
        idle = 0 if old or new >= 0 else idle + 1
        if idle == sweep.size[0]:
            return
        if old:
            offers.penalties[sweep.terms[old]] = np.inf  # so that the search cannot cycle
            sweep_out(sweep, old)
        if new >= 0:
            sweep_in(sweep, new)


@step
def _weakest(sweep: Sweep, offers: Offers) -> int:
    """The term that most goes against its sign or, if none does, least pays; or else 0."""
    weakest, least = 0, 0.0
    for term in range(1, sweep.size[0]):
        worth = _worth(sweep, offers, term)
        if sweep.weights[term] * offers.signs[sweep.terms[term]] < 0:
            worth = -1e9 - abs(worth)
        if worth < least:
            weakest, least = term, worth
    return weakest


@step
def _worth(sweep: Sweep, offers: Offers, term: int) -> float:
    """What a term saves beyond its penalty, by Wald's statistic."""
    saved = sweep.weights[term] ** 2 / (2 * sweep.inverse[term, term])
    turns = _turns(sweep, sweep.terms[term], sweep.weights[term], term)
    return saved - offers.penalties[sweep.terms[term]] - offers.turn * turns


@step
def _turns(sweep: Sweep, new: int, weight: float, old: int) -> int:
    """The turns that a step adds to its axis's terms, less `old`, with a weight of this sign."""
    own = sweep.steps[new]
    cut, rises = own.low if own.side > 0 else own.stop, own.side * weight
    below, above, before, after = -1, UNLIMITED, 0.0, 0.0
    for term in range(1, sweep.size[0] if own.side else 0):
        other = sweep.steps[sweep.terms[term]]
        if other.axis == own.axis and other.side and term != old:
            at = other.low if other.side > 0 else other.stop
            if below < at <= cut:
                below, before = at, other.side * sweep.weights[term]
            elif cut < at < above:
                above, after = at, other.side * sweep.weights[term]
    return int(before * rises < 0) + int(rises * after < 0) - int(before * after < 0)


@step
def _best(sweep: Sweep, offers: Offers, limits: Limits, old: int) -> int:
    """The step that pays most in the place of the term `old`, or with 0 beside all; or -1."""
    steps, lines = sweep.steps, offers.lines
    taken, conditions = _count(sweep, lines, old)
    if sweep.size[0] - (old > 0) > limits.steps:
        return -1
    _gains(sweep, offers, old)
    best, most, shift = -1, 0.0, 0.0
    if old:
        shift = sweep.weights[old] / sweep.inverse[old, old]
        most = _worth(sweep, offers, old) - _entry(lines, steps[sweep.terms[old]].line)
        most += _SAME + _SAME_SHARE * offers.penalties[sweep.terms[old]]
    for at in range(len(lines)):
        line = lines[at]
        if line.taken >= limits.in_line or (taken >= limits.lines and not line.taken):
            continue
        entry = _entry(lines, at)
        for new in range(line.first, line.stop):
            gain = offers.gains[np.uint64(new)] - entry
            if gain > most:
                price, gradient = steps[new].conditions, sweep.gradients[new]
                gradient += shift * sweep.slopes[old, new]
                gain -= offers.turn * _turns(sweep, new, gradient, old)
                if not old and limits.conditions < UNLIMITED:
                    gain /= price
                if (
                    gain > most
                    and conditions + price <= limits.conditions
                    and _fits(sweep, new, old)
                ):
                    best, most = new, gain
    return best


@step
def _gains(sweep: Sweep, offers: Offers, old: int) -> None:
    """What each step saves beyond its penalty, once the term `old` has left."""
    slopes, precision = sweep.slopes[old], 1 / sweep.inverse[old, old] if old else 0.0
    shift, ridge = sweep.weights[old] * precision, sweep.ridge
    gradients, curvatures = sweep.gradients, sweep.curvatures
    for at in range(len(slopes)):
        gradient = gradients[at] + shift * slopes[at]
        curvature = curvatures[at] + precision * slopes[at] * slopes[at]
        gain = gradient * gradient / (2 * (curvature if curvature > ridge else ridge))
        offers.gains[at] = (
            -np.inf if gradient * offers.signs[at] < 0 else gain - offers.penalties[at]
        )


@step
def _count(sweep: Sweep, lines: np.ndarray, old: int) -> tuple[int, int]:
    """The card's lines and conditions without the term `old`, with each line's `taken` set."""
    for at in range(len(lines)):
        lines[at].taken = 0
    taken = conditions = 0
    for term in range(1, sweep.size[0]):
        if term != old:
            own = sweep.steps[sweep.terms[term]]
            taken += lines[own.line].taken == 0
            lines[own.line].taken += 1
            conditions += own.conditions
    return taken, conditions


@step
def _entry(lines: np.ndarray, at: int) -> float:
    """A line's first step pays half of its penalty, as others may follow. Pruning asks for all."""
    return 0.0 if lines[at].taken else lines[at].penalty / 2


@step
def _fits(sweep: Sweep, new: int, old: int) -> bool:
    """Whether a step lies apart from each term of its axis, within it or around it, so that every
    term makes one band."""
    own = sweep.steps[new]
    for term in range(1, sweep.size[0]):
        other = sweep.steps[sweep.terms[term]]
        is_crossing = (own.low < other.stop) & (other.low < own.stop)
        is_crossing &= np.int64(own.low - other.low) * (own.stop - other.stop) > 0
        if sweep.terms[term] == new or (is_crossing and term != old):
            return False
    return True
