"""Kernels for one class's ROC hull (Fawcett 2008)."""

from typing import NamedTuple

import numpy as np

from rulelab.engine.binned import CONTAINS, NUMERIC, Bins, passes
from rulelab.engine.bitset import count_both
from rulelab.engine.kernel import Record, kernel, step
from rulelab.engine.tally import Ledger

Point = tuple[float, float]  # FP rate, TP rate


class RocPoints(NamedTuple):
    """Points in counts. `tops` has the most positives that any rule has for each number of
    negatives, 0 where there is none. Its last entry is the corner that covers everything."""

    tops: np.ndarray
    owners: np.ndarray  # the one or two rules that made each point; -1 for none


class Hull(NamedTuple):
    """The negatives at each corner, and each segment's line in rates."""

    vertices: np.ndarray
    slopes: np.ndarray
    intercepts: np.ndarray

    @classmethod
    def of(cls, tops: np.ndarray) -> "Hull":
        vertices = np.empty(len(tops), np.int64)
        x = vertices[: _trace_corners(tops, vertices)]
        y, negatives, positives = tops[x], len(tops) - 1, tops[-1]
        slopes = (y[1:] - y[:-1]) / positives * negatives / (x[1:] - x[:-1])
        return cls(x, slopes, y[:-1] / positives - slopes * x[:-1] / negatives)


class Rules(NamedTuple):
    """Bitsets whose first `positive_words` hold the positives, and their counts."""

    bits: np.ndarray
    positive_words: int
    positives: np.ndarray
    negatives: np.ndarray


class Pairing(NamedTuple):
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
def _trace(tops: np.ndarray, vertices: np.ndarray) -> int:
    """Fill `vertices` with the negatives at each corner of the hull, from 0; return how many."""
    count = 0
    for x in range(len(tops)):
        if 0 < x < len(tops) - 1 and tops[x] <= tops[vertices[count - 1]]:
            continue
        while count > 1:
            a, b = vertices[count - 2], vertices[count - 1]
            if (tops[b] - tops[a]) * (x - a) > (tops[x] - tops[a]) * (b - a):
                break
            count -= 1
        vertices[count] = x
        count += 1
    return count


_trace_corners = kernel(_trace.py_func)


@kernel
def keep_cuts_on_hulls(
    bins: Bins, ledger: Ledger, keep: np.ndarray, points: RocPoints, vertices: np.ndarray
) -> None:
    """Of a numeric column's cuts in `keep`, leave those on that column's own hull.
    `points` holds only the corner, before and after."""
    tops, owners = points
    for column in range(len(bins.columns)):
        if bins.columns[column].kind != NUMERIC:
            continue
        for place in range(ledger.runs[2 * column], ledger.runs[2 * column + 2]):
            p, n = np.int64(ledger.sums[place].positive), np.int64(ledger.sums[place].negative)
            if keep[place] and p > tops[n]:
                tops[n], owners[n, 0] = p, place
            keep[place] = False
        for n in vertices[: _trace(tops, vertices) - 1]:
            if tops[n]:
                keep[owners[n, 0]] = True
        for index in range(len(tops) - 1):
            tops[index] = 0


@kernel
def pack_tests(
    bins: Bins, slots: np.ndarray, tests: np.ndarray, cells: np.ndarray, bits: np.ndarray
) -> None:
    """Bitsets over just `slots` (-1 is padding), so that work shrinks as rows are covered.
    The tests are ranges of bins, column by column. `cells` is scratch for one column."""
    loaded = -1
    for index in range(len(tests)):
        test = bins.tests[tests[index]]
        if test.column != loaded or test.kind == CONTAINS:
            loaded = test.column
            _load(bins, slots, test, cells)
        low, span = np.uint32(test.low), np.uint32(test.stop - test.low)
        for word in range(np.uint64(bits.shape[1])):
            packed = np.uint64(0)
            for bit in range(np.uint64(64)):
                is_inside = np.uint32(cells[np.uint64(64) * word + bit] - low) < span
                packed |= np.uint64(is_inside) << bit
            bits[index, word] = packed


@step
def _load(bins: Bins, slots: np.ndarray, test: Record, cells: np.ndarray) -> None:
    missing, column, is_set = bins.columns[test.column].missing, test.column, test.kind == CONTAINS
    for place in range(len(slots)):
        if slots[place] < 0:
            cells[place] = missing
        elif is_set:
            cells[place] = test.low if passes(bins, slots[place], test) else missing
        else:
            cells[place] = bins.matrix[slots[place], column]


@kernel
def conjoin(
    left: Rules, right: Rules, is_same_list: bool, hull: Hull, points: RocPoints, pairing: Pairing
) -> None:
    """Count each pair whose second rule is above the first one's constraint line, and note in
    `points` those that improve on one. `right` is sorted by negatives."""
    (tops, owners), (vertices, slopes, intercepts), optimism = points, hull, pairing.optimism
    negatives, positives, pure = len(tops) - 1, tops[-1], tops[0]
    middle, words = right.positive_words, right.bits.shape[1]
    for first in range(len(left.bits)):
        alpha = (left.negatives[first] / negatives, left.positives[first] / positives)
        segment = 0
        for second in range(first if is_same_list else len(right.bits)):
            beta = (right.negatives[second] / negatives, right.positives[second] / positives)
            x = estimate(alpha, beta, optimism)[0] * negatives
            while segment + 1 < len(slopes) and vertices[segment + 1] < x:
                segment += 1
            line = constraint_line(alpha, beta[0], slopes[segment], intercepts[segment], optimism)
            if line == np.inf:  # and so for all that follow
                break
            if beta[1] <= line + 1e-12:
                continue
            p = count_both(left.bits[first], right.bits[second], 0, middle)
            if p > pure:
                n = count_both(left.bits[first], right.bits[second], middle, words)
                if p > tops[n] and p + n >= pairing.min_coverage:
                    tops[n], owners[n, 0], owners[n, 1] = p, first, second
