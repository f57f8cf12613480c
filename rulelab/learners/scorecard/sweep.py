"""Stepwise regression on a quadratic loss, by the sweep operator (Goodnight 1979).

For every step on offer it keeps the gradient R and the curvature D that are left once the card's
terms have explained what they can. The step would then save R² / 2D with all weights refitted. So
each offer, and each swap of a term for an offer, is judged exactly in a few operations, and only a
step that is taken needs a pass over the rows.
"""

from typing import Any, NamedTuple

import numpy as np

from rulelab.engine.binned import Bins
from rulelab.engine.histogram import add, fill, put
from rulelab.engine.kernel import kernel, record, step

#: The bins `low` up to `stop` of an axis. Its weight must have
#: the `sign`, unless that is 0. If a number's cut is free, `side` is -1 below it and 1 above.
#: It must save its
#: `penalty`, and `naming` is its description length.
STEP = record(
    axis="i4",
    line="i4",
    low="i4",
    stop="i4",
    sign="i2",
    side="i2",
    conditions="i4",
    naming="f8",
    penalty="f8",
)
#: A row's gradient, turned to point downhill, and Hessian.
SUMS = record(gradient="f8", hessian="f8")


class Rows(NamedTuple):
    """`cells` are the bins, axes x rows. `sums` and `cover` are scratch."""

    bins: Bins
    cells: np.ndarray
    stats: np.ndarray
    sums: np.ndarray
    cover: np.ndarray


class Sweep(NamedTuple):
    """The first `size[0]` `terms` are the intercept, as -1, and the places of the card's steps.

    Attributes
    ----------
    weights, inverse : the terms' best weights, and the inverse of their Hessian.
    slopes : terms x steps, the regression of each step on the terms.
    gradients, curvatures : R and D.
    hessians : each step's own, before any is explained.
    crossed : scratch for the gradient and the Hessian that each step shares with one other.
    """

    rows: Rows
    steps: np.ndarray
    terms: np.ndarray
    size: np.ndarray
    weights: np.ndarray
    inverse: np.ndarray
    slopes: np.ndarray
    gradients: np.ndarray
    curvatures: np.ndarray
    hessians: np.ndarray
    crossed: np.ndarray
    ridge: float


@kernel
def cross(rows: Rows, steps: np.ndarray, term: int, out: np.ndarray) -> None:
    """The gradient and the Hessian of each step's rows, and last of all rows, within those of the
    step `term`; or with -1 within `rows.cover`."""
    if term >= 0:
        _cover(rows, steps[term])
    _cross(rows, steps, out)


@step
def _cross(rows: Rows, steps: np.ndarray, out: np.ndarray) -> None:
    sums = rows.sums
    for own in range(len(sums)):
        put(sums[own], 0.0)
    fill(rows.bins, rows.cover, rows.stats, sums[1:], sums[0])
    out[0, -1], out[1, -1] = sums[0].gradient, sums[0].hessian
    put(sums[0], 0.0)
    for own in range(1, len(sums)):
        add(sums[own], sums[own - 1])
    for at in range(len(steps)):
        below, through = sums[np.uint32(steps[at].low)], sums[np.uint32(steps[at].stop)]
        out[0, at], out[1, at] = through.gradient - below.gradient, through.hessian - below.hessian


@step
def _cover(rows: Rows, own: Any) -> None:
    cells, low, width = rows.cells[own.axis], np.uint32(own.low), np.uint32(own.stop - own.low)
    for word in range(len(rows.cover)):
        bits = np.uint64(0)
        for bit in range(np.uint64(64)):
            bits |= np.uint64(np.uint32(cells[np.uint64(64 * word) + bit] - low) < width) << bit
        rows.cover[word] = bits


@step
def sweep_in(sweep: Sweep, new: int) -> None:
    """Make a step the last term, and refit."""
    size, slopes, inverse = sweep.size[0], sweep.slopes, sweep.inverse
    _cover(sweep.rows, sweep.steps[new])
    _cross(sweep.rows, sweep.steps, sweep.crossed)
    shared, own, curvature = sweep.crossed[1], slopes[size], max(sweep.curvatures[new], sweep.ridge)
    weight = sweep.gradients[new] / curvature
    for at in range(len(own)):
        own[at] = shared[at] / curvature
    for term in range(size):
        with_term = shared[sweep.terms[term]] if term else sweep.hessians[new]
        _subtract(own, np.float32(with_term / curvature), slopes[term])
    for term in range(size):
        inverse[size, term] = inverse[term, size] = -slopes[term, new] / curvature
        sweep.weights[term] -= slopes[term, new] * weight
    for term in range(size):
        slope = slopes[term, new]
        _subtract(inverse[term, :size], slope, inverse[size, :size])
        _subtract(slopes[term], slope, own)
    _explain(sweep, own, curvature, weight)
    sweep.terms[size], sweep.weights[size], inverse[size, size] = new, weight, 1 / curvature
    sweep.size[0] += 1


@step
def sweep_out(sweep: Sweep, old: int) -> None:
    """Give up the term at this place, which the last term then takes, and refit."""
    last, slopes, inverse = sweep.size[0] - 1, sweep.slopes, sweep.inverse
    variance, weight = inverse[old, old], sweep.weights[old]
    _explain(sweep, slopes[old], -1 / variance, weight)
    for term in range(last + 1):
        if term != old:
            share = inverse[term, old] / variance
            _subtract(slopes[term], np.float32(share), slopes[old])
            _subtract(inverse[term, : last + 1], share, inverse[old, : last + 1])
            sweep.weights[term] -= share * weight
    for at in range(slopes.shape[1]):
        slopes[old, at] = slopes[last, at]
    for term in range(last):
        inverse[old, term] = inverse[term, old] = inverse[last, last if term == old else term]
    sweep.terms[old], sweep.weights[old] = sweep.terms[last], sweep.weights[last]
    sweep.size[0] = last


@step
def _explain(sweep: Sweep, slopes: np.ndarray, curvature: float, weight: float) -> None:
    """Take from R and D what one term explains or, with a negative curvature, give it back."""
    for at in range(len(slopes)):
        sweep.curvatures[at] -= curvature * slopes[at] * slopes[at]
    _subtract(sweep.gradients, curvature * weight, slopes)


@step
def _subtract(into: np.ndarray, times: float, other: np.ndarray) -> None:
    for at in range(len(into)):
        into[at] -= times * other[at]
