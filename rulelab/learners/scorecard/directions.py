"""Which way a card's total may move as a column rises.

If every step above a cut has the sign of its column's direction, and every step below one has the
other, then each moves that way as the column rises, whatever the other columns hold. So does
their total.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from scipy.optimize import isotonic_regression

from rulelab.data.table import Numeric, Table
from rulelab.data.target import Target
from rulelab.data.task import Task
from rulelab.engine.binned import NUMERIC, BinnedColumn
from rulelab.errors import InputError, unknown
from rulelab.learners.parameters import Directions
from rulelab.learners.scorecard.brief import Brief
from rulelab.learners.scorecard.settings import SETTINGS
from rulelab.learners.scorecard.wording import Body
from rulelab.rules.condition import Condition
from rulelab.rules.rule import Rule


def named_directions(monotonic: Directions, task: Task[Target]) -> dict[str, int]:
    """The user's directions, by the names of their columns."""
    given = monotonic.items() if isinstance(monotonic, dict) else ()
    named: dict[str, int] = {str(name): direction for name, direction in given}
    for name, direction in named.items():
        if name not in task.schema:
            raise unknown("column in monotonic", name, task.schema)
        if direction and task.schema[name] not in ("numeric", "date"):
            raise InputError(
                f"{name!r} is {task.schema[name]}, so it cannot rise or fall. "
                "Give a direction only to numbers and dates"
            )
    if any(named.values()) and len(task.target.texts) > 2:
        raise InputError(
            f"a direction is about one class against another, and the target has "
            f"{len(task.target.texts)}. Make it two classes, or leave the directions out"
        )
    return named


#: Columns, each with the direction that it must keep, or 0.
Directed = Sequence[tuple[BinnedColumn, int]]


class Trends(NamedTuple):
    """For each column, the direction that was `given` and that of a `clear` trend."""

    directed: Directed
    given: np.ndarray
    clear: np.ndarray

    @classmethod
    def of(
        cls, columns: Sequence[BinnedColumn], y: np.ndarray, weights: np.ndarray, brief: Brief
    ) -> "Trends":
        clear = [clear_direction(c, y, weights) if brief.follows_trends else 0 for c in columns]
        directed = [
            (c, brief.named.get(c.name, own)) for c, own in zip(columns, clear, strict=True)
        ]
        given = [brief.named.get(column.name, 0) for column in columns]
        return cls(directed, np.array(given, int), np.array(clear, int))

    @property
    def against(self) -> list[str]:
        """The columns whose trend goes against their given direction."""
        return [column.name for column, _ in compress(self.directed, self.given * self.clear < 0)]


def clear_direction(column: BinnedColumn, y: np.ndarray, weights: np.ndarray) -> int:
    """1 or -1 if an isotonic regression finds a trend in the mean of `y`, and leaves little but
    noise. Two values need no direction: their own means give it."""
    if column.kind != NUMERIC or column.size < 3:
        return 0
    codes = column.codes.astype(int) + 1  # missing first
    rows, sums, squares = (
        np.bincount(codes, w)[1:] for w in (weights, weights * y, weights * y**2)
    )
    if squares.sum() * rows.sum() <= sums.sum() ** 2:  # the known rows have no variance
        return 0
    mean, means = sums.sum() / rows.sum(), sums[rows > 0] / rows[rows > 0]
    precision = rows[rows > 0] / (squares.sum() / rows.sum() - mean**2)
    for direction in (1, -1):
        fit = isotonic_regression(means, weights=precision, increasing=direction > 0)
        trend, rest = precision @ (fit.x - mean) ** 2, precision @ (means - fit.x) ** 2
        freedom = len(means) - len(fit.weights)
        noise = freedom + 3 * (2 * freedom) ** 0.5  # a chi-square's mean and three deviations
        if trend > SETTINGS.least_trend and rest <= noise + SETTINGS.off_trend * trend:
            return direction
    return 0


def constraints(bodies: Sequence[Body], named: Mapping[str, int], table: Table) -> np.ndarray:
    """For rules of any form: rows whose products with their points must not be negative. Rules
    that ask the same of the other columns must keep a column's direction among themselves."""
    found = [np.zeros((0, len(bodies)))]
    for name, direction in named.items():
        groups = defaultdict[frozenset[Condition], list[int]](list)
        for at, body in enumerate(bodies):
            if direction and any(test.column == name for test in body):
                groups[frozenset(test for test in body if test.column != name)].append(at)
        for group in groups.values():
            own = [Rule(tuple(t for t in bodies[at] if t.column == name), "") for at in group]
            column = Numeric(np.empty(0), table.schema[name])
            cuts = [column.to_number(v) for r in own for test in r.conditions for v in test.values]
            cells = np.unique([np.nextafter(cuts, way) for way in (-np.inf, cuts, np.inf)])
            rising = Table({name: Numeric(cells, column.kind)}, len(cells))
            holds = np.zeros((len(cells), len(bodies)))
            holds[:, group] = np.transpose([rule.covers(rising) for rule in own])
            found.append(direction * np.diff(holds, axis=0))
    rows = np.concatenate(found)
    return rows[rows.any(axis=1)]
