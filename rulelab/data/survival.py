"""A time to an event as a target, and the horizons by which its risk is asked for."""

import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulelab.data.target import Target, as_numbers
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, listing
from rulelab.statistics.survival import RiskSets

OUTCOME = np.dtype([("event", bool), ("time", float)])
_GRID, _MOST_HORIZONS = 20, 10
# Once only this share of the rows is still followed, a risk is too uncertain to be offered.
_STILL_FOLLOWED = 0.1
_FAR_FEWER = 5  # times
_CALENDAR = {
    "day": (7, 30, 90, 180, 365, 730, 1825, 3650, 7300),
    "week": (4, 13, 26, 52, 104, 260, 520),
    "month": (1, 3, 6, 12, 24, 36, 60, 120, 240),
}
_FORM = (
    "y must hold an event and a time for each row: scikit-survival's structured array, or a "
    "frame of those two columns"
)


@dataclass(frozen=True, eq=False)
class Survival(Target):
    """`y` holds OUTCOME records: whether the `event` came at the `time`, or the row was censored.

    Attributes
    ----------
    name, event_name : of the two columns.
    at : the horizons that were asked for, rising.
    end : once settled, the last time of the `grid`.
    """

    event_name: Hashable = None
    at: tuple[float, ...] = ()
    end: float | None = None

    noun = "a time to an event"
    loss = "poisson"
    validated_by = ("CINDEX",)
    evaluated_by = ("CINDEX", "IBS")

    @classmethod
    def of(cls, y: object) -> Self:
        """A row that lacks either gets the time NaN."""
        names = getattr(getattr(y, "dtype", None), "names", None)
        frame = pd.DataFrame(y) if names or np.ndim(np.asarray(y, dtype=object)) == 2 else None
        if frame is None or frame.shape[1] != 2:
            raise InputError(_FORM if y is not None else f"{_FORM}, but the target y is None")
        event, time = (column for _, column in frame.items())
        if (_is_a_flag(time), time.dtype.kind == "b") > (
            _is_a_flag(event),
            event.dtype.kind == "b",
        ):
            event, time = time, event
        has_names = isinstance(event.name, str)
        event_name, name = (event.name, time.name) if has_names else (None, None)
        return cls.of_columns(event.rename(event_name), time.rename(name))

    @classmethod
    def of_columns(cls, event: pd.Series, time: pd.Series) -> Self:
        """`event` holds 1 or True for an event, and 0 or False for a censored row."""
        times = as_numbers(time, _called("the time", time.name))
        if (times < 0).any():
            raise InputError(
                f"{_called('the time', time.name)} is negative in {np.sum(times < 0):,} row(s), "
                f"such as {times[times < 0][0]:g}. Correct those, or leave them out"
            )
        if not _is_a_flag(event):
            found = listing(sorted({*map(as_text, event.dropna().unique())})[:8])
            raise InputError(
                f"{_called('the event', event.name)} must be 1 where it happened and 0 where the "
                f"row is censored, but holds: {found}. Recode it to those two"
            )
        y = np.empty(len(times), OUTCOME)
        y["event"], y["time"] = _is(event, 1), np.where(event.isna(), np.nan, times + 0.0)
        is_lost = np.isnan(y["time"])
        if leaves_few_censored(y["event"][~is_lost], is_lost & ~y["event"]):
            raise InputError(
                f"{is_lost.sum():,} row(s) lack the event or the time, and without them next to "
                "none is censored. Give a censored row the event 0, and its time of follow-up"
            )
        return cls(y, event.name, name=time.name)

    @property
    def event(self) -> np.ndarray:
        return self.y["event"]

    @property
    def time(self) -> np.ndarray:
        return self.y["time"]

    @property
    def is_known(self) -> np.ndarray:
        return ~np.isnan(self.time)

    @property
    def series(self) -> pd.Series:
        """The times alone."""
        return pd.Series(self.time, name=self.name, copy=True)

    @property
    def frame(self) -> pd.DataFrame:
        return pd.concat([self.series, pd.Series(self.event, name=self.event_name)], axis=1)

    @property
    def for_fit(self) -> np.ndarray:
        """scikit-survival's structured array."""
        names = [str(self.event_name or "event"), str(self.name or "time")]
        return self.y.astype([*zip(names, (bool, float), strict=True)])

    @cached_property
    def codes(self) -> np.ndarray:
        """The rows that are censored at a time follow its events."""
        return pd.factorize(2 * pd.factorize(self.time, sort=True)[0] + ~self.event, sort=True)[0]

    @property
    def strata(self) -> np.ndarray:
        return self.event.astype(int)

    @property
    def bands(self) -> np.ndarray:
        """Censored, or an early or a late event."""
        return self.event * (1 + (self.time > np.median(self.time)))

    @property
    def contrasts(self) -> list[np.ndarray]:
        return [self.risk_sets().residuals]

    @property
    def n_scores(self) -> int:
        """A prediction has the risk by each time of the `grid`."""
        return _GRID

    @property
    def grid(self) -> np.ndarray:
        """The times over which IBS is taken: up to the last horizon or, if none was asked for, to
        where a tenth of the rows are still followed."""
        return np.linspace(0, self.settled().end or 0, _GRID + 1)[1:]

    def take(self, rows: np.ndarray) -> Self:
        as_bytes = self.y.view(f"V{OUTCOME.itemsize}")  # numpy copies records field by field
        return replace(self, y=as_bytes[rows].view(OUTCOME))

    def settled(self) -> Self:
        if self.end is not None:
            return self
        return replace(self, end=self.at[-1] if self.at else self._well_followed)

    def describe(self) -> str:
        events = f"{np.count_nonzero(self.event):,} events"
        events += f" ({self.event_name})" if self.event_name is not None else ""
        censored = np.count_nonzero(~self.event)
        span = f"{self.time.min():,.6g} to {self.time.max():,.6g}"
        return f"times from {span}, with {events} and {censored:,} censored"

    def coded(self, answers: ArrayLike) -> np.ndarray:
        """Numbers that rise with the hazard."""
        return np.asarray(answers, dtype=float)

    def risk_sets(self, weights: np.ndarray | None = None) -> RiskSets:
        return RiskSets.of(self.time, self.event, weights)

    def check_events(self) -> None:
        if not self.event.any():
            raise InputError(
                f"{_called('the event', self.event_name)} is 0 in every row, so every row is "
                "censored and there is nothing to learn from. It must be 1 where the event happened"
            )

    def by(self, at: float | Iterable[float] | None) -> Self:
        """With these horizons, unless they are None."""
        if at is None:
            return self
        horizons = tuple(np.unique(checked_times(at, self.time.max())).tolist())
        if not 0 < len(horizons) <= _MOST_HORIZONS:
            raise InputError(f"give 1 to {_MOST_HORIZONS} horizons, not {len(horizons):,}")
        return replace(self, at=horizons, end=None)

    @property
    def horizons(self) -> tuple[float, ...]:
        """Those asked for, or else up to three round times by which there have been events. They
        follow the calendar if the column's name gives its unit."""
        last = self._well_followed or self.time.max()
        if self.at or not last:
            return self.at or (0.0,)
        power = int(np.floor(np.log10(last)))
        offers = [float(f"{digit}e{p}") for p in range(power - 1, power + 1) for digit in (1, 2, 5)]
        unit = re.search("|".join(_CALENDAR), str(self.name).lower())
        if unit and _CALENDAR[unit[0]][2] <= last <= 3 * _CALENDAR[unit[0]][-1]:
            offers = [*map(float, _CALENDAR[unit[0]])]
        *earlier, latest = [time for time in offers if time <= last][-3:]
        first = self.time[self.event].min(initial=np.inf)
        if first > latest:
            return (float(min(first, self.time.max())),)
        return (*(time for time in earlier if time >= first), latest)

    @property
    def _well_followed(self) -> float:
        return float(np.quantile(self.time, 1 - _STILL_FOLLOWED, method="lower"))


def checked_times(at: object, follow_up: float) -> np.ndarray:
    """One horizon or several, none of them past the `follow_up`."""
    try:
        times = np.asarray(at, dtype=float)
    except (TypeError, ValueError):
        times = np.array(np.nan)
    if times.ndim > 1 or not (times >= 0).all():
        raise InputError(f"a horizon must be a time from 0 up, such as 365, not {at!r:.60}")
    if (times > follow_up).any():
        raise InputError(
            f"the horizon {times.max():,.10g} is past the follow-up, which ends at "
            f"{follow_up:,.10g}. Give it in the unit of the times, and no later than that"
        )
    return times


def leaves_few_censored(kept: pd.Series | np.ndarray, is_lost: pd.Series | np.ndarray) -> bool:
    """With next to none but events left, every risk would come out far too high."""
    return bool(_FAR_FEWER * (kept == 0).sum() < min(is_lost.sum(), kept.sum()))


def _is_a_flag(column: pd.Series) -> bool:
    if column.dtype.kind in "mM":
        return False
    return bool((_is(column, 0) | _is(column, 1) | column.isna()).all())


def _is(column: pd.Series, digit: int) -> pd.Series:
    if column.dtype.kind in "biuf":  # far faster
        return column.eq(digit).fillna(False)
    return column.isin([digit, str(digit)])


def _called(what: str, name: Hashable) -> str:
    return what if name is None else f"{what} {name!r}"
