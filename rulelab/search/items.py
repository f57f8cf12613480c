"""Items: each nominal value, interval or set member, with the bitset of its rows."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from rulelab import limits
from rulelab.data import cache
from rulelab.data.cuts import tidy
from rulelab.data.discretizer import Discretizer
from rulelab.data.examples import Examples
from rulelab.data.table import Column, Nominal, Numeric, SetValued
from rulelab.rules.condition import Condition
from rulelab.search.bitset import scatter
from rulelab.search.rows import Rows


class Items:
    """The items that at least `min_rows` rows hold, column by column and value by value.

    Attributes
    ----------
    conditions : what each item says.
    bits : items x words.
    """

    def __init__(self, examples: Examples, discretizer: Discretizer, min_rows: int = 1) -> None:
        self.rows = Rows(examples)
        self.conditions: list[Condition] = []
        recipe = ("cuts", discretizer.method, discretizer.bins)
        cuts = cache.shared(examples, recipe, lambda: discretizer.find_cuts(examples))
        blocks = [np.empty((0, self.rows.words), dtype=np.uint64)]
        for name, column in examples.table.columns.items():
            codes, values = _values(column, cuts.get(name, []))
            codes = codes.astype(np.int64)
            kept = np.flatnonzero(np.bincount(codes + 1, minlength=len(values) + 1)[1:] >= min_rows)
            self.conditions += [Condition(name, *values[code]) for code in kept]
            limits.SEARCH_MB.check(
                len(self.conditions) * self.rows.words * 8 / 1e6,
                f"The table of rows x items, at the column {name!r},",
                "Raise min_support, drop the columns with the most values",
            )
            item_of = np.full(len(values) + 1, -1)
            item_of[kept] = np.arange(len(kept))
            slots = (
                self.rows.slots[column.rows] if isinstance(column, SetValued) else self.rows.slots
            )
            blocks.append(np.zeros((len(kept), self.rows.words), dtype=np.uint64))
            scatter(slots, item_of[codes], blocks[-1])
        self.bits = np.concatenate(blocks)

    def cover(self, body: Iterable[int]) -> np.ndarray:
        return np.bitwise_and.reduce(self.bits[list(body)]) & self.rows.everything

    def body(self, items: Iterable[int]) -> tuple[Condition, ...]:
        return tuple(self.conditions[item] for item in sorted(items))


def _values(column: Column, cuts: list[float]) -> tuple[np.ndarray, list[tuple]]:
    """A code for each cell, and the operator and value that each code stands for."""
    if not isinstance(column, Numeric):
        op = "=" if isinstance(column, Nominal) else "contains"
        return column.codes, [(op, value) for value in column.values]
    if not cuts:
        return np.full(len(column.numbers), -1), []
    shown = list(dict.fromkeys(column.from_number(tidy(cut)) for cut in cuts))
    codes = np.searchsorted([column.to_number(edge) for edge in shown], column.numbers)
    codes[np.isnan(column.numbers)] = -1
    return codes, [("<=", shown[0]), *(("in", pair) for pair in pairwise(shown)), (">", shown[-1])]
