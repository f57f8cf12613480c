"""Rows under a table that sum it up, whatever they are called."""

from functools import cache
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulelab.data.values.numbers import is_gap, plain_numbers, written_numbers

_MOST_ROWS, _FEWEST_ABOVE = 6, 5
_MOST_COLUMNS = 50  # so many settle it, and a wide table stays quick
_FEWEST_VALUES = 10  # among no more, a real row is often the least, the middle or the greatest


class _Signs(NamedTuple):
    """Of a row whose numbers are all statistics of the rows above."""

    has_sum: bool
    is_bare: bool  # it has no text, and lacks a value that all those have
    telling: int  # its numbers that stand under many different ones


def summary_rows(columns: list[pa.ChunkedArray], rows: np.ndarray) -> np.ndarray:
    """Those that end `rows`. A real row may look so by chance, but is then no sum and not bare."""
    if len(columns := columns[:_MOST_COLUMNS]) < 2:
        return rows[:0]
    numbers = cache(lambda at: _numbers(columns[at])[rows])

    def signs(place: int, start: int) -> _Signs | None:
        cells = [column[rows[place]].as_py() for column in columns]
        texts = [at for at, cell in enumerate(cells) if cell and not any(map(str.isdecimal, cell))]
        if any(pc.index(columns[at], cells[at]).as_py() < rows[start] for at in texts):
            return None
        has_sum, telling = False, 0
        for at in (at for at, cell in enumerate(cells) if cell and at not in texts):
            above, number = numbers(at)[:start], numbers(at)[place]
            if len(above := above[np.isfinite(above)]) < _FEWEST_ABOVE:
                return None
            if _rounds_to(above.sum(), number):
                has_sum |= bool(np.count_nonzero(above) >= _FEWEST_ABOVE and number > above.max())
            elif not any(_rounds_to(statistic, number) for statistic in _statistics(above)):
                return None
            telling += len(np.unique(above)) > _FEWEST_VALUES
        empty = (column for column, cell in zip(columns, cells, strict=True) if not cell)
        is_thin = any(pc.binary_length(each).to_numpy()[rows[:start]].all() for each in empty)
        return _Signs(has_sum, is_thin and not texts, telling)

    for start in range(max(len(rows) - _MOST_ROWS, _FEWEST_ABOVE), len(rows)):
        found = [*takewhile(bool, (signs(place, start) for place in range(start, len(rows))))]
        if start + len(found) == len(rows):
            has_sum, is_bare, telling = np.array(found).T
            if has_sum.any() or (is_bare.all() and telling.sum() > 1):
                return rows[start:]
    return rows[:0]


def _numbers(column: pa.ChunkedArray) -> np.ndarray:
    """Under the decimal mark that reads most of them."""
    texts = column.combine_chunks()
    if (np.isnan(numbers := plain_numbers(texts)) <= is_gap(texts)).all():
        return numbers
    return min((written_numbers(texts, mark) for mark in ".,"), key=lambda n: np.isnan(n).sum())


def _statistics(numbers: np.ndarray) -> list[float]:
    return [numbers.mean(), *np.quantile(numbers, [0, 0.5, 1]), numbers.std(ddof=1), len(numbers)]


def _rounds_to(exact: float, shown: float) -> bool:
    digits = next((digits for digits in range(9) if round(shown, digits) == shown), 9)
    return abs(exact - shown) <= 0.5 * 10**-digits + 1e-4 * abs(shown)  # terms are rounded too
