"""Of the ways to say the same thing, the one that reads best."""

from collections.abc import Iterable

import numpy as np

from rulelab.data.table import Numeric, Table
from rulelab.engine.binned import (
    ABOVE,
    AT_MOST,
    EQUAL,
    KNOWN,
    MOST_LISTED,
    NOMINAL,
    BinnedTable,
    offered_by,
)
from rulelab.learners.scorecard.penalties import Body
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.rules.condition import Condition


def other_side(binned: BinnedTable, body: Body, table: Table) -> Body | None:
    """For a single test, its opposite if that reads better: `is missing`, the 1 of a 0/1 column,
    or else the fewer rows, so that the ordinary case gets no points."""
    index, kind, *_ = binned.tests.item(body[0])
    column, opposite = binned.columns[index], binned.opposite(body[0])
    if kind == KNOWN:
        opposite = offered_by(binned.spans["missing"].item(index), False)
    is_sided = kind in (AT_MOST, ABOVE, KNOWN) or (kind == EQUAL and column.size == 2)
    if len(body) > 1 or not is_sided or opposite is None:
        return None
    own, other = (binned.holds(side)[: table.n_rows].mean() for side in (body, (opposite,)))
    if kind == KNOWN or _is_flag(table, column.name):
        return (opposite,) if kind != ABOVE and other <= SETTINGS.widest else None
    return (opposite,) if (other, kind == ABOVE) < (own, True) else None


def conditions(
    binned: BinnedTable, body: Body, table: Table, directed: Iterable[str]
) -> tuple[Condition, ...]:
    """The body in the user's terms. A `directed` 0/1 column keeps its `>`, since `= 1` would stop
    holding as the column rose to 2."""
    said: dict[str, list[Condition]] = {}
    for test in sorted(body, key=binned.column_of):
        condition = binned.condition(_positive(binned, test))
        name, op = condition.column, condition.op
        if op in (">", "<=") and name not in directed and _is_flag(table, name):
            condition = Condition(name, "=", float(op == ">"))
        said.setdefault(name, []).append(condition)
    for name, own in said.items():
        if len(own) == 2 and (ends := {c.op: c.values for c in own}).keys() == {">", "<="}:
            said[name] = [Condition(name, "in", ends[">"] + ends["<="])]
    return tuple(condition for own in said.values() for condition in own)


def in_order(binned: BinnedTable, points: dict[Body, int]) -> list[Body]:
    """A column's rules together and rising, the columns with the most points first, and then the
    rules on several columns."""
    groups: dict[tuple[int, ...], list[Body]] = {}
    for body in sorted(points):
        groups.setdefault(tuple(sorted(set(map(binned.column_of, body)))), []).append(body)
    for columns, group in groups.items():
        if binned.kinds[columns[0]] == NOMINAL:
            group.sort(key=lambda body: -points[body])
    order = sorted(groups, key=lambda g: (len(g) > 1, -sum(abs(points[b]) for b in groups[g]), g))
    return [body for columns in order for body in groups[columns]]


def _positive(binned: BinnedTable, test: int) -> int:
    """The values that are in, rather than those that are out, if they are few enough."""
    index = binned.column_of(test)
    if (passing := binned.values_of(test)) is None:
        return test
    seen = np.isin(np.arange(len(passing)), binned.columns[index].codes)
    listed = binned.spans["first"][index] + np.flatnonzero(passing & seen)
    return binned.listing(listed) if 0 < len(listed) <= MOST_LISTED else test


def _is_flag(table: Table, name: str) -> bool:
    column = table.columns[name]
    if not isinstance(column, Numeric) or column.kind != "numeric":
        return False
    numbers = column.numbers
    return bool(((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all())
