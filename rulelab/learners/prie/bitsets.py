"""The tests' bitsets over the searched rows, which all classes and many steps share."""

import numpy as np

from rulelab import limits
from rulelab.engine.binned import CONTAINS, BinnedTable, Bins, passes
from rulelab.engine.kernel import kernel
from rulelab.engine.rows import Rows, pack

_CACHE_BYTES = 50_000_000
_LEAST_SEARCHED = 0.8  # of the rows that are laid out


class Bitsets:
    """Some of a table's slots, laid out anew as `rows`, so that work shrinks as rows are covered.

    Attributes
    ----------
    searched : the bitset of the `rows` that count.
    bits : a bitset for each test that was lately asked for.
    """

    rows: Rows

    def __init__(self, binned: BinnedTable) -> None:
        self._binned, self._bins = binned, binned.bins
        self._places = np.full(binned.rows.size, -1, np.int32)  # each slot's, among `rows`

    def search_on(self, slots: np.ndarray) -> None:
        """Keep the bitsets if they have all these slots, and not many others."""
        if self._places[slots].min() < 0 or len(slots) < _LEAST_SEARCHED * len(self.rows.slots):
            self._lay_out(slots)
        self.searched = bitset_of(self._places[slots], self.rows.size)

    def _lay_out(self, slots: np.ndarray) -> None:
        binned = self._binned
        self.rows = rows = Rows(binned.rows.y[slots], len(binned.rows.counts))
        self._slots = np.zeros(rows.size, np.int64)  # the padding is never searched
        self._slots[rows.slots] = slots
        self._places.fill(-1)
        self._places[slots] = rows.slots
        self._cells = binned.cells.take(self._slots, axis=1).astype(np.uint32)
        room = min(len(binned.tests), _CACHE_BYTES // rows.everything.nbytes)
        self.bits = np.empty((room, rows.words), np.uint64)
        self._kept, self._used = np.full(len(binned.tests), -1, np.int32), 0

    def of(self, tests: np.ndarray) -> np.ndarray:
        """Where in `bits` these distinct tests are, until the next call."""
        new = tests[self._kept[tests] < 0]
        if self._used + len(new) > len(self.bits):
            self._kept[:], self._used, new = -1, 0, tests
        if len(new) > len(self.bits):
            megabytes = len(new) * self.rows.size / 8e6
            limits.SEARCH_MB.check(megabytes, "The table of rows x tests", "Lower search_rows")
            self.bits = np.empty((len(new), self.rows.words), np.uint64)
        start, self._used = self._used, self._used + len(new)
        self._kept[new] = np.arange(start, self._used)
        _pack(self._bins, self._slots, self._cells, new, self.bits[start:])
        return self._kept[tests]


def bitset_of(slots: np.ndarray, size: int) -> np.ndarray:
    is_in = np.zeros(size, dtype=bool)
    is_in[slots] = True
    return pack(is_in)


@kernel
def _pack(
    bins: Bins, slots: np.ndarray, cells: np.ndarray, tests: np.ndarray, bits: np.ndarray
) -> None:
    """The tests are ranges of bins, or members of sets. `cells` are columns x `slots`."""
    for index in range(len(tests)):
        test = bins.tests[tests[index]]
        own, low, span = cells[test.column], np.uint32(test.low), np.uint32(test.stop - test.low)
        if test.kind == CONTAINS:  # a set's cells are scratch, as they hold just one member
            for place in range(len(slots)):
                own[place] = test.low if passes(bins, slots[place], test) else test.stop
        for word in range(np.uint64(bits.shape[1])):
            packed = np.uint64(0)
            for bit in range(np.uint64(64)):
                is_inside = np.uint32(own[np.uint64(64) * word + bit] - low) < span
                packed |= np.uint64(is_inside) << bit
            bits[index, word] = packed
