"""What a rule must save of the loss to be on a card."""

from dataclasses import dataclass, field

import numpy as np

from rulelab.engine.binned import KNOWN, MISSING, BinnedTable
from rulelab.learners.scorecard.settings import SETTINGS

Body = tuple[int, ...]


@dataclass(frozen=True)
class Penalties:
    """In nats: `base` for any test, `by_column` for its cut or for each value that it lists, and
    `joint` for each column after a rule's first."""

    binned: BinnedTable
    base: float
    by_column: np.ndarray
    joint: float
    _known: dict[Body, float] = field(default_factory=dict)

    @classmethod
    def at(cls, binned: BinnedTable, loss: float, mdl: bool, budget: float) -> "Penalties":
        """A test costs a share of the present `loss` and, with `mdl`, its description length: the
        nats that it takes to name it, which chance patterns seldom repay."""
        tightness = min(SETTINGS.tight_budget / budget, 1)
        least = tightness * SETTINGS.least_share * loss
        return cls(
            binned,
            mdl * np.log(2 * max(len(binned.columns), 1)) + least,
            mdl * np.log(np.maximum(binned.sizes - 1, 1)),
            tightness * min(SETTINGS.joint_share * loss, SETTINGS.joint_most),
        )

    def of(self, body: Body) -> float:
        if body not in self._known:
            self._known[body] = self._added_up(body)
        return self._known[body]

    def _added_up(self, body: Body) -> float:
        penalty, columns = self.base * len(body), set()
        for column, kind, count, *_ in map(self.binned.tests.item, body):
            columns.add(column)
            if kind not in (MISSING, KNOWN):  # cheaper than a cut that says the same
                penalty += self.by_column.item(column) * max(count, 1)
        return penalty + self.joint * max(len(columns) - 1, 0)
