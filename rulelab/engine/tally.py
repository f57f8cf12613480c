"""What each test keeps of a cover, from one histogram.

It lists `=`, `contains` and both sides of each cut, for any statistics with a field `rows`.
A wide ledger gets `is missing`, `is known` and `!=` too.
"""

from typing import NamedTuple

import numpy as np

from rulelab.engine.binned import NOMINAL, NUMERIC, BinnedTable, Bins, offered_by
from rulelab.engine.histogram import add, fill, multiply, put, subtract, zeros
from rulelab.engine.kernel import Record, kernel, record, step
from rulelab.engine.rows import Rows

#: The statistics of a search for one class. `rows` is 1 unless a row is there only in part.
CLASS_STATS = record(positive="f8", negative="f8", rows="f8", unused="f8")


def class_stats(rows: Rows, target: int) -> np.ndarray:
    """For each slot, which is a positive or a negative of weight 1."""
    stats, is_positive = zeros(rows.size, CLASS_STATS), rows.y == target
    stats["positive"], stats["negative"] = is_positive, ~is_positive
    stats["rows"] = 1
    return stats


class Ledger(NamedTuple):
    """`tests` and their `sums`, in runs: run 2c has the first tests of column c, and run 2c + 1
    its second ones. Run r is the places from `runs[r]` up to `runs[r + 1]`, with cuts rising.
    The places before `runs[0]` have the tests that only a wide ledger lists."""

    tests: np.ndarray
    sums: np.ndarray
    runs: np.ndarray
    whole: np.ndarray  # one record: the sums of the cover
    running: np.ndarray  # one record of scratch
    histogram: np.ndarray  # zero between tallies
    filled: np.ndarray  # a column's bins that hold rows, between its lowest and its highest
    is_wide: bool

    @classmethod
    def of(
        cls, binned: BinnedTable, statistics: np.dtype = CLASS_STATS, is_wide: bool = False
    ) -> "Ledger":
        size = binned.n_bins
        sums, whole, running, histogram = (zeros(n, statistics) for n in (2 * size, 1, 1, size))
        runs = np.zeros(2 * len(binned.columns) + 1, np.int64)
        tests, filled = np.empty(2 * size, np.int64), np.empty(size + 1, np.int64)
        return cls(tests, sums, runs, whole, running, histogram, filled, is_wide)


@step
def tally(bins: Bins, cover: np.ndarray, stats: np.ndarray, out: Ledger) -> int:
    """List each test that may keep a part of `cover`, and return how many there are."""
    fill(bins, cover, stats, out.histogram, out.whole[0])
    stop = out.runs[0] = _list_wide(bins, out) if out.is_wide else 0
    for index in range(len(bins.columns)):
        column, start = bins.columns[index], stop
        count = _find_filled(column, out)
        if column.kind == NUMERIC and count:
            middle, stop = _list_cuts(column, count, start, out)
        else:
            middle = stop = start + count
            for place in range(count):
                own = out.filled[place + 1]
                _note(out, start + place, offered_by(own, False), out.histogram[own])
        out.runs[2 * index + 1], out.runs[2 * index + 2] = middle, stop
        missing = out.histogram[column.missing]
        if column.share > 0:
            multiply(missing, column.share)
            for place in range(start, stop):
                add(out.sums[place], missing)
        put(missing, 0.0)
        for place in range(count):
            put(out.histogram[np.uint64(out.filled[place + 1])], 0.0)
    return stop


count_tests = kernel(tally.py_func)


@step
def _list_wide(bins: Bins, out: Ledger) -> int:
    """`is missing`, `is known` and, where a column has over two values, `!=`. Return how many."""
    place = 0
    for index in range(len(bins.columns)):
        column = bins.columns[index]
        missing, known = out.histogram[column.missing], out.running[0]
        put(known, out.whole[0])
        subtract(known, missing)
        if missing.rows > 0:
            _note(out, place, offered_by(column.missing, False), missing)
            _note(out, place + 1, offered_by(column.missing, True), known)
            place += 2
        if column.kind == NOMINAL and column.missing - column.first > 2:
            for own in range(column.first, column.missing):
                _note(out, place, offered_by(own, True), known)
                subtract(out.sums[place], out.histogram[own])
                place += out.histogram[own].rows > 0
    return place


@step
def _find_filled(column: Record, out: Ledger) -> int:
    count = 0
    for own in range(np.uint64(column.first), np.uint64(column.missing)):
        out.filled[np.uint64(count + 1)] = own
        count += out.histogram[own].rows > 0
    out.filled[0], out.filled[count + 1] = column.first, column.missing - 1
    return count


@step
def _list_cuts(column: Record, count: int, start: int, out: Ledger) -> tuple[int, int]:
    """Both sides of each gap between filled bins; return where each run ends. Of the cuts in a
    gap, which all divide the cover alike, the middle one stands for all."""
    filled, running = out.filled, out.running[0]
    # A cut beyond every covered value still parts those from the missing ones.
    has_missing = out.histogram[column.missing].rows > 0
    one_more_below = has_missing & (filled[count] < column.missing - 1)
    one_more_above = has_missing & (not one_more_below) & (filled[1] > column.first)
    middle = start + count - 1 + one_more_below
    stop = middle + count - 1 + one_more_above
    for side in range(2):
        put(running, 0.0)
        for done in range(stop - middle if side else middle - start):
            gap, place = (count - 1 - done, stop - 1 - done) if side else (done + 1, start + done)
            below, above = filled[np.uint64(gap)], filled[np.uint64(gap + 1)]
            add(running, out.histogram[np.uint64(above if side else below)])
            _note(out, place, offered_by((below + above - 1) >> 1, side > 0), running)
    return middle, stop


@step
def _note(out: Ledger, place: int, test: int, sums: Record) -> None:
    out.tests[np.uint64(place)] = test
    put(out.sums[np.uint64(place)], sums)
