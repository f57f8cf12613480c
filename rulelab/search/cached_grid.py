"""A Grid for learners that apply the same tests to large covers again and again."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from rulelab.search.grid import Grid
from rulelab.search.rows import pack
from rulelab.search.tally import NOMINAL, SET

_CACHE_BYTES = 100_000_000


class CachedGrid(Grid):
    """Keeps each test's bitset, so that a cover costs a step for each word, not for each row."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        narrow = np.min_scalar_type(self.bins.starts[-1])
        self._by_column = np.ascontiguousarray(self.bins.matrix.astype(narrow).T)
        self._bitsets: dict[int, np.ndarray] = {}

    def cover(self, tests: Iterable[int], within: np.ndarray | None = None) -> np.ndarray:
        rows = (self.rows.everything if within is None else within).copy()
        for test in tests:
            if test not in self._bitsets:
                if len(self._bitsets) * rows.nbytes > _CACHE_BYTES:
                    self._bitsets.clear()
                self._bitsets[test] = self._passing(test)
            rows &= self._bitsets[test]
        return rows

    def essential(self, tests: Iterable[int], within: np.ndarray | None = None) -> tuple[int, ...]:
        kept = tuple(tests)
        for index in reversed(range(len(kept))):
            others = kept[:index] + kept[index + 1 :]
            if np.array_equal(self.cover(others, within), self.cover(kept, within)):
                kept = others
        return kept

    def _passing(self, test: int) -> np.ndarray:
        place, is_second = divmod(int(test), 2)
        column = self.bins.column_of[place]
        if self.bins.kinds[column] == SET:
            return super().cover([test])
        values, missing = self._by_column[column], int(self.bins.starts[column + 1]) - 1
        first = values == place if self.bins.kinds[column] == NOMINAL else values <= place
        return pack(~first & (values != missing) if is_second else first)
