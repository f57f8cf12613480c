"""Thresholds that read well: each way of choosing a short number between two values."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd

# How a cut between the values a and b reads: `<= a` and `>= b`; `< b` and `>= b`; or
# `<= c` and `> c` for a short number c near their midpoint.
Thresholds = Literal["observed", "upper", "between"]
Bound = tuple[Literal["<", "<=", ">", ">="], float]
# An observed value with more characters than this gives way to a short number in the same gap.
_LONGEST_OBSERVED = 12
_STEPS = np.array([[100.0], [50], [10], [5], [1]])
DAY = 86_400  # seconds


def tidy(number: float) -> float:
    """Without the last bits of float noise.

    >>> tidy(0.5275000000000001)
    0.5275
    """
    short = float(f"{number:.15g}")
    return short if math.isfinite(short) and len(repr(short)) < len(repr(number)) - 2 else number


def midpoints(below: np.ndarray, above: np.ndarray) -> np.ndarray:
    """Cuts between neighbours; the lower one itself where no float lies between them."""
    with np.errstate(invalid="ignore"):
        middle = below / 2 + above / 2
    return np.nan_to_num(np.where(middle < above, middle, below))


def shortest_between(below: float, above: float) -> float:
    """The number with the fewest digits in the middle half of the gap between two values.

    >>> shortest_between(1 / 3, 2 / 3)
    0.5
    """
    middle, slack = below / 2 + above / 2, above / 4 - below / 4
    for digits in range(1, 17):
        short = float(f"{middle:.{digits}g}")
        if below < short < above and abs(short - middle) <= slack:
            return short
    return float(midpoints(np.array(below), np.array(above)))


def bound_in_gap(
    below: float, above: float, is_above: bool, style: Thresholds, is_date: bool = False
) -> Bound:
    """The test for one side of the gap between two neighbouring values.

    >>> [bound_in_gap(1.2, 1.9, False, style) for style in ("observed", "upper", "between")]
    [('<=', 1.2), ('<', 1.9), ('<=', 1.5)]
    """
    # Dates and consecutive whole numbers have nothing more readable between them.
    is_step = is_date or (below.is_integer() and above == below + 1)
    is_short = max(len(repr(below)), len(repr(above))) <= _LONGEST_OBSERVED
    cut = shortest_between(below, above)
    if math.isfinite(above):
        if style == "upper" or math.isinf(below):
            is_observed = is_step or is_short or cut == below or math.isinf(below)
            return ">=" if is_above else "<", above if is_observed else cut
        if is_step or (style == "observed" and is_short):
            return (">=", above) if is_above else ("<=", below)
    return ">" if is_above else "<=", cut


def roundest(low: np.ndarray, high: np.ndarray, is_date: bool = False) -> np.ndarray:
    """In each [low, high), the multiple nearest the middle of the largest step 5 or 10 times a
    power of ten that has one there. For dates, the first midnight if there is one.

    >>> roundest(np.array([0.27, 28_734]), np.array([0.33, 31_200])).tolist()
    [0.3, 30000.0]
    """
    with np.errstate(all="ignore"):
        power = np.floor(np.log10(high - low))
        # Dividing by a whole power of ten gives the very float that the printed number reads as.
        up, down = 10 ** np.maximum(power, 0), 10 ** np.maximum(-power, 0)
        counts = np.ceil((low / 2 + high / 2) * down / up / _STEPS - 0.5 - 1e-9)
        midnights = [[np.ceil(low / DAY) * DAY]] if is_date else []
        offers = np.concatenate([*midnights, counts * _STEPS * up / down, low[None]])
    return offers[((low <= offers) & (offers < high)).argmax(axis=0), np.arange(len(low))] + 0.0


def round_neighbours(number: float, largest: float) -> Iterator[list[float]]:
    """Its two neighbours, the nearer first, among multiples of ..., 50, 10, 5, 1, 0.5, ...

    >>> list(round_neighbours(37, largest=80))[:3]
    [[50.0, 0.0], [40.0, 30.0], [35.0, 40.0]]
    """
    top = math.floor(math.log10(largest))
    for power in range(top, max(top - 15, -300), -1):
        for digit in (5, 1):
            steps = number / (digit * 10.0**power)
            pair = sorted({math.floor(steps), math.ceil(steps)}, key=lambda s: (abs(s - steps), s))
            yield [float(f"{step * digit}e{power}") for step in pair]


def round_dates(seconds: float) -> Iterator[list[float]]:
    """The starts of its year and the next one, then likewise for month, day, hour and minute."""
    moment = pd.Timestamp(int(seconds), unit="s").to_datetime64()
    for unit in "YMDhm":
        start = moment.astype(f"datetime64[{unit}]")
        both = start + np.arange(2).astype(f"timedelta64[{unit}]")
        yield both.astype("datetime64[s]").astype(float).tolist()
