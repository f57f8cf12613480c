"""The tests that are worth combining for a class, from its own rows and a count of all rows."""

from typing import NamedTuple

import numpy as np

from rulelab.engine.binned import NUMERIC, BinnedTable, Bins, offered_by
from rulelab.engine.histogram import fill, find_filled, find_marked, mark, zeros
from rulelab.engine.kernel import Record, kernel, record, step
from rulelab.learners.prie.hull import extend, segment_at

_ROWS = record(rows="f8")


class Counts(NamedTuple):
    """`below[b]` is the searched rows in all bins before b. The rest is scratch."""

    below: np.ndarray
    ones: np.ndarray
    histogram: np.ndarray  # zero between calls, as are the marks
    marks: np.ndarray
    filled: np.ndarray
    whole: np.ndarray

    @classmethod
    def of(cls, binned: BinnedTable) -> "Counts":
        size, ones = binned.n_bins, np.ones(binned.rows.size).view(_ROWS)
        below, filled = np.zeros((2, size + 1), np.int64)
        marks = np.zeros(size // 64 + 1, np.uint64)
        return cls(below, ones, zeros(size, _ROWS), marks, filled, zeros(1, _ROWS))


class Side(NamedTuple):
    """A class's searched positives or negatives, whichever are fewer; and its hull with no rule."""

    cover: np.ndarray
    is_positive: bool
    diagonal: np.ndarray
    min_coverage: int


@kernel
def count_rows(bins: Bins, cover: np.ndarray, sign: int, counts: Counts) -> None:
    """Add these to the searched rows, or with the sign -1 take them away."""
    fill(bins, cover, counts.ones, counts.histogram, counts.whole[0])
    below, histogram, total = counts.below[1:], counts.histogram, 0
    for own in range(len(histogram)):
        total += int(histogram[own].rows)
        below[own] += sign * total
        histogram[own].rows = 0


@kernel
def list_singletons(bins: Bins, side: Side, counts: Counts, out: np.ndarray) -> int:
    """Put a VERTEX, whose `first` is a test, in `out` for each value that some positives have,
    and for each cut on its own column's hull. Return how many."""
    histogram, listed = counts.histogram, 0
    fill(bins, side.cover, counts.ones, histogram, counts.whole[0])
    is_marked = mark(bins, side.cover, counts.marks)
    for index in range(len(bins.columns)):
        column = bins.columns[index]
        if is_marked:
            count = find_marked(column, histogram, counts.marks, counts.filled)
        else:
            count = find_filled(column, histogram, counts.filled)
        if column.kind == NUMERIC:
            listed += _list_cuts(column, side, counts, count, out[listed:])
        else:
            listed += _list_values(column, side, counts, count, out[listed:])
        for place in range(count):
            histogram[np.uint64(counts.filled[place + 1])].rows = 0
        histogram[column.missing].rows = 0
    return listed


@step
def _list_values(column: Record, side: Side, counts: Counts, count: int, out: np.ndarray) -> int:
    listed = 0
    for place in range(count if side.is_positive else column.missing - column.first):
        own = counts.filled[place + 1] if side.is_positive else column.first + place
        rows, found = counts.below[own + 1] - counts.below[own], int(counts.histogram[own].rows)
        p = found if side.is_positive else rows - found
        if rows >= side.min_coverage and p > 0 and rows - p < side.diagonal[1].negatives:
            new = out[listed]
            new.negatives, new.positives, new.first = rows - p, p, offered_by(own, False)
            listed += 1
    return listed


@step
def _list_cuts(column: Record, side: Side, counts: Counts, count: int, hull: np.ndarray) -> int:
    """A cut can be on the hull only if it ends at a positive or just reaches `min_coverage`; and
    only if it stops short of a negative or is the last. So one side's bins give all such cuts."""
    hull[0], hull[1], size, below = side.diagonal[0], side.diagonal[1], 2, counts.below
    for is_above in range(2):
        # Edge e lies between the bins e - 1 and e. A test has the rows from `outer` to its edge.
        outer, inner = (
            (column.missing, column.first) if is_above else (column.first, column.missing)
        )
        inwards, least, found, at = 1 - 2 * is_above, outer, 0, 0
        while least != inner and abs(below[least] - below[outer]) < side.min_coverage:
            least += inwards
        for done in range(count + (not side.is_positive)):
            edge, own = inner - inwards, counts.filled[count - done if is_above else done + 1]
            here = int(counts.histogram[own].rows) if done < count else 0
            if side.is_positive:
                edge = min(own, least) if is_above else max(own + 1, least)
            elif done < count:
                edge = own + is_above
            rows = abs(below[edge] - below[outer])
            n = rows - found - here if side.is_positive else found
            found += here
            if edge != inner and rows >= side.min_coverage and n < side.diagonal[1].negatives:
                at = segment_at(hull, n, min(at, size - 2))
                size = extend(hull, size, at, n, rows - n, edge, is_above)
    listed = 0
    for place in range(size - 1):
        hull[listed] = hull[place]
        vertex = hull[listed]
        if vertex.positives:
            vertex.first = _middle_cut(column, counts.below, vertex.first, vertex.second > 0)
            listed += 1
    return listed


@step
def _middle_cut(column: Record, below: np.ndarray, edge: int, is_above: bool) -> int:
    """The middle one of the cuts that divide the searched rows as this edge does."""
    low = high = edge
    while low - 1 > column.first and below[low - 1] == below[edge]:
        low -= 1
    while high + 1 < column.missing and below[high + 1] == below[edge]:
        high += 1
    return offered_by((low + high - 2) >> 1, is_above)
