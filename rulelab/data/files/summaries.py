"""Rows under a table that sum it up, whatever they are called."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import pyarrow as pa

from rulelab.data.files.grid import Grid, Rows
from rulelab.data.parts import Parts, count, median
from rulelab.data.values.numbers import is_gap, plain_numbers, written_numbers

_MOST_ROWS, _FEWEST_ABOVE, _SAMPLE = 6, 5, 200
_MOST_COLUMNS = 50  # so many settle it, and a wide table stays quick
_FEWEST_VALUES = 10  # among no more, a real row is often the least, the middle or the greatest


def summary_rows(grid: Grid, rows: Rows) -> list[int]:
    """The last of `rows`, if each of their numbers is a statistic of the rows above.

    A real row may be so by chance. So one number must be a sum, or else the rows must be bare:
    without text, and without a value that all those above have.
    """
    width, first = min(grid.width, _MOST_COLUMNS), max(len(rows) - _MOST_ROWS, _FEWEST_ABOVE)
    if width < 2 or len(rows) <= first:
        return []
    last = {place: grid.row(place)[:width] for place in rows.last(len(rows) - first)}
    numbers = cache(lambda at: _numbers(grid.array(at)))
    is_full = cache(lambda at: not rows & grid.above(min(last)) & ~grid.has_value(at))
    usual = [{*grid.top(at, min(first, _SAMPLE))} for at in range(width)]

    def is_summary(start: int) -> bool:
        block = {place: row for place, row in last.items() if place >= start}
        cells = [(p, at, cell) for p in block for at, cell in enumerate(block[p]) if cell]
        texts = [(at, cell) for _, at, cell in cells if not any(map(str.isdecimal, cell))]
        has_numbers = {p for p, at, cell in cells if (at, cell) not in texts} == block.keys()
        if not has_numbers or any(cell in usual[at] for at, cell in texts):
            return False
        gaps = ((at for at, cell in enumerate(row) if not cell) for row in block.values())
        is_bare = not texts and all(any(map(is_full, empty)) for empty in gaps)
        # A sum is no usual value. Unusual ones come first, as they soonest show a real row.
        found = sorted((c in usual[at], at, p) for p, at, c in cells if (at, c) not in texts)
        if found[0][0] and not is_bare:
            return False
        has_sum, telling = False, 0
        for _, at, place in found:
            (number,) = np.concatenate([*grid.between(place, place + 1).among(numbers(at))])
            above = (rows & grid.above(start)).among(numbers(at)).map(lambda n: n[np.isfinite(n)])
            if sum(map(len, above)) < _FEWEST_ABOVE:
                return False
            if _rounds_to(sum(map(np.sum, above)), number):
                has_sum |= count(above) >= _FEWEST_ABOVE and all((n < number).all() for n in above)
            elif not any(_rounds_to(statistic, number) for statistic in _statistics(above, number)):
                return False
            telling += _has_many_values(above)
        return has_sum or (is_bare and telling > 1)

    start = next(filter(is_summary, last), grid.n_rows)
    return [place for place in last if place >= start]


def _numbers(column: Parts[pa.Array]) -> Parts[np.ndarray]:
    """Under the decimal mark that reads most of them."""
    numbers = column.map(plain_numbers).kept()
    if all(numbers.map(lambda own, texts: (np.isnan(own) <= is_gap(texts)).all(), column)):
        return numbers
    readings = (column.map(partial(written_numbers, mark=mark)).kept() for mark in ".,")
    return min(readings, key=lambda numbers: count(map(np.isnan, numbers)))


def _statistics(numbers: Parts[np.ndarray], shown: float) -> Iterator[float]:
    """The median is slow to find, and so left out unless it may be what is `shown`."""
    yield (length := sum(map(len, numbers)))
    yield (mean := sum(map(np.sum, numbers)) / length)
    yield min(part.min(initial=np.inf) for part in numbers)
    yield max(part.max(initial=-np.inf) for part in numbers)
    yield (sum(np.square(part - mean).sum() for part in numbers) / (length - 1)) ** 0.5
    low, high = shown - 2 * _rounding(shown), shown + 2 * _rounding(shown)
    if 2 * max(count(n < low for n in numbers), count(n > high for n in numbers)) <= length:
        yield median(numbers)


def _has_many_values(numbers: Parts[np.ndarray]) -> bool:
    values = np.empty(0)
    return any(len(values := np.union1d(values, part)) > _FEWEST_VALUES for part in numbers)


def _rounds_to(exact: float, shown: float) -> bool:
    return abs(exact - shown) <= _rounding(shown)


def _rounding(shown: float) -> float:
    digits = next((digits for digits in range(9) if round(shown, digits) == shown), 9)
    return 0.5 * 10**-digits + 1e-4 * abs(shown)  # terms are rounded too
