"""From probabilities to the predicted class. Every export must give the answers of this file."""

from dataclasses import dataclass

import numpy as np

from rulelab.data.target import Label
from rulelab.rules.combiners import PointsTable


@dataclass(frozen=True)
class Cutoff:
    """Of two classes, predict `label` where its probability is `probability` or more."""

    label: Label
    probability: float

    def describe(self, classes: tuple[Label, ...], tables: tuple[PointsTable, ...]) -> str:
        """For a card, in totals, which a reader has before any probability."""
        other = classes[1 - classes.index(self.label)]
        when = f"where its probability is {self.probability:.6g} or more"
        if len(tables) == 1:
            (table,) = tables
            chances = np.array(table.probabilities)
            is_called = (chances if table.label == self.label else 1 - chances) >= self.probability
            totals = (table.lowest + np.flatnonzero(is_called)).tolist()
            if is_called.all() or not totals:
                return f"Predict {self.label if totals else other} at every total."
            if is_called[-len(totals) :].all():
                when = f"at a total of {totals[0]} or more"
            elif is_called[: len(totals)].all():
                when = f"at a total of {totals[-1]} or less"
        return f"Predict {self.label} {when}, and otherwise {other}."


def predicted(
    probabilities: np.ndarray, classes: tuple[Label, ...], cutoff: Cutoff | None
) -> np.ndarray:
    """The index of each row's class. Without a cut-off the most probable; on a tie, the first."""
    if cutoff is None:
        return probabilities.argmax(axis=1)
    head = classes.index(cutoff.label)
    return np.where(probabilities[:, head] >= cutoff.probability, head, 1 - head)
