"""A lender's score: the log-odds on a scale that is fixed beforehand."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Scale:
    """`score` at `odds` to 1 against the card's class, and `doubling` more at twice those odds
    (Siddiqi 2006, "Scaling")."""

    score: float
    odds: float
    doubling: float

    def of(self, probabilities: np.ndarray) -> np.ndarray:
        """The whole score at each probability of the card's class."""
        chances = np.clip(probabilities, 1e-12, 1 - 1e-12)
        doublings = np.log2((1 - chances) / chances / self.odds)
        return np.rint(self.score + self.doubling * doublings).astype(int)
