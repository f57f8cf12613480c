"""Each column's best further test for one rule, allowing for the refit of all the other rules.

Each row brings its gradient, its Hessian, and its Hessian times its coordinates in an
orthonormal basis of the other rules. If they sum to G, H and b over a cover, the loss falls by
G² / 2(H + ridge - |b|²) when that rule joins and every weight takes a Newton step. Its weight
then has the sign of G. A row also brings its residual, its target less the mean, whose sum says
on which side of the mean the cover's own rows lie.
"""

from typing import Any, NamedTuple

import numpy as np

from rulelab.engine.binned import MEMBER, MOST_LISTED, NUMERIC, Bins, offered_by
from rulelab.engine.histogram import add, fill, multiply, put, subtract
from rulelab.engine.kernel import kernel, record, step

# The intercept and twenty rules. Beyond that a gain is understated, as the last rules stay put.
BASIS = 21
SUMS = record(gradient="f4", hessian="f4", residual="f4", basis=("f4", BASIS))
_FIRST_LANE = SUMS.names.index("basis")  # type: ignore[union-attr]
#: A numbered `test` or else, if `count` is not 0, that many `listed` bins, or all but those.
OFFER = record(gain="f8", test="i4", count="i2", is_negated="i2", listed=("i4", MOST_LISTED))
#: The records at the end of the histogram: the column's known values, the test in hand, the
#: list so far, and the whole cover.
_KNOWN, _KEPT, _BASE, _WHOLE, SCRATCH = -1, -2, -3, -4, 4
# Single precision cannot tell a thousandth of H from nothing.
_ROUNDING = np.float32(1.001)


class Terms(NamedTuple):
    """`penalties` of a cut, or of each listed value, and `directions` are by column. `shares` of
    all rows are by bin, and no test may hold for more than `widest`. `sign` is the one that the
    tests so far demand of the rule's weight, or 0."""

    penalties: np.ndarray
    directions: np.ndarray
    shares: np.ndarray
    widest: float
    ridge: float
    sign: int


def leaving(term: np.ndarray, weight: float) -> np.ndarray:
    """The matrix that turns any SUMS into what they are once a term has left the fit, and
    the others have made up for it. `term` is its column of the map from the terms to the basis."""
    turn, unit = np.eye(_FIRST_LANE + BASIS, dtype=np.float32), term / (term @ term)
    lanes = slice(_FIRST_LANE, _FIRST_LANE + len(term))
    turn[lanes, 0] = weight * unit
    turn[lanes, lanes] -= np.outer(term, unit)
    return turn


@kernel
def spread(means: Any, patterns: Any, mass: Any, target: Any, residuals: Any, stats: Any) -> None:
    """Give each row its `stats`, from its pattern's `means` for a unit of mass with target 0.
    With any `Loss`, a row's target only adds to its gradient."""
    for row in range(len(patterns)):
        own, mean = stats[row], means[np.uint64(patterns[row])]
        put(own, mean)
        multiply(own, mass[row])
        own.gradient, own.residual = mass[row] * (mean.gradient + target[row]), residuals[row]


@kernel
def add_up(bins: Bins, cover: Any, stats: Any, sums: Any) -> None:
    for own in range(len(sums)):
        put(sums[own], 0.0)
    fill(bins, cover, stats, sums, sums[_WHOLE])


@kernel
def scan(columns: Any, sums: Any, terms: Terms, offers: Any) -> float:
    """From the `sums` of a cover, fill in an offer for each column, with its gain less its penalty,
    and return the gain of the cover itself. The last of `offers` is scratch."""
    known, kept = sums[_KNOWN], sums[_KEPT]
    for index in range(len(offers) - 1):
        column, offer = columns[index], offers[index]
        offer.gain, offer.test, offer.count = -np.inf, -1, 0
        put(known, 0.0)
        for own in range(column.first, column.missing):
            add(known, sums[np.uint64(own)])
        for side in range(2 * (column.kind != MEMBER)):
            put(kept, known if side else sums[np.uint64(column.missing)])
            if abs(side - terms.shares[column.missing]) <= terms.widest:
                _consider(offer, _gain(kept, terms, 0), offered_by(column.missing, side))
        if column.kind == NUMERIC:
            _best_cut(column, index, sums, terms, offer)
        else:
            _best_list(column, index, sums, terms, offer, offers[len(offers) - 1])
    return _gain(sums[_WHOLE], terms, 0)


@step
def _best_cut(column: Any, index: int, sums: Any, terms: Terms, offer: Any) -> None:
    kept, widest = sums[_KEPT], _widest(column, terms)
    for side in range(2):
        sign, share = terms.directions[index] * (2 * side - 1), 0.0
        put(kept, 0.0)
        for done in range(column.missing - column.first - 1):
            own = column.missing - 2 - done if side else column.first + done
            share += terms.shares[own + side]
            if share > widest:
                break
            add(kept, sums[np.uint64(own + side)])
            _consider(
                offer, _gain(kept, terms, sign) - terms.penalties[index], offered_by(own, side)
            )


@step
def _best_list(column: Any, index: int, sums: Any, terms: Terms, offer: Any, trial: Any) -> None:
    """Grow a list a value at a time: of values in and of values out, for either sign. A list of
    more than half of the values is the other kind of list for the rest. Where both kinds hold
    for the same rows only rounding tells them apart, so values out must be clearly better."""
    size = column.missing - column.first
    known, base = sums[_KNOWN], sums[_BASE]
    for way in range(4 if size > 2 else 2):
        trial.gain, trial.count, trial.is_negated = -np.inf, 0, way >> 1
        put(base, known)
        if not trial.is_negated:
            put(base, 0.0)
        while trial.count < min(max(size >> 1, 1), MOST_LISTED):
            if not _lengthen(column, terms.penalties[index], sums, terms, 1 - 2 * (way & 1), trial):
                break
        doubt = (_ROUNDING - 1) * (1 + abs(trial.gain)) if trial.is_negated else 0.0
        if trial.gain - doubt > offer.gain:
            offer.gain, offer.count, offer.is_negated = trial.gain, trial.count, trial.is_negated
            for place in range(MOST_LISTED):
                offer.listed[place] = trial.listed[place]


@step
def _lengthen(column: Any, penalty: float, sums: Any, terms: Terms, sign: int, trial: Any) -> bool:
    """List the value that raises the trial's gain most, if any does."""
    kept, base, best = sums[_KEPT], sums[_BASE], -1
    share = terms.shares[column.missing] * trial.is_negated
    for place in range(trial.count):
        share += terms.shares[trial.listed[place]]
    for own in range(column.first, column.missing):
        is_new = sums[np.uint64(own)].hessian > 0
        is_new &= abs(trial.is_negated - share - terms.shares[own]) <= _widest(column, terms)
        for place in range(trial.count):
            is_new &= trial.listed[place] != own
        if is_new:
            put(kept, base)
            _shift(kept, sums[np.uint64(own)], trial.is_negated)
            gain = _gain(kept, terms, sign) - penalty * (trial.count + 1)
            if gain > trial.gain:
                trial.gain, best = gain, own
    if best >= 0:
        _shift(base, sums[np.uint64(best)], trial.is_negated)
        trial.listed[trial.count] = best
        trial.count += 1
    return best >= 0


@step
def _widest(column: Any, terms: Terms) -> float:
    """A test that keeps most known values must leave out more of them than are missing, or it is
    `is known` in disguise. A row without a set's member is not a missing value."""
    missing = terms.shares[column.missing] * (column.kind != MEMBER)
    return min(terms.widest, max(1 - 2 * missing, (1 - missing) / 2))


@step
def _shift(sums: Any, in_bin: Any, is_out: Any) -> None:
    if is_out:
        subtract(sums, in_bin)
    else:
        add(sums, in_bin)


@step
def _consider(offer: Any, gain: float, test: int) -> None:
    if gain > offer.gain:
        offer.gain, offer.test = gain, test


@step
def _gain(sums: Any, terms: Terms, sign: int) -> float:
    """Minus infinity if the rule's weight would go against its own rows or a demanded sign."""
    gradient = sums.gradient
    if (gradient * sums.residual <= 0) | (gradient * sign < 0) | (gradient * terms.sign < 0):
        return -np.inf
    left, basis = sums.hessian * _ROUNDING + np.float32(terms.ridge), sums.basis
    for lane in range(BASIS):
        left -= basis[lane] * basis[lane]
    return gradient * gradient / (left + left)
