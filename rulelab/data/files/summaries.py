"""Rows under a table that sum it up, whatever they are called."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulelab.data.values.numbers import is_gap, plain_numbers, written_numbers

_MOST_ROWS, _FEWEST_ABOVE, _SAMPLE = 6, 5, 200
_MOST_COLUMNS = 50  # so many settle it, and a wide table stays quick
_FEWEST_VALUES = 10  # among no more, a real row is often the least, the middle or the greatest


def summary_rows(columns: list[pa.ChunkedArray], rows: np.ndarray) -> np.ndarray:
    """The last of `rows`, if each of their numbers is a statistic of the rows above.

    A real row may be so by chance. So one number must be a sum, or else the rows must be bare:
    without text, and without a value that all those above have.
    """
    if len(columns := columns[:_MOST_COLUMNS]) < 2:
        return rows[:0]
    first = max(len(rows) - _MOST_ROWS, _FEWEST_ABOVE)
    numbers = cache(lambda at: _numbers(columns[at])[rows])
    is_full = cache(lambda at: pc.binary_length(columns[at]).to_numpy()[rows[:first]].all())
    usual = [{*column[: min(first, _SAMPLE)].to_pylist()} for column in columns]

    def is_summary(start: int) -> bool:
        block = {p: [each[rows[p]].as_py() for each in columns] for p in range(start, len(rows))}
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
            above, number = numbers(at)[:start], numbers(at)[place]
            if len(above := above[np.isfinite(above)]) < _FEWEST_ABOVE:
                return False
            if _rounds_to(above.sum(), number):
                has_sum |= bool(np.count_nonzero(above) >= _FEWEST_ABOVE and number > above.max())
            elif not any(_rounds_to(statistic, number) for statistic in _statistics(above)):
                return False
            telling += len(np.unique(above)) > _FEWEST_VALUES
        return has_sum or (is_bare and telling > 1)

    return rows[next(filter(is_summary, range(first, len(rows))), len(rows)) :]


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
