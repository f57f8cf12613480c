"""Numeric columns as nominal ones, for the learners that need a discretizer."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from rulelab.data import memo
from rulelab.data.cuts import tidy
from rulelab.data.discretizer import Discretizer
from rulelab.data.examples import Examples
from rulelab.data.table import MISSING, Nominal, Numeric, Table
from rulelab.rules.condition import Condition
from rulelab.search.grid import Grid


class Intervals:
    """`examples` with each numeric column discretized, and the way back to the user's units."""

    def __init__(self, examples: Examples, discretizer: Discretizer) -> None:
        recipe = ("cuts", discretizer.method, discretizer.bins)
        cuts = memo.shared(examples, recipe, lambda: discretizer.find_cuts(examples))
        self._conditions: dict[str, list[Condition]] = {}
        columns = dict(examples.table.columns)
        for name, column in columns.items():
            if isinstance(column, Numeric):
                columns[name] = self._discretize(name, column, cuts[name])
        self.examples = replace(examples, table=Table(columns, examples.n_rows))

    def _discretize(self, name: str, column: Numeric, cuts: list[float]) -> Nominal:
        if not cuts:
            return Nominal(np.full(len(column.numbers), MISSING, dtype=np.int8), ())
        edges = list(dict.fromkeys(column.from_number(tidy(cut)) for cut in cuts))
        self._conditions[name] = [
            Condition(name, "<=", edges[0]),
            *(Condition(name, "in", pair) for pair in pairwise(edges)),
            Condition(name, ">", edges[-1]),
        ]
        codes = np.searchsorted([column.to_number(edge) for edge in edges], column.numbers)
        codes[np.isnan(column.numbers)] = MISSING
        narrow = np.min_scalar_type(-len(edges) - 2)
        return Nominal(codes.astype(narrow), tuple(map(str, range(len(edges) + 1))))

    def condition(self, name: str, value: str) -> Condition:
        """What it means for a row to hold `value` in the column `name` of `examples`."""
        if name in self._conditions:
            return self._conditions[name][int(value)]
        is_set = self.examples.table.columns[name].kind == "set"
        return Condition(name, "contains" if is_set else "=", value)


class IntervalGrid(Grid):
    """A Grid whose tests on a numeric column are the discretizer's intervals."""

    def __init__(self, examples: Examples, discretizer: Discretizer) -> None:
        self._intervals = Intervals(examples, discretizer)
        super().__init__(self._intervals.examples)

    def condition(self, test: int) -> Condition:
        coded = super().condition(test)
        return self._intervals.condition(coded.column, str(coded.value))
