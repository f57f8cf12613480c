"""The plainest conditions for a subgroup's rows."""

import numpy as np

from rulelab.data.table import Numeric, Table
from rulelab.rules.condition import Condition

Body = tuple[Condition, ...]


def plainest(body: Body, table: Table) -> Body:
    """Without a condition that a later one on its column implies, and with `=` for two bounds
    that meet and for a bound on a column with just two values."""
    said: list[Condition] = []
    for condition in body:
        name, value = condition.column, condition.value
        column, holds = table.columns[name], condition.holds(table)
        if isinstance(column, Numeric) and condition.operator.side:
            if (code := _one_of_two(column, holds)) is not None:
                condition = Condition(name, "=", column.from_number(code))
            elif Condition(name, "<=", value) in body and Condition(name, ">=", value) in body:
                condition = Condition(name, "=", value)
                holds = condition.holds(table)
        said = [c for c in said if c.column != name or (holds > c.holds(table)).any()]
        said.append(condition)
    return tuple(said)


def _one_of_two(column: Numeric, holds: np.ndarray) -> float | None:
    """The value in the rows where a bound `holds`, if the column has just that and one other."""
    kept, others = column.numbers[holds], column.numbers[~holds & ~np.isnan(column.numbers)]
    is_pair = all(len(side) and (side == side[0]).all() for side in (kept, others))
    return float(kept[0]) if is_pair and np.isfinite(kept[0]) else None
