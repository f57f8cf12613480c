"""A curve's horizontal axis: linear or logarithmic, and broken before what is far off."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

_WIDE = 10  # the ratio of largest to smallest from which the scale is logarithmic
_FAR = 5  # the least ratio between neighbours at which the axis is broken
_GAP, _MARGIN, _ASIDE = 0.14, 0.04, 0.14  # as shares of the axis
_MOST_TICKS = 7


class Stretch(NamedTuple):
    """The values from `low` to `high` lie from `left` to `right`, on an axis from 0 to 1."""

    low: float
    high: float
    left: float
    right: float
    is_log: bool

    def place(self, value: float) -> float:
        if self.low == self.high:
            return (self.left + self.right) / 2
        low, high, at = map(math.log if self.is_log else float, (self.low, self.high, value))
        return self.left + (self.right - self.left) * (at - low) / (high - low)


@dataclass(frozen=True)
class Scale:
    stretches: list[Stretch]
    ticks: list[tuple[float, str]]  # place and text
    is_log: bool

    @classmethod
    def of(cls, values: Sequence[float], are_settings: bool = False) -> "Scale":
        """Settings were chosen by someone, so each gets a tick if there is room."""
        below, main, above = _parted(sorted(set(values)))
        is_log = _is_wide(main)
        widths = [_ASIDE * (len(part) > 1) for part in (below, above)]
        left = _MARGIN + (widths[0] + _GAP) * bool(below)
        right = 1 - _MARGIN - (widths[1] + _GAP) * bool(above)
        middle = Stretch(main[0], main[-1], left, right, is_log)
        ticks = [(middle.place(tick), _text(tick)) for tick in _ticks(middle, main, are_settings)]
        stretches = [middle]
        for part, start, width in zip((below, above), (_MARGIN, right + _GAP), widths, strict=True):
            if part:
                aside = Stretch(part[0], part[-1], start, start + width, part[0] > 0)
                stretches.append(aside)
                ticks += [(aside.place(end), _text(end, 3)) for end in {part[0], part[-1]}]
        return cls(sorted(stretches), sorted(ticks), is_log)

    def place(self, value: float) -> float:
        return next(s for s in self.stretches if value <= s.high).place(value)

    @property
    def breaks(self) -> list[float]:
        return [stretch.right + _GAP / 2 for stretch in self.stretches[:-1]]


def _is_wide(values: Sequence[float]) -> bool:
    return values[0] > 0 and values[-1] > _WIDE * values[0]


def _parted(values: list[float]) -> tuple[list[float], list[float], list[float]]:
    """Those far below the rest, the rest, and those far above. A logarithm puts 0 far below."""
    if values[0] < 0 or len(values) < 3:
        return [], values, []
    zero = int(values[0] == 0)
    logs = np.log(values[zero:])
    end = zero + _before_gap(logs)
    start = end - _before_gap(-logs[: end - zero][::-1])
    if start == zero and not _is_wide(values[zero:end]):
        start = 0
    return values[:start], values[start:end], values[end:]


def _before_gap(logs: np.ndarray) -> int:
    """How many come before the first wide gap that would take more room than they do."""
    gaps = np.diff(logs)
    for count in range(max(2, (len(logs) + 1) // 2), len(logs)):
        room, widest = gaps[: count - 1].sum(), gaps[: count - 1].max()
        if count > 2 and widest > max(math.log(_FAR), 2 * (room - widest)):
            room -= widest  # what lies far off on the other side
        if gaps[count - 1] > max(math.log(_FAR), room) + 1e-9:
            return count
    return len(logs)


def _ticks(stretch: Stretch, values: list[float], are_settings: bool) -> list[float]:
    room = np.diff([stretch.place(value) for value in values]).min(initial=1)
    if len(values) == 1 or (are_settings and room > 0.11):
        return values
    if stretch.is_log:
        powers = range(math.floor(math.log10(stretch.low)), math.ceil(math.log10(stretch.high)) + 1)
        choices = [[d * 10.0**p for p in powers for d in ds] for ds in ((1, 2, 5), (1, 3), (1,))]
        choices += [choices[-1][::step] for step in range(2, len(powers))]
    else:
        locator = MaxNLocator(6, steps=[1, 2, 5, 10], integer=stretch.high - stretch.low >= 3)
        choices = [list(locator.tick_values(stretch.low, stretch.high))]
    reach = stretch.left - _MARGIN, stretch.right + _MARGIN
    inside = [[t for t in ticks if reach[0] <= stretch.place(t) <= reach[1]] for ticks in choices]
    return next((ticks for ticks in inside if len(ticks) <= _MOST_TICKS), inside[-1])


def _text(value: float, digits: int = 6) -> str:
    rounded = float(f"{value:z.{digits}g}")
    if 1e4 <= abs(rounded) < 1e9:
        return f"{rounded / 1e6:g}M" if abs(rounded) >= 1e6 else f"{rounded / 1e3:g}k"
    return f"{rounded:g}"
