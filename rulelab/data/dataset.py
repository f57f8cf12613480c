"""What a reader makes of a file or a catalogue name."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rulelab.data.survival import Survival
from rulelab.data.target import Classes, Number, Target
from rulelab.data.task import Task


@dataclass(frozen=True, eq=False)
class Dataset:
    """Columns `X`, and `y`: classes as text, or else floats. `notes` say what reading them left out
    or assumed. With an `event`, which is 1 or 0 for each row, `y` is the time to it, and `at` has
    any horizons."""

    name: str
    X: pd.DataFrame
    y: pd.Series
    positive: str | None = None
    notes: tuple[str, ...] = ()
    event: pd.Series | None = None
    at: tuple[float, ...] = ()

    def task(self) -> Task[Target]:
        target: Target
        if self.event is not None:
            target = Survival.of_columns(self.event, self.y).by(self.at or None)
        elif self.y.dtype == float:
            target = Number(self.y.to_numpy(), name=self.y.name)
        else:
            target = Classes.of(self.y).about(self.positive)
        return Task(self.X, target, np.arange(len(self.y)), name=self.name, notes=self.notes)
