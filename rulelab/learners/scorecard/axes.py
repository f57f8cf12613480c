"""What a line can be cut along: a column whose bins are in order, perhaps within a context.

A step is a stretch of an axis's bins that gets points on top of the stretch around it. Labels are
put in the order of their means, so that they are cut as numbers are.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from rulelab.engine.binned import MEMBER, MOST_LISTED, NOMINAL, BinnedColumn
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.sweep import STEP


class Stretch(NamedTuple):
    """The bins from `low` up to `stop` of the axis at the place `axis`."""

    axis: int
    low: int
    stop: int


class Axis(NamedTuple):
    """`places` has each row's bin: one of the column's, in the `order` of their codes; then that of
    missing values; and last that of the rows outside the `context`. `steps` are STEP records."""

    column: BinnedColumn
    order: np.ndarray
    direction: int
    places: np.ndarray
    steps: np.ndarray
    context: tuple[Stretch, ...] = ()

    def sign(self, low: int, stop: int) -> int:
        """The one that its direction demands of these bins' points, or 0."""
        size = self.column.size
        return self.direction * ((0 < low < size) - (stop < size))

    def opposite(self, stretch: Stretch) -> Stretch | None:
        """The other known values, if they are one stretch."""
        (axis, low, stop), size = stretch, self.column.size
        if (low, stop) == (0, size):
            return None if self.column.kind == MEMBER else Stretch(axis, size, size + 1)
        if low == 0:
            return Stretch(axis, stop, size)
        return Stretch(axis, 0, low) if stop >= size else None


def plain_axis(
    column: BinnedColumn, direction: int, residuals: np.ndarray, weights: np.ndarray
) -> Axis:
    """Its steps lead away from the median bin, so the ordinary case has no points. Nor has a
    missing value, unless it takes a step of its own. `residuals` are weighted."""
    size, order = column.size, np.arange(column.size)
    places = np.minimum(column.codes.astype(np.uint32), size)  # -1 wraps to the top
    rows = np.bincount(places, weights, size + 1)
    if column.kind == NOMINAL:
        means = np.bincount(places, residuals, size + 1) / (rows + SETTINGS.label_prior)
        order = np.argsort(means[:size].round(9), kind="stable")
        places = np.append(np.argsort(order), size).astype(np.uint32)[places]
        rows[:size] = rows[order]
    below, own = rows.cumsum(), np.arange(size + 1)
    median = int(below.searchsorted(below[size - 1] / 2))
    low, stop = np.where(own < median, 0, own), np.where(own < median, own + 1, size)
    stop[size] += 1
    is_offered = own == 0 if column.kind == MEMBER else (own != median) & (rows > 0)
    low, stop = low[is_offered], stop[is_offered]
    if column.kind == NOMINAL:  # a label may also stand out from its neighbours in the order
        low, stop = np.append(low, own[1:-2]), np.append(stop, own[2:-1])
    return Axis(column, order, direction, places, _steps(column, direction, low, stop))


def axis_within(
    axes: list[Axis], context: tuple[Stretch, ...], axis: Axis, cut: int
) -> Axis | None:
    """The axis for the rows of a context, unless directions leave its points no sign. Of a
    number's many cuts it has some, and among them the one below the bin `cut`."""
    signs = {axes[at].sign(low, stop) for at, low, stop in context} - {0}
    if len(signs) > 1:
        return None
    size = axis.column.size
    places = np.maximum(axis.places, ~inside(axes, context) * np.uint32(size + 1))
    apart = 1 if axis.column.kind == NOMINAL else max(size // SETTINGS.joint_cuts, 1)
    cuts = np.arange(cut % apart or apart, size, apart)
    last = (0, 1) if axis.column.kind == MEMBER else (size, size + 1)
    low, stop = np.r_[0 * cuts, cuts, last[0]], np.r_[cuts, 0 * cuts + size, last[1]]
    if axis.column.kind == NOMINAL:
        low, stop = np.append(low, cuts[:-1]), np.append(stop, cuts[1:])
    steps = _steps(axis.column, axis.direction, low, stop)
    for sign in signs:
        steps = steps[steps["sign"] != -sign]
        steps["sign"] = sign
    steps["penalty"] += SETTINGS.joint_step
    steps["conditions"] += sum(_conditions(axes[at].column, *ends) for at, *ends in context)
    return axis._replace(places=places, steps=steps, context=context)


def given_axis(bands: Sequence[np.ndarray], conditions: Sequence[int]) -> Axis:
    """The rows of rules that a person gave, each a band further out than the last, as steps that
    are never given up."""
    size, steps = len(bands), np.zeros(len(bands), STEP)
    places = np.select(bands, np.arange(size, dtype=np.uint32), np.uint32(size))
    steps["low"], steps["stop"], steps["penalty"] = np.arange(size), size, -1e9
    steps["conditions"] = conditions
    column = BinnedColumn("", MEMBER, places, size, lambda *_: ("", ""))
    return Axis(column, np.arange(size), 0, places, steps)


def inside(axes: list[Axis], stretches: tuple[Stretch, ...]) -> np.ndarray:
    """Whether each row is in all of them."""
    # The places are unsigned, so one below `low` wraps to the top.
    holds = [axes[at].places - np.uint32(low) < stop - low for at, low, stop in stretches]
    return np.logical_and.reduce(holds)


def _steps(column: BinnedColumn, direction: int, low: np.ndarray, stop: np.ndarray) -> np.ndarray:
    steps, size = np.zeros(len(low), STEP), column.size
    steps["low"], steps["stop"], is_cut = low, stop, stop <= size
    steps["conditions"] = _conditions(column, low, stop)
    if column.kind == NOMINAL:
        listed = stop - low
        naming = gammaln(size + 1) - gammaln(listed + 1) - gammaln(size - listed + 1) - np.log(2)
        steps["naming"] = is_cut * naming.clip(0)
        beyond = (steps["naming"] - SETTINGS.long_list).clip(0)
        steps["penalty"] = SETTINGS.listing * steps["naming"] + SETTINGS.long_listing * beyond
    elif column.kind != MEMBER:
        sides = is_cut * np.where(low, 1, -1)
        steps["sign"], steps["side"] = sides * direction, sides * (not direction)
        steps["naming"] = is_cut * np.log(max(size - 1, 1))
    return steps


def _conditions(column: BinnedColumn, low: np.ndarray | int, stop: np.ndarray | int) -> np.ndarray:
    """A list is one condition for every four labels."""
    is_list = (column.kind == NOMINAL) & (np.subtract(stop, low) < column.size)
    return np.where(is_list, -(np.subtract(low, stop) // MOST_LISTED), 1)
