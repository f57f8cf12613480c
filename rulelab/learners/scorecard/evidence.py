"""Whether the steps that a card has not taken are, together, more than noise."""

from typing import NamedTuple

import numpy as np

from rulelab.engine.binned import NOMINAL
from rulelab.learners.scorecard.grid import Grid
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.stepwise import Offers
from rulelab.learners.scorecard.sweep import Sweep


class Signal(NamedTuple):
    """How many more `lines` they may be worth and, unless the evidence `is_clear`, `steps`."""

    lines: int
    steps: int
    is_clear: bool

    @classmethod
    def of(cls, sweep: Sweep, offers: Offers, grid: Grid, plain: int) -> "Signal":
        """The first `plain` lines of the grid are the single columns."""
        own, (some, clear) = slice(1, sweep.size[0]), SETTINGS.evidence
        saved = sweep.weights[own] ** 2 / (2 * sweep.inverse.diagonal()[own])
        close = int(np.sum(saved < SETTINGS.close * offers.penalties[sweep.terms[own]]))
        excess, spread = _score_test(sweep, grid, plain)
        lines = max(close, max(int(excess / SETTINGS.excess_a_line), 1) * (excess > some * spread))
        is_clear = excess > clear * spread or close >= SETTINGS.many_close
        return cls(lines, lines + SETTINGS.steps_for_close * close, is_clear)


def _score_test(sweep: Sweep, grid: Grid, plain: int) -> tuple[float, float]:
    """Of all columns at once: by how much their chi-squares exceed those of noise, and the standard
    deviation of that. A column's is the mean over its steps. Lists of labels were chosen by their
    means, so only single labels count."""
    steps, variances = sweep.steps, sweep.curvatures - sweep.ridge
    is_nominal = np.array([axis.column.kind == NOMINAL for axis in grid.axes])[steps["axis"]]
    counts = (steps["line"] < plain) & (variances > sweep.ridge)
    counts &= ~is_nominal | (steps["stop"] - steps["low"] == 1)
    axes, squares = steps["axis"][counts], sweep.gradients[counts] ** 2 / variances[counts]
    sizes = np.bincount(axes)
    means, sizes = np.bincount(axes, squares)[sizes > 0] / sizes[sizes > 0], sizes[sizes > 0]
    # One chi-square has the variance 2, and Anderson and Darling's mean over all cuts 0.58.
    return float(np.sum(means - 1)), float(np.sqrt(np.sum(0.58 + 1.42 / sizes)))
