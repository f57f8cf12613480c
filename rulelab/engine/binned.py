"""The binned table: each cell as a bin, and each test as a row of a table.

A column has a bin for each value, member or stretch between two cuts, and a last one for its
missing values. Each bin offers two tests. Only this file knows how tests are numbered; their
numbers rise with the column and then with the bin.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rulelab import limits
from rulelab.engine.bitset import ONE, lowest_bit
from rulelab.engine.kernel import Record, record, step
from rulelab.engine.rows import Rows, pack, unpack, without_implied
from rulelab.rules.condition import Condition

# Kinds of column. A MEMBER column has one bin, for the rows whose set holds one member.
NOMINAL, NUMERIC, SET, INTERVALS, MEMBER = range(5)
# Kinds of test. No condition can say what an UNUSED one would.
EQUAL, UNEQUAL, AT_MOST, ABOVE, CONTAINS, MISSING, KNOWN, ONE_OF, NONE_OF, UNUSED = range(10)
MOST_LISTED = 4

# For each kind of column: the tests of a value's bin, and those of the last bin.
_OFFERS = np.array(
    [
        [(EQUAL, UNEQUAL), (MISSING, KNOWN)],
        [(AT_MOST, ABOVE), (MISSING, KNOWN)],
        [(CONTAINS, UNUSED), (MISSING, KNOWN)],
        [(EQUAL, UNUSED), (MISSING, KNOWN)],
        [(EQUAL, UNUSED), (UNUSED, UNUSED)],
    ]
)
_CACHE_BYTES = 100_000_000

#: A bin passes if it is from `low` up to `stop`, or among the first `count` `listed`; not both.
TEST = record(column="i4", kind="i2", count="i2", low="i4", stop="i4", listed=("i4", MOST_LISTED))
#: The bins from `first` to `missing`. A missing value passes tests by `share`, where that is asked.
COLUMN = record(kind="i8", first="i8", missing="i8", share="f8")


#: The operator and the value of a condition.
Comparison = tuple[str, Any]


@dataclass(frozen=True, eq=False)
class BinnedColumn:
    """`codes[row]` is one of `size` places, or -1 if missing; for a set, its first member."""

    name: str
    kind: int
    codes: np.ndarray
    size: int
    #: The operator and value of a place's first test or, given True, its second.
    reading: Callable[[int, bool], Comparison]
    #: The rows and codes of the further members of sets.
    further: tuple[np.ndarray, np.ndarray] = (np.empty(0, int), np.empty(0, int))


class Bins(NamedTuple):
    """The binned table as kernels read it."""

    columns: np.ndarray
    tests: np.ndarray
    matrix: np.ndarray  # slots x columns
    member_starts: np.ndarray  # slot s is also in members[member_starts[s]:member_starts[s + 1]]
    members: np.ndarray


@step
def offered_by(own: Any, is_second: Any) -> Any:
    """A bin's first test (`=`, `contains`, at most this bin, `is missing`), or its opposite."""
    return 2 * own + is_second


class BinnedTable:
    """Covers are bitsets over the slots of `rows`.

    Attributes
    ----------
    kinds, sizes : of each column; a size leaves out the bin of missing values.
    spans, tests : a COLUMN for each column, and a TEST for each test.
    """

    def __init__(self, columns: Sequence[BinnedColumn], rows: Rows) -> None:
        self.columns, self.rows = columns, rows
        self.kinds = np.array([column.kind for column in columns], dtype=int)
        self.sizes = np.array([column.size for column in columns], dtype=int)
        self.n_bins = int((self.sizes + 1).sum())
        limits.SEARCH_MB.check(self.n_bins * 128 / 1e6, "The table of cut points", "Set max_cuts")
        self.spans = np.zeros(len(columns), COLUMN)
        self.spans["kind"], self.spans["missing"] = self.kinds, np.cumsum(self.sizes + 1) - 1
        self.spans["first"] = self.spans["missing"] - self.sizes
        self._lists: dict[tuple, int] = {}
        self._conditions: dict[int, Condition] = {}
        self._bitsets: dict[int, np.ndarray] = {}

    @cached_property
    def tests(self) -> np.ndarray:
        own, column = np.arange(self.n_bins), np.repeat(np.arange(len(self.sizes)), self.sizes + 1)
        first, missing = self.spans["first"][column], self.spans["missing"][column]
        kinds = _OFFERS[self.kinds[column], (own == missing).astype(int)]
        is_cut = kinds[:, 0] == AT_MOST
        kinds[is_cut & (own + 1 == missing)] = UNUSED  # no cut lies above the highest stretch
        tests = np.zeros((self.n_bins, 2), TEST)
        tests["column"], tests["kind"], tests["count"] = column[:, None], kinds, kinds == UNEQUAL
        tests["low"].T[:] = np.where(is_cut, first, own), np.where(is_cut, own + 1, first)
        tests["stop"].T[:] = own + 1, missing
        tests["listed"][:, 1, 0] = own
        return tests.ravel()

    def listing(self, bins: Iterable[int], is_negated: bool = False) -> int:
        """The test `one of`, or `none of`, for some bins of a nominal column."""
        listed = sorted(set(map(int, bins)))
        column = self.column_of(offered_by(listed[0], False))
        kind, first, missing, _ = self.spans.item(column)
        if kind != NOMINAL or listed[-1] >= missing or len(listed) > MOST_LISTED:
            raise ValueError(f"a test lists at most {MOST_LISTED} values of one nominal column")
        if len(listed) == 1:
            return offered_by(listed[0], is_negated)
        kind, stop = (NONE_OF, missing) if is_negated else (ONE_OF, first)
        row = (column, kind, len(listed), first, stop, (*listed, 0, 0)[:MOST_LISTED])
        if row not in self._lists:
            self._lists[row] = len(self.tests)
            self.tests = np.append(self.tests, np.array([row], TEST)).view(TEST)
        return self._lists[row]

    def values_of(self, test: int) -> np.ndarray | None:
        """Which of a nominal column's values pass a test that names some; None for other tests."""
        index, kind, count, low, stop, listed = self.tests.item(test)
        if self.kinds[index] != NOMINAL or kind in (MISSING, KNOWN):
            return None
        _, first, missing, _ = self.spans.item(index)
        own = np.arange(first, missing)
        passing = (low <= own) & (own < stop)
        passing[listed[:count] - first] ^= True
        return passing

    def of_values(self, column: int, passing: np.ndarray) -> int | None:
        """The shortest test that just these values of a nominal column pass, if there is one."""
        is_negated = bool(2 * passing.sum() > len(passing))
        listed = self.spans["first"][column] + np.flatnonzero(passing != is_negated)
        return self.listing(listed, is_negated) if 0 < len(listed) <= MOST_LISTED else None

    def column_of(self, test: int) -> int:
        return self.tests["column"].item(test)

    def condition(self, test: int) -> Condition:
        """The test in the user's own terms."""
        index, kind, count, _, _, listed = self.tests.item(test)
        column, first = self.columns[index], self.spans["first"].item(index)
        if kind in (MISSING, KNOWN):
            return Condition(column.name, "is missing" if kind == MISSING else "is known")
        if kind in (ONE_OF, NONE_OF):
            values = tuple(column.reading(own - first, False)[1] for own in listed[:count])
            return Condition(column.name, "one of" if kind == ONE_OF else "none of", values)
        own, is_second = divmod(int(test), 2)
        return Condition(column.name, *column.reading(own - first, bool(is_second)))

    def body(self, tests: Iterable[int]) -> tuple[Condition, ...]:
        said = self._conditions
        return tuple(said.get(t) or said.setdefault(t, self.condition(t)) for t in tests)

    def cover(self, tests: Iterable[int], within: np.ndarray | None = None) -> np.ndarray:
        """The rows, of `within` or of all, that pass every test. Callers must not change it."""
        cover = self.rows.everything if within is None else within
        for test in tests:
            if test not in self._bitsets:
                if len(self._bitsets) * cover.nbytes > _CACHE_BYTES:
                    self._bitsets.clear()
                self._bitsets[test] = pack(self._passing(test))
            cover = cover & self._bitsets[test]
        return cover

    def holds(self, tests: Iterable[int]) -> np.ndarray:
        """Whether each slot passes every test."""
        return unpack(self.cover(tests))

    def essential(self, tests: Iterable[int], within: np.ndarray | None = None) -> tuple[int, ...]:
        """The tests less any that the others imply on the rows of `within`, or on all."""
        return without_implied(tests, lambda some: self.cover(some, within))

    def _passing(self, test: int) -> np.ndarray:
        index, kind, count, low, stop, listed = self.tests.item(test)
        cells = self.cells[index]
        inside = cells - low < stop - low  # unsigned, so a cell below `low` wraps to the top
        for own in listed.tolist()[:count]:
            inside ^= cells == own
        if kind == CONTAINS:
            rows, codes = self.columns[index].further
            inside[self.rows.slots[rows[codes == low - self.spans["first"][index]]]] = True
        return inside

    @cached_property
    def cells(self) -> np.ndarray:
        """Bins, columns x slots. Padding counts as missing."""
        shape = len(self.columns), self.rows.size
        megabytes = shape[0] * shape[1] * 4 / 1e6
        limits.SEARCH_MB.check(megabytes, "The binned table", "Use fewer rows or columns")
        cells = np.empty(shape, np.min_scalar_type(self.n_bins))
        for line, column, span in zip(cells, self.columns, self.spans.tolist(), strict=True):
            _, first, missing, _ = span
            line[:] = missing
            line[self.rows.slots] = np.arange(first, missing + 1, dtype=cells.dtype)[column.codes]
        return cells

    @property
    def bins(self) -> Bins:
        return Bins(self.spans, self.tests, *self._by_slot)

    @cached_property
    def _by_slot(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        matrix = self.cells.T.astype(np.uint32, order="C")
        sets = [(column.further, c) for c, column in enumerate(self.columns) if column.kind == SET]
        if not sets:
            return matrix, np.empty(0, np.int64), np.empty(0, np.uint32)
        slots = self.rows.slots[np.concatenate([rows for (rows, _), _ in sets])]
        members = np.concatenate([codes + self.spans["first"][c] for (_, codes), c in sets])
        starts = np.r_[0, np.cumsum(np.bincount(slots, minlength=self.rows.size))]
        return matrix, starts, members[np.argsort(slots, kind="stable")].astype(np.uint32)


@step
def further_members(bins: Bins, slot: int) -> range:
    """Where in `bins.members` a slot's further bins are."""
    if len(bins.members):
        return range(bins.member_starts[slot], bins.member_starts[np.int64(slot) + 1])
    return range(0)


@step
def passes(bins: Bins, slot: int, test: Record) -> bool:
    """Whether a slot passes a TEST."""
    cell = bins.matrix[slot, np.uint32(test.column)]
    inside = (test.low <= cell) & (cell < test.stop)
    for index in range(test.count):
        inside ^= cell == test.listed[index]
    if test.kind == CONTAINS:
        for index in further_members(bins, slot):
            inside |= bins.members[index] == test.low
    return inside


@step
def narrow(bins: Bins, cover: np.ndarray, test: Record, out: np.ndarray, in_part: bool) -> None:
    """The rows of `cover` that pass a TEST; with `in_part`, those that share in it too."""
    column = bins.columns[test.column]
    keeps_missing = in_part and column.share > 0
    for word in range(len(cover)):
        left, kept = cover[word], np.uint64(0)
        while left:
            bit = np.uint64(lowest_bit(left))
            left &= left - ONE
            slot = np.uint64(64 * word) + bit
            stays = passes(bins, slot, test)
            if keeps_missing:
                stays |= bins.matrix[slot, test.column] == column.missing
            kept |= np.uint64(stays) << bit
        out[word] = kept
