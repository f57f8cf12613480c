"""C4.5's choice of a split (Quinlan 1993, with release 8's penalty on numeric columns)."""

import math
from typing import NamedTuple

import numpy as np

from rulelab import limits
from rulelab.engine.binned import NOMINAL, NUMERIC, SET, BinnedTable, Bins, further_members
from rulelab.engine.kernel import Record, kernel, record, step

MIN_ROWS = 2
#: C4.5 takes gains and weights that are closer than this to be equal.
EPSILON = 1e-3
_MOST_ROWS_ASKED_OF_A_SIDE = 25.0
# A nominal column with a value for more than this share of the rows gains by chance alone.
_MANY_VALUES = 0.3
#: A column's best split, at the bin `own`. Its `information` is 0 if there is none.
SPLIT = record(gain="f8", information="f8", own="i8")


class ClassWeights(NamedTuple):
    """Weights by class, and then their total. Unlike the statistics of other searches, their
    number depends on the data."""

    by_bin: np.ndarray  # zero between calls
    known: np.ndarray
    below: np.ndarray
    above: np.ndarray


class GainRatio:
    """The choice of a split, for each node of one tree."""

    def __init__(self, binned: BinnedTable) -> None:
        self._bins, self._y, width = binned.bins, binned.rows.y, len(binned.rows.counts) + 1
        megabytes = binned.n_bins * width * 8 / 1e6
        limits.SEARCH_MB.check(megabytes, "The table of classes x cut points", "Set max_cuts")
        self._counts = ClassWeights(np.zeros((binned.n_bins, width)), *np.zeros((3, width)))
        many = (binned.kinds == NOMINAL) & (binned.sizes >= _MANY_VALUES * len(binned.rows.slots))
        self._sets_average = ~many | many.all()

    def best(self, slots: np.ndarray, weights: np.ndarray) -> int | None:
        """The split with the highest gain ratio among those with at least the average gain; on a
        tie, the earlier column. It is named by a bin: the last before the cut, the member of a
        set, or any of a nominal column."""
        splits = np.zeros(len(self._sets_average), SPLIT)
        _best_by_column(self._bins, slots, self._y[slots], weights, self._counts, splits)
        usable = splits["information"] > EPSILON
        averaged = splits["gain"][usable & self._sets_average]
        average = averaged.mean() if len(averaged) else np.inf
        splits = splits[usable & (splits["gain"] >= average - EPSILON)]
        ratios = (splits["gain"] / splits["information"]).round(12)
        return int(splits["own"][ratios.argmax()]) if len(splits) else None


@kernel
def _best_by_column(
    bins: Bins,
    slots: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    counts: ClassWeights,
    splits: np.ndarray,
) -> None:
    by_bin, known = counts.by_bin, counts.known
    for index in range(len(slots)):
        for column in range(bins.matrix.shape[1]):
            _add(by_bin[bins.matrix[slots[index], column]], y[index], weights[index])
        for at in further_members(bins, slots[index]):
            _add(by_bin[bins.members[at]], y[index], weights[index])
    for index in range(len(splits)):
        column = bins.columns[index]
        _clear(known)
        if column.kind == SET:  # every row either has a member or lacks it
            _clear(by_bin[column.missing])
            for row in range(len(slots)):
                _add(known, y[row], weights[row])
        else:
            for own in range(column.first, column.missing):
                for label in range(len(known) if by_bin[own, -1] > 0 else 0):
                    known[label] += by_bin[own, label]
        _judge(column, counts, splits[index])
        for own in range(column.first, column.missing + 1):
            if by_bin[own, -1] > 0:
                _clear(by_bin[own])


@step
def _judge(column: Record, counts: ClassWeights, split: Record) -> None:
    unknown = counts.by_bin[column.missing, -1]
    total, before = counts.known[-1] + unknown, _bits(counts.known)
    if column.kind == NOMINAL:
        after, spread, large_enough = _split_by_value(column, counts)
        split.gain, split.own = (before - after) / total, column.first
        is_split = large_enough >= 2
    else:
        after, spread, tries, split.own = _split_in_two(column, counts)
        split.gain = (before - after) / total - math.log2(max(tries, 1)) / total
        is_split = split.gain > 0
    if is_split:
        split.information = (_n_lg_n(total) - spread - _n_lg_n(unknown)) / total


@step
def _split_by_value(column: Record, counts: ClassWeights) -> tuple[float, float, int]:
    """The bits left, the sum of n lg n over the branches, and how many are large enough."""
    after, spread, large_enough = 0.0, 0.0, 0
    for own in range(column.first, column.missing):
        weight = counts.by_bin[own, -1]
        if weight > 0:
            after, spread = after + _bits(counts.by_bin[own]), spread + _n_lg_n(weight)
            large_enough += weight >= MIN_ROWS
    return after, spread, large_enough


@step
def _split_in_two(column: Record, counts: ClassWeights) -> tuple[float, float, int, int]:
    """At the best cut or member: the bits left, the sum of n lg n over the two sides, the splits
    tried, and the bin. Of the cuts that divide these rows alike, it is the middle one."""
    by_bin, known, below, above = counts
    is_numeric, least = column.kind == NUMERIC, float(MIN_ROWS)
    if is_numeric:
        least = min(max(0.1 * known[-1] / (len(known) - 1), least), _MOST_ROWS_ASKED_OF_A_SIDE)
    after, spread, tries, best, following = np.inf, 0.0, 0, column.first, column.first
    _clear(below)
    for own in range(column.first, column.missing):
        if by_bin[own, -1] == 0:
            continue
        following = own if following < 0 else following
        for label in range(len(known)):
            below[label] = by_bin[own, label] + is_numeric * below[label]
            above[label] = known[label] - below[label]
        if min(below[-1], above[-1]) >= least - 1e-9:
            tries += 1
            bits = _bits(below) + _bits(above)
            if bits < after - 1e-9:
                after, best, following = bits, own, -1
                spread = _n_lg_n(below[-1]) + _n_lg_n(above[-1])
    return after, spread, tries, (best + following - 1) >> 1 if is_numeric else best


@step
def _add(counts: np.ndarray, label: int, weight: float) -> None:
    counts[np.uint32(label)] += weight
    counts[-1] += weight


@step
def _clear(counts: np.ndarray) -> None:
    for label in range(len(counts)):
        counts[label] = 0


@step
def _n_lg_n(weight: float) -> float:
    return weight * math.log2(weight) if weight > 1e-9 else 0.0


@step
def _bits(counts: np.ndarray) -> float:
    """The class entropy times the total weight.

    >>> _bits([4, 4, 8])
    8.0
    """
    bits = _n_lg_n(counts[-1])
    for label in range(len(counts) - 1):
        bits -= _n_lg_n(counts[label])
    return bits
