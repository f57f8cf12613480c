"""CN2's likelihood ratio, for test after test within one cover.

Tests on a column are windows on its bins, and come in rising order. So each costs only the rows
that enter and leave the window, and not a pass over the cover and the classes.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from rulelab.engine.binned import CONTAINS, BinnedTable, Bins, passes
from rulelab.engine.bitset import ONE, lowest_bit
from rulelab.engine.histogram import include
from rulelab.engine.kernel import Record, record, step

#: The bins `low` up to `stop` of a column, or -1 for none. With f of its `rows` in a class, `fit`
#: is the sum of f log(f / prior).
STATE = record(column="i8", low="i8", stop="i8", rows="i8", fit="f8")


class Window(NamedTuple):
    """The rows of a cover by their bin in one column, and the classes of those in the window."""

    y: np.ndarray
    x_log_x: np.ndarray
    marks: np.ndarray  # a bitset of the bins that hold rows
    last: np.ndarray  # a slot of each of those bins
    earlier: np.ndarray  # for each slot, another of its bin, or -1
    counts: np.ndarray
    state: np.ndarray

    @classmethod
    def of(cls, binned: BinnedTable) -> "Window":
        rows, size = binned.rows, binned.n_bins
        x, marks = np.arange(rows.size + 1), np.zeros(size // 64 + 1, np.uint64)
        last, earlier = np.empty(size, np.int64), np.empty(rows.size, np.int64)
        counts, state = np.empty_like(rows.counts), np.empty(1, STATE)
        return cls(rows.y, xlogy(x, x), marks, last, earlier, counts, state)


class Significance(NamedTuple):
    log_prior: np.ndarray
    critical_ratio: float
    window: Window


@step
def is_significant(bins: Bins, cover: np.ndarray, test: Record, significance: Significance) -> bool:
    """By the classes of the rows of `cover` that pass in full. For a new cover, first set the
    state's column to -1."""
    log_prior, critical_ratio, window = significance
    state, is_range = window.state[0], (test.kind != CONTAINS) & (test.count == 0)
    is_onwards = (test.column == state.column) & (test.low >= state.low)
    if not (is_range & is_onwards & (test.stop >= state.stop)):
        _load(bins, cover, test, is_range, window)
    for is_leaving in range(2):
        start, stop = (state.low, test.low) if is_leaving else (state.stop, test.stop)
        _move(start, np.int64(stop), 1 - 2 * is_leaving, log_prior, window)
    state.low, state.stop = test.low, test.stop
    return 2 * (state.fit - window.x_log_x[state.rows]) > critical_ratio


@step
def _load(bins: Bins, cover: np.ndarray, test: Record, is_range: bool, window: Window) -> None:
    """Sort the rows into bins, and empty the window. Unless the test is a range of bins, just the
    rows that pass it go into its lowest."""
    column, state = bins.columns[test.column], window.state[0]
    state.column, state.rows, state.fit = test.column if is_range else -1, 0, 0.0
    state.low = state.stop = test.low
    for target in range(len(window.counts)):
        window.counts[target] = 0
    for word in range(column.first >> 6, (column.missing >> 6) + 1):
        window.marks[word] = 0
    for word in range(len(cover)):
        left = cover[word]
        while left:
            slot = 64 * word + lowest_bit(left)
            left &= left - ONE
            if is_range or passes(bins, slot, test):
                own = np.int64(bins.matrix[slot, test.column] if is_range else test.low)
                is_first = not window.marks[own >> 6] >> np.uint64(own & 63) & ONE
                window.earlier[slot] = -1 if is_first else window.last[own]
                window.last[own] = slot
                include(window.marks, own)


@step
def _move(start: int, stop: int, sign: int, log_prior: np.ndarray, window: Window) -> None:
    """Add the rows of some bins to the window, or with the sign -1 take them away."""
    state, x_log_x = window.state[0], window.x_log_x
    for word in range(start >> 6, (stop + 63) >> 6):
        left = window.marks[word] & ~np.uint64(0) << np.uint64((start & 63) * (word == start >> 6))
        while left:
            own = 64 * word + lowest_bit(left)
            if own >= stop:
                break
            left &= left - ONE
            slot = window.last[own]
            while slot >= 0:
                target = np.uint64(window.y[np.uint64(slot)])
                found = window.counts[target]
                change = x_log_x[np.uint64(found + sign)] - x_log_x[np.uint64(found)]
                state.fit += change - sign * log_prior[target]
                window.counts[target], state.rows = found + sign, state.rows + sign
                slot = window.earlier[np.uint64(slot)]
