"""A conjunction of conditions that speaks for one class."""

from dataclasses import dataclass

import numpy as np

from rulelab.data.table import Table
from rulelab.rules.condition import Condition

Label = str | bool | int | float
_NUMPY, _SEQUENCES = (np.ndarray, np.generic), (list, tuple)


@dataclass(frozen=True)
class Rule:
    """IF every condition holds THEN `label`.

    Attributes
    ----------
    counts : the training rows of each class for which the body holds, wherever it is in a list.
    correct : the entry of `counts` for the rule's own class.
    probabilities : what it says of each class, where that is not simply the shares of `counts`.
    weight : its vote, or its points on a scorecard.
    taken : in a list, the training rows of each class for which it is the first to hold.
    proven : False when a search ran out of budget before proving it the best.
    """

    conditions: tuple[Condition, ...]
    label: Label
    counts: tuple[int, ...] = ()
    correct: int = 0
    probabilities: tuple[float, ...] | None = None
    weight: float | None = None
    taken: tuple[int, ...] | None = None
    proven: bool = True

    def __post_init__(self) -> None:
        object.__setattr__(self, "conditions", tuple(self.conditions))
        for name in ("label", "counts", "correct", "probabilities", "weight", "taken", "proven"):
            object.__setattr__(self, name, plain(getattr(self, name)))

    @property
    def rows(self) -> int:
        return sum(self.counts)

    @property
    def body(self) -> str:
        return " and ".join(map(str, self.conditions)) or "true"

    def covers(self, table: Table) -> np.ndarray:
        """Whether the body holds for each row."""
        covered = np.ones(table.n_rows, dtype=bool)
        for condition in self.conditions:
            covered &= condition.holds(table)
        return covered

    def __str__(self) -> str:
        return f"if {self.body} then {self.label}"


def plain(value: object) -> object:
    """Numpy values as Python's own and sequences as tuples, so that they compare and save."""
    if isinstance(value, _NUMPY):
        value = value.tolist()
        return tuple(value) if isinstance(value, list) else value
    return tuple(map(plain, value)) if isinstance(value, _SEQUENCES) else value
