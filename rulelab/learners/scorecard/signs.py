"""The sign that a rule's points must have: that of its own rows, and that of each direction.

If every rule with `x > c` has the sign of x's direction, and every rule with `x <= c` the other
one, then each rule's points move that way as x rises, whatever the other columns hold. So does
their total.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import isotonic_regression

from rulelab.data.task import Task
from rulelab.engine.binned import ABOVE, AT_MOST, NUMERIC, BinnedColumn, BinnedTable
from rulelab.errors import InputError, unknown
from rulelab.learners.parameters import Directions
from rulelab.learners.scorecard.penalties import Body
from rulelab.learners.scorecard.settings import SETTINGS


@dataclass(frozen=True)
class Signs:
    """`residuals` are for the real rows, which come first. `directions` say, for each column, which
    way the total may move as it rises: 1, -1, or 0 for either."""

    binned: BinnedTable
    residuals: np.ndarray
    directions: np.ndarray
    _known: dict[Body, int] = field(default_factory=dict)

    def of(self, body: Body) -> int:
        """That of the rule's own mean less that of all rows; 0 if a direction forbids it."""
        if body not in self._known:
            own = sign_of(self.residuals, self.binned.holds(body)[: len(self.residuals)])
            self._known[body] = own * (self.demanded(body) <= {own})
        return self._known[body]

    def demanded(self, body: Body) -> set[int]:
        """The signs that the directions ask for."""
        sides, tests = {ABOVE: 1, AT_MOST: -1}, map(self.binned.tests.item, body)
        return {self.directions.item(c) * sides.get(kind, 0) for c, kind, *_ in tests} - {0}


def residuals_of(y: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Each row's target less the mean, times its weight."""
    return (y - np.average(y.astype(float), weights=weights)) * (1 if weights is None else weights)


def sign_of(residuals: np.ndarray, covered: np.ndarray) -> int:
    """0 for rows at the mean, to within rounding."""
    return int(np.sign(round(residuals @ covered / np.abs(residuals).max(initial=1e-300), 4)))


def named_directions(monotonic: Directions, task: Task) -> dict[str, int]:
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
    if any(named.values()) and len(task.target.classes) > 2:
        raise InputError(
            f"a direction is about one class against another, and the target has "
            f"{len(task.target.classes)}. Make it two classes, or leave the directions out"
        )
    return named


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
