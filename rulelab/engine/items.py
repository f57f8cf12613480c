"""Items: the binned table as bitsets, one for each nominal value, interval or set member."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from rulelab import limits
from rulelab.engine.binned import BinnedTable
from rulelab.engine.bitset import assign, count, scatter
from rulelab.engine.kernel import kernel
from rulelab.engine.rows import Rows, without_implied
from rulelab.rules.condition import Condition

Body = tuple[int, ...]  # a rule's items
# Up to so many values, a bitset for each costs less than first counting their rows.
_FEW_VALUES = 32


@dataclass(frozen=True, eq=False)
class Items:
    rows: Rows
    conditions: tuple[Condition, ...]
    bits: np.ndarray  # items x words
    longest: int  # the most items that one row can hold

    @classmethod
    def of(cls, binned: BinnedTable, min_rows: int = 1) -> "Items":
        """The items that at least `min_rows` rows hold, column by column and value by value."""
        rows, room, longest = binned.rows, limits.SEARCH_MB.value * 1e6, 0
        conditions: list[Condition] = []
        blocks = [np.empty((0, rows.words), dtype=np.uint64)]
        for column in binned.columns:
            (holders, members), slots, most = column.further, rows.slots, 1
            codes, offered = column.codes.astype(np.int32), np.arange(column.size)
            if len(holders):
                codes = np.concatenate([codes, members], dtype=np.int32)
                slots, most = np.append(slots, slots[holders]), 1 + int(np.bincount(holders).max())
            item_of = offered
            if column.size > _FEW_VALUES:
                is_frequent = np.bincount(codes + 1, minlength=column.size + 1)[1:] >= min_rows
                offered = offered[is_frequent]
                item_of = np.where(is_frequent, is_frequent.cumsum() - 1, -1)
            if (len(conditions) + len(offered)) * rows.words * 8 > room:
                raise limits.SEARCH_MB.error(
                    f"The table of rows x items, at the column {column.name!r},",
                    "Raise min_support, drop the columns with the most values",
                )
            bits = np.zeros((len(offered), rows.words), dtype=np.uint64)
            scatter(slots, codes, item_of, bits)
            kept = _keep_frequent(bits, offered, min_rows)
            blocks.append(bits if kept == len(bits) else bits[:kept].copy())
            readings = (column.reading(code, False) for code in offered[:kept].tolist())
            conditions += [Condition(column.name, *reading) for reading in readings]
            longest += min(kept, most)
        return cls(rows, tuple(conditions), np.concatenate(blocks), longest)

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


@kernel
def _keep_frequent(bits: np.ndarray, codes: np.ndarray, min_rows: int) -> int:
    """Move the bitsets of `min_rows` rows or more to the front, with their codes; count them."""
    kept = 0
    for index in range(len(bits)):
        if count(bits[index], 0, bits.shape[1]) >= min_rows:
            assign(bits[index], bits[kept])
            codes[kept] = codes[index]
            kept += 1
    return kept


def unpadded(items: np.ndarray) -> Body:
    """From a row of a table of bodies, in which -1 pads the shorter ones."""
    return tuple(item for item in items.tolist() if item >= 0)
