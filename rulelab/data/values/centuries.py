"""The century of years with two digits. They lie in the hundred years from a first year."""

from collections.abc import Collection
from datetime import date

import numpy as np

USUAL_FIRST_YEAR = 1950
_EARLIEST = 1900
_NARROWEST_GAP = 10  # years without a date, which may part a run's end from its start
_SOON, _FURTHEST = 10, 40  # years ahead: of a date of expiry, and of a mortgage's end


def first_year_of(years: Collection[int], is_past: bool) -> int | None:
    """Under which the `years`, from 0 to 99, form one run. None if they allow several."""
    now, used = date.today().year, np.unique(np.array(years))
    if ((used - USUAL_FIRST_YEAR) % 100 + USUAL_FIRST_YEAR <= now).all():
        return USUAL_FIRST_YEAR
    gaps = np.diff(used, prepend=used[-1] - 100)
    is_wide = (gaps >= _NARROWEST_GAP) & (gaps > gaps.max() / 2)
    starts, soon = set(), now if is_past else now + _SOON
    for start, gap in zip(used[is_wide].tolist(), gaps[is_wide].tolist(), strict=True):
        reaches_far = gap == gaps.max() and not is_past
        for end in {soon, now + _FURTHEST} if reaches_far else {soon}:
            latest = min(end - (100 - gap), soon)
            starts.add(latest - (latest - start) % 100)
    found = [start for start in starts if start >= _EARLIEST]
    return found[0] if len(found) == 1 else None


def first_year_round(years: np.ndarray) -> int:
    """That of the hundred years which have these in their middle."""
    low, high = years.min(), years.max()
    return int((low + high) // 2 if high - low < 100 else np.median(years)) - 49


def years_of(dates: np.ndarray) -> np.ndarray:
    return dates[~np.isnat(dates)].astype("M8[Y]").astype(int) + 1970
