"""The plainest conditions for a subgroup's rows: few of them, with round bounds."""

import numpy as np

from rulelab.data.cuts.rounding import round_dates, round_neighbours
from rulelab.data.table import Numeric, Table
from rulelab.discovery.evidence import Scores
from rulelab.engine.rows import Rows
from rulelab.rules.condition import Condition

Body = tuple[Condition, ...]
# A column with so few values holds codes or grades, and a bound should be one of them.
_FEW_VALUES = 12
# Rounding may cost this much evidence, or this share of it.
_SLACK, _SLACK_SHARE = 4.0, 0.025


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


def rounded(
    bound: Condition, column: Numeric, among: np.ndarray, rows: Rows, scores: Scores, min_rows: int
) -> Condition:
    """The bound moved to where it best divides the rows `among`, and then to a round number.
    One that does no better than to shut out missing values becomes `is known`."""
    sign = -bound.operator.side  # so that the rows kept always come first
    known = among & ~np.isnan(column.numbers)
    numbers = sign * column.numbers[known]
    order = np.argsort(numbers)
    numbers, slots = numbers[order], rows.slots[known][order]
    weights, whole = scores.weights[slots], scores.sums(rows.where(among))
    total, weight = (np.r_[0, np.cumsum(v)] for v in (weights * scores.scores[slots], weights))

    def fit(kept: np.ndarray) -> np.ndarray:
        return whole.fit(total[kept], weight[kept]) * (kept >= min_rows)

    ends = np.r_[np.flatnonzero(numbers[1:] > numbers[:-1]) + 1, len(numbers)]
    if not (fits := fit(ends)).any():
        return bound
    enough = fits.max() - max(_SLACK, _SLACK_SHARE * fits.max())
    if fits[-1] > max(enough, 0):
        return Condition(bound.column, "is known")
    if not np.isfinite(best := sign * numbers[ends[fits.argmax()] - 1]):
        return bound
    if len(ends) > _FEW_VALUES:
        is_date = column.kind == "date"
        # "Before 1 March" takes in all of February's last day; "up to 28 February" would not.
        op = ">=" if sign < 0 else "<" if is_date else "<="
        spread = np.abs(numbers[np.isfinite(numbers)]).max()
        for pair in round_dates(best) if is_date else round_neighbours(best, spread):
            kept = np.searchsorted(numbers, sign * np.array(pair), "left" if op == "<" else "right")
            if (fits := fit(kept)).max() >= enough and fits.any():
                return Condition(bound.column, op, column.from_number(pair[fits.argmax()]))
    return Condition(bound.column, ">=" if sign < 0 else "<=", column.from_number(best))
