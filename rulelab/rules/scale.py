"""A lender's score: the log-odds on a scale that is fixed beforehand."""

from dataclasses import dataclass
from math import isfinite

import numpy as np

from rulelab.errors import InputError

_LARGEST = 1_000_000  # so that every score is an exact whole number in SQL and on a sheet
_EXAMPLE = "600:50:20 gives 600 at odds of 50 to 1, and 20 more for each doubling of the odds"


@dataclass(frozen=True)
class Scale:
    """`score` at `odds` to 1 against the card's class, and `doubling` more at twice those odds
    (Siddiqi 2006, "Scaling")."""

    score: float
    odds: float
    doubling: float

    def __post_init__(self) -> None:
        if not abs(self.score) <= _LARGEST:
            wanted = f"score must be a number from -{_LARGEST:,} to {_LARGEST:,}"
        elif not (isfinite(self.odds) and self.odds > 0):
            wanted = "odds must be a number above 0"
        elif not 0 < self.doubling <= _LARGEST:
            wanted = f"points for a doubling must be above 0, and at most {_LARGEST:,}"
        else:
            return
        raise InputError(f"a scale's {wanted}: {_EXAMPLE}")

    @classmethod
    def parsed(cls, text: str) -> "Scale":
        """From `SCORE:ODDS:DOUBLING`.

        >>> print(Scale.parsed("600:50:20"))
        600 at odds of 50 to 1, and 20 more for each doubling
        """
        try:
            score, odds, doubling = map(float, text.split(":"))
        except ValueError:
            raise InputError(
                f"a scale is three numbers, SCORE:ODDS:DOUBLING, and not {text!r}: {_EXAMPLE}"
            ) from None
        return cls(score, odds, doubling)

    def __str__(self) -> str:
        return (
            f"{self.score:.10g} at odds of {self.odds:.10g} to 1, "
            f"and {self.doubling:.10g} more for each doubling"
        )

    def of(self, probabilities: np.ndarray) -> np.ndarray:
        """The whole score at each probability of the card's class."""
        chances = np.clip(probabilities, 1e-12, 1 - 1e-12)
        doublings = np.log2((1 - chances) / chances) - np.log2(self.odds)
        return np.rint(self.score + self.doubling * doublings).astype(int)
