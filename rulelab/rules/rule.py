"""A conjunction of conditions that speaks for one class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rulelab.data.table import Table
from rulelab.data.target import Label
from rulelab.rules.condition import Condition, phrases
from rulelab.text.controls import harmless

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
    weighted_counts : `counts` with the rows weighted, where the combiner adds up counts.
    """

    conditions: tuple[Condition, ...]
    label: Label
    counts: tuple[int, ...] = ()
    correct: int = 0
    probabilities: tuple[float, ...] | None = None
    weight: float | None = None
    taken: tuple[int, ...] | None = None
    proven: bool = True
    weighted_counts: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "conditions", tuple(self.conditions))
        for name, value in vars(self).items():
            if name != "conditions" and isinstance(value, _NUMPY + _SEQUENCES):
                object.__setattr__(self, name, plain(value))

    @property
    def rows(self) -> int:
        return sum(self.counts)

    @property
    def body(self) -> str:
        """The conditions as programs get them, in frames and CSV."""
        return " and ".join(map(str, self.conditions)) or "true"

    @property
    def phrases(self) -> list[str]:
        """The conditions as people read them: a range as one, and unclear values in quotes."""
        return phrases(self.conditions)

    @property
    def wording(self) -> str:
        """The body as people read it."""
        return " and ".join(self.phrases) or "true"

    @property
    def distribution(self) -> np.ndarray:
        """What it says of each class: its own estimate, or the shares of its counts."""
        if self.probabilities is not None:
            return np.array(self.probabilities)
        return shares_of(np.array(self.weighted_counts or self.counts))

    def covers(self, table: Table) -> np.ndarray:
        """Whether the body holds for each row."""
        covered = np.ones(table.n_rows, dtype=bool)
        for condition in self.conditions:
            covered &= condition.holds(table)
        return covered

    def __str__(self) -> str:
        return harmless(f"if {self.wording} then {self.label}")


def covers_of(rules: Sequence[Rule], table: Table) -> np.ndarray:
    """Bool, rows x rules. A condition that several share is tested once."""
    covers = np.ones((len(rules), table.n_rows), dtype=bool)
    users: dict[Condition, list[int]] = {}
    for index, rule in enumerate(rules):
        for condition in rule.conditions:
            users.setdefault(condition, []).append(index)
    for condition, indices in users.items():
        holds = condition.holds(table)
        for index in indices:
            covers[index] &= holds
    return covers.T


def shares_of(counts: np.ndarray) -> np.ndarray:
    """Equal shares where there is nothing to share."""
    return counts / counts.sum() if counts.any() else np.ones(len(counts)) / len(counts)


def plain(value: object) -> object:
    """Numpy values as Python's own and sequences as tuples, so that they compare and save."""
    if isinstance(value, _NUMPY):
        value = value.tolist()
        return tuple(value) if isinstance(value, list) else value
    return tuple(map(plain, value)) if isinstance(value, _SEQUENCES) else value
