"""What each test keeps of a cover, from one histogram.

It lists `=`, `contains` and both sides of the cuts that may be best. A wide ledger gets
`is missing`, `is known` and `!=` too.
"""

from typing import NamedTuple

import numpy as np

from rulelab.engine.binned import NOMINAL, NUMERIC, BinnedTable, Bins, offered_by
from rulelab.engine.histogram import (
    add,
    fill,
    find_filled,
    find_marked,
    mark,
    multiply,
    put,
    subtract,
    zeros,
)
from rulelab.engine.kernel import Record, record, step
from rulelab.engine.rows import Rows

#: The statistics of a search for one class. `rows` is 1 unless a row is there only in part.
CLASS_STATS = record(positive="f8", negative="f8", rows="f8", unused="f8")
# Less than this share of a cover's weight may change a quality by no more than rounding does.
_FAINT = 1e-8


def class_stats(rows: Rows, target: int) -> np.ndarray:
    """For each slot, which is a positive or a negative of weight 1."""
    stats, is_positive = zeros(rows.size, CLASS_STATS), rows.y == target
    stats["positive"], stats["negative"] = is_positive, ~is_positive
    stats["rows"] = 1
    return stats


class Thinning(NamedTuple):
    """What a tally skips in columns of many cuts: the bins that a small cover leaves empty, and
    the cuts within a stretch that only adds negatives, where quality only falls. It still lists
    both ends of such a stretch, and each cut up to one that keeps `min_rows`."""

    marks: np.ndarray  # a bitset of bins, which is zero between tallies
    min_rows: float

    @classmethod
    def of(cls, binned: BinnedTable, min_rows: float) -> "Thinning":
        return cls(np.zeros(binned.n_bins // 64 + 1, np.uint64), float(min_rows))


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
    def of(cls, binned: BinnedTable, is_wide: bool = False) -> "Ledger":
        size = binned.n_bins
        sums, whole, running, histogram = (zeros(n, CLASS_STATS) for n in (2 * size, 1, 1, size))
        runs = np.zeros(2 * len(binned.columns) + 1, np.int64)
        tests, filled = np.empty(2 * size, np.int64), np.empty(size + 1, np.int64)
        return cls(tests, sums, runs, whole, running, histogram, filled, is_wide)


@step
def tally(
    bins: Bins,
    cover: np.ndarray,
    stats: np.ndarray,
    out: Ledger,
    thinning: Thinning | None,
    fewest: int,
) -> int:
    """List each test that may keep a part of `cover`, and return how many there are. Thinning
    leaves each side of a column more than the `fewest` cuts."""
    fill(bins, cover, stats, out.histogram, out.whole[0])
    is_marked = False
    if thinning is not None:
        is_marked = mark(bins, cover, thinning.marks)
    stop = out.runs[0] = _list_wide(bins, out) if out.is_wide else 0
    for index in range(len(bins.columns)):
        column, start = bins.columns[index], stop
        if thinning is not None and is_marked:
            count = find_marked(column, out.histogram, thinning.marks, out.filled)
        else:
            count = find_filled(column, out.histogram, out.filled)
        if column.kind == NUMERIC and count:
            middle, stop = _list_cuts(column, count, start, out, thinning, fewest)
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
def _list_cuts(
    column: Record, count: int, start: int, out: Ledger, thinning: Thinning | None, fewest: int
) -> tuple[int, int]:
    """Both sides of each gap between filled bins; return where each run ends. Of the cuts in a
    gap, which all divide the cover alike, the middle one stands for all."""
    filled, whole = out.filled, out.whole[0]
    filled[0], filled[count + 1] = column.first, column.missing - 1
    # A cut beyond every covered value still parts those from the missing ones.
    has_missing = out.histogram[column.missing].rows > 0
    one_more_below = has_missing & (filled[count] < column.missing - 1)
    one_more_above = has_missing & (not one_more_below) & (filled[1] > column.first)
    faint, middle, place, end = _FAINT * (whole.positive + whole.negative), start, start, start
    for side in range(2):
        cuts, first, onwards = count - 1 + one_more_below, 1, 1
        if side:  # the sums grow as the cuts fall, so this run is written from its end
            cuts, first, onwards = count - 1 + one_more_above, count, -1
            middle, end = place, place + cuts
            place = end - 1
        # Plain numbers stay in registers, where a record would not.
        positive = negative = rows = 0.0
        is_boundary = True  # whether the next bin adds more than negatives
        for done in range(cuts):
            at = first + onwards * done
            own_bin, next_bin = filled[np.uint64(at)], filled[np.uint64(at + onwards)]
            own = out.histogram[np.uint64(own_bin)]
            is_listed = True
            if thinning is not None:
                is_listed = is_boundary | (done <= fewest) | (rows < thinning.min_rows)
                following = out.histogram[np.uint64(next_bin)]
                is_boundary = (following.positive != 0) | (following.negative <= faint)
                is_listed |= is_boundary | (done + 1 == cuts)
            positive += own.positive
            negative += own.negative
            rows += own.rows
            if is_listed:
                out.tests[np.uint64(place)] = offered_by((own_bin + next_bin - 1) >> 1, side > 0)
                sums = out.sums[np.uint64(place)]
                sums.positive, sums.negative, sums.rows = positive, negative, rows
                place += onwards
    unused = place + 1 - middle
    if thinning is not None:
        for old in range(place + 1, end if unused else 0):
            _note(out, old - unused, out.tests[old], out.sums[old])
    return middle, end - unused


@step
def _note(out: Ledger, place: int, test: int, sums: Record) -> None:
    out.tests[np.uint64(place)] = test
    put(out.sums[np.uint64(place)], sums)
