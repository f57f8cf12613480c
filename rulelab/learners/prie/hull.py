"""One class's ROC hull, and the kernel that extends it by conjoining rules (Fawcett 2008)."""

from typing import NamedTuple

import numpy as np

from rulelab.engine.bitset import assign, count_both, count_outside, intersect_each
from rulelab.engine.kernel import Record, kernel, record, step

Point = tuple[float, float]  # FP rate, TP rate

#: A rule's counts, and the one or two things that it is made of; -1 for none. A hull is an array
#: of these: from no negatives to the corner that covers everything, and then room for more.
VERTEX = record(negatives="i8", positives="i8", first="i8", second="i8")


class Pairing(NamedTuple):
    """`bits` has a bitset for each test, of which only the rows in `searched` count. The words
    from `start` to `stop` hold the positives."""

    bits: np.ndarray
    searched: np.ndarray
    start: int
    stop: int
    optimism: float
    min_coverage: int


@step
def estimate(alpha: Point, beta: Point, optimism: float) -> Point:
    """Where the conjunction of two rules is expected: between Eq. 1 and Eq. 4. Figure 3:

    >>> [round(rate, 3) for rate in estimate((0.6, 0.85), (0.35, 0.7), 0)]
    [0.21, 0.595]
    """
    return (
        (1 - optimism) * alpha[0] * beta[0] + optimism * max(alpha[0] + beta[0] - 1, 0.0),
        (1 - optimism) * alpha[1] * beta[1] + optimism * min(alpha[1], beta[1]),
    )


@step
def constraint_line(
    alpha: Point, fp_rate: float, slope: float, intercept: float, optimism: float
) -> float:
    """The TP rate that a rule with this FP rate must pass, for its conjunction with `alpha` to
    be expected above the hull segment y = slope * x + intercept. Eq. 7 when optimism is 0."""
    x = estimate(alpha, (fp_rate, 1.0), optimism)[0]
    height = slope * x + intercept
    if height >= alpha[1]:
        return np.inf
    # The estimated TP rate rises in two straight pieces, which meet at alpha's own.
    if height < estimate(alpha, alpha, optimism)[1]:
        return height / ((1 - optimism) * alpha[1] + optimism)
    return (height - optimism * alpha[1]) / ((1 - optimism) * alpha[1])


@step
def _is_above(a: Record, b: Record, n: int, p: int) -> bool:
    """Whether a point is above the line from `a` to `b`."""
    rise, run = b.positives - a.positives, b.negatives - a.negatives
    return (p - a.positives) * run > rise * (n - a.negatives)


@step
def segment_at(hull: np.ndarray, n: int, near: int) -> int:
    """The last vertex with at most `n` negatives, which are not all."""
    while hull[near].negatives > n:
        near -= 1
    while hull[near + 1].negatives <= n:
        near += 1
    return near


@step
def extend(hull: np.ndarray, size: int, at: int, n: int, p: int, first: int, second: int) -> int:
    """Make a point a vertex, if it is above its segment `at`. Return the hull's size."""
    if not _is_above(hull[at], hull[at + 1], n, p):
        return size
    place, after = at + (hull[at].negatives < n), at + 1
    while place > 1 and not _is_above(hull[place - 1], hull[place - 2], n, p):
        place -= 1
    while after + 1 < size and not _is_above(hull[after + 1], hull[after], n, p):
        after += 1
    shift = place + 1 - after
    for moved in range(size - after):
        old = size - 1 - moved if shift > 0 else after + moved
        hull[old + shift] = hull[old]
    new = hull[place]
    new.negatives, new.positives, new.first, new.second = n, p, first, second
    return size + shift


@kernel
def conjoin(
    pairing: Pairing,
    rules: np.ndarray,
    bodies: np.ndarray,
    singletons: np.ndarray,
    before: np.ndarray,
    hull: np.ndarray,
    cover: np.ndarray,
) -> int:
    """Make `hull` of the hull `before` and each pair of a rule and a singleton that is above the
    rule's constraint line. Return its size. Its new vertices have the pair's places.

    `bodies` are the rules' rows in `pairing.bits`, and a singleton's row is its `second`.
    Singletons are sorted by negatives. `cover` is scratch.
    """
    size, optimism = len(before), pairing.optimism
    negatives, positives = before[-1].negatives, before[-1].positives
    for place in range(size):
        hull[place] = before[place]
        hull[place].first = -1
    for first in range(len(rules)):
        assign(pairing.searched, cover)
        intersect_each(pairing.bits, bodies[first], cover)
        alpha = (rules[first].negatives / negatives, rules[first].positives / positives)
        segment, at = 0, 0
        slope, intercept = _line(before, segment)
        for second in range(first if bodies.shape[1] == 1 else len(singletons)):
            other = singletons[second]
            beta = (other.negatives / negatives, other.positives / positives)
            x = estimate(alpha, beta, optimism)[0] * negatives
            while segment + 2 < len(before) and before[segment + 1].negatives < x:
                segment += 1
                slope, intercept = _line(before, segment)
            line = constraint_line(alpha, beta[0], slope, intercept, optimism)
            if line == np.inf:  # and so for all that follow
                break
            if beta[1] <= line + 1e-12:
                continue
            bits = pairing.bits[other.second]
            p = count_both(cover, bits, pairing.start, pairing.stop)
            if p > hull[0].positives:
                n = count_outside(cover, bits, pairing.start, pairing.stop)
                if p + n >= pairing.min_coverage:
                    at = segment_at(hull, n, min(at, size - 2))
                    size = extend(hull, size, at, n, p, first, second)
    return size


@step
def _line(hull: np.ndarray, segment: int) -> tuple[float, float]:
    """Its slope and intercept, in rates."""
    a, b, negatives, positives = (
        hull[segment],
        hull[segment + 1],
        hull[-1].negatives,
        hull[-1].positives,
    )
    slope = (b.positives - a.positives) / positives * negatives / (b.negatives - a.negatives)
    return slope, a.positives / positives - slope * a.negatives / negatives


@kernel
def trace(rules: np.ndarray, hull: np.ndarray) -> int:
    """Extend the diagonal in `hull` by each rule, whose place is then its vertex's `first`."""
    size = 2
    for place in range(len(rules)):
        n, p = rules[place].negatives, rules[place].positives
        size = extend(hull, size, segment_at(hull, n, size - 2), n, p, place, -1)
    return size
