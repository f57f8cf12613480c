"""Items: the binned table as bitsets, one for each nominal value, interval or set member."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from rulelab import limits
from rulelab.engine.binned import BinnedTable, offered_by
from rulelab.engine.bitset import scatter
from rulelab.engine.rows import Rows, without_implied
from rulelab.rules.condition import Condition

Body = tuple[int, ...]  # a rule's items


@dataclass(frozen=True, eq=False)
class Items:
    rows: Rows
    conditions: tuple[Condition, ...]
    bits: np.ndarray  # items x words
    longest: int  # the most items that one row can hold

    @classmethod
    def of(cls, binned: BinnedTable, min_rows: int = 1) -> "Items":
        """The items that at least `min_rows` rows hold, column by column and value by value."""
        rows, tests, longest = binned.rows, [], 0
        blocks = [np.empty((0, rows.words), dtype=np.uint64)]
        for column, first in zip(binned.columns, binned.spans["first"], strict=True):
            holders, members = column.further
            codes = np.concatenate([column.codes, members], dtype=np.int64)
            codes += 1  # 0 is missing
            kept = np.flatnonzero(np.bincount(codes, minlength=column.size + 1)[1:] >= min_rows)
            tests += offered_by(first + kept, False).tolist()
            limits.SEARCH_MB.check(
                len(tests) * rows.words * 8 / 1e6,
                f"The table of rows x items, at the column {column.name!r},",
                "Raise min_support, drop the columns with the most values",
            )
            item_of = np.full(column.size + 1, -1)
            item_of[kept + 1] = np.arange(len(kept))
            slots = np.append(rows.slots, rows.slots[holders]) if len(holders) else rows.slots
            blocks.append(np.zeros((len(kept), rows.words), dtype=np.uint64))
            scatter(slots, codes, item_of, blocks[-1])
            longest += min(len(kept), 1 + int(np.bincount(holders).max()) if len(holders) else 1)
        return cls(rows, binned.body(tests), np.concatenate(blocks), longest)

    @property
    def nbytes(self) -> int:
        return self.bits.nbytes

    def only(self, items: np.ndarray) -> "Items":
        return replace(self, conditions=self.body(items), bits=self.bits[np.sort(items)])

    def cover(self, body: Iterable[int]) -> np.ndarray:
        return np.bitwise_and.reduce(self.bits[list(body)]) & self.rows.everything

    def class_counts(self, body: Iterable[int]) -> np.ndarray:
        return self.rows.class_counts(self.cover(body))

    def essential(self, body: Iterable[int]) -> Body:
        return without_implied(sorted(body), self.cover)

    def body(self, items: Iterable[int]) -> tuple[Condition, ...]:
        return tuple(self.conditions[item] for item in sorted(items))


def unpadded(items: np.ndarray) -> Body:
    """From a row of a table of bodies, in which -1 pads the shorter ones."""
    return tuple(item for item in items.tolist() if item >= 0)
