"""Means over censored rows, each weighted by the inverse of its chance of being followed so long
(Graf, Schmoor, Sauerbrei and Schumacher 1999)."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from rulelab.statistics.intervals import Estimate
from rulelab.statistics.survival import RiskSets

#: A time, each row's value had it the event by then, and its value had it not.
Term = tuple[float, np.ndarray | float, np.ndarray | float]


class Censoring:
    """Kaplan and Meier's estimate of it. A row that is censored at a time has outlasted that time,
    and its events."""

    def __init__(self, times: np.ndarray, is_event: np.ndarray, weights: np.ndarray) -> None:
        self._sets = sets = RiskSets.of(times, is_event, weights / weights.sum())
        censored = np.bincount(sets.places, sets.weights * ~sets.is_event, len(sets.times))
        self._later = np.append(sets.at_risk()[1:], 0)
        self._hazards = censored / np.maximum(self._later + censored, np.finfo(float).tiny)
        #: The chance of being followed up to each of the times, and then past the last.
        self._followed = np.append(1, np.cumprod(1 - self._hazards))

    def reaches(self, at: ArrayLike) -> np.ndarray:
        """Whether anything is known of these times."""
        return self._followed[np.searchsorted(self._sets.times, at)] > 0

    def risk(self, at: float) -> Estimate | None:
        """Kaplan and Meier's chance of the event by then, with Greenwood's variance."""
        return self.mean([(at, 1, 0)]) if self.reaches(at) else None

    def mean(self, terms: Iterable[Term]) -> Estimate:
        """Of the sum of the terms, which is from 0 to 1, at times that it `reaches`. The influences
        allow for the weights' being estimates too."""
        sets, tiny = self._sets, np.finfo(float).tiny
        times = sets.times[sets.places]
        of_events, parts = np.zeros((2, len(times)))
        masses = np.zeros(len(sets.times) + 1)  # by the time up to which they had to be followed
        for at, if_event, if_not in terms:
            has_come, place = sets.is_event & (times <= at), np.searchsorted(sets.times, at)
            of_events += has_come * if_event
            outlasted = sets.weights * ((times >= at) & ~has_come) * if_not / self._followed[place]
            parts += outlasted
            masses[place] += outlasted.sum()
        of_events *= sets.weights / np.maximum(self._followed[sets.places], tiny)
        parts += of_events
        masses += np.bincount(sets.places, of_events, len(masses))
        # A censored row hands its weight to those that last longer, and so takes their mean.
        handed = masses[::-1].cumsum()[::-1][1:] / np.where(self._later, self._later, 1)
        expected = np.append(0, np.cumsum(handed * self._hazards))[sets.places + ~sets.is_event]
        value = parts.sum()
        pull = ~sets.is_event * handed[sets.places] - expected - value
        return Estimate(value, parts + sets.weights * pull, sets.weights)
