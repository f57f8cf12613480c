"""A column as the segments for which `evaluate --by` gives figures."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from rulelab.data.table import Column, Nominal, Numeric
from rulelab.data.values.identifiers import names_cases, why_identifier
from rulelab.errors import InputError
from rulelab.evaluation.stability import ranges
from rulelab.rules.operators import digits
from rulelab.rules.profile import band_cuts

_MOST_LABELS = 500
_MOST_VALUES = 36  # numbers, days, months or quarters, each a segment: three years by month
_MISSING = "(missing)"


class Segments(NamedTuple):
    """`codes[row]` indexes `names`, which are in their natural order."""

    column: str
    codes: np.ndarray
    names: Sequence[str]

    @classmethod
    def of(cls, name: str, column: Column) -> Self:
        if not isinstance(column, Nominal | Numeric):
            raise InputError(f"--by: {name!r} holds several labels a row. Choose another column")
        _refuse_identifier(name, column)
        if isinstance(column, Nominal):
            codes, names = column.codes, [*column.values]
        else:
            is_known, codes = ~np.isnan(column.numbers), np.full(len(column.numbers), -1)
            banded = _periods if column.kind == "date" else _bands
            codes[is_known], names = banded(column.numbers[is_known])
        return cls(name, np.where(codes < 0, len(names), codes), [*names, _MISSING])

    def rows(self) -> list[tuple[str, np.ndarray]]:
        """Each segment that has any, with their places."""
        ends = np.bincount(self.codes, minlength=len(self.names)).cumsum()
        parts = np.split(np.argsort(self.codes, kind="stable"), ends[:-1])
        return [(name, part) for name, part in zip(self.names, parts, strict=True) if len(part)]


def _refuse_identifier(name: str, column: Nominal | Numeric) -> None:
    if column.kind == "date":
        return
    values = column if isinstance(column, Nominal) else column.numbers
    reason, distinct = why_identifier(name, values), pd.Series(column.numbers).nunique()
    if distinct > _MOST_VALUES and names_cases(name, values):
        reason = reason or f"{distinct:,} values, which name cases"
    if isinstance(column, Nominal) and distinct > _MOST_LABELS:
        reason = reason or f"{distinct:,} labels"
    if reason:
        raise InputError(
            f"--by: {name!r} is like an identifier ({reason}). Choose a column that many rows "
            f"share, with at most {_MOST_LABELS} labels"
        )


def _bands(numbers: np.ndarray) -> tuple[np.ndarray, list[str]]:
    values, codes = np.unique(numbers, return_inverse=True)
    if len(values) <= _MOST_VALUES:
        return codes, [*map(digits, values.tolist())]
    cuts = band_cuts(np.sort(numbers))
    return np.searchsorted(cuts, numbers), ranges([*map(digits, cuts)])


def _periods(seconds: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Days, months, quarters or years: the shortest of which there are not too many."""
    days = pd.DatetimeIndex(np.floor(seconds).astype("M8[s]"))
    for unit in "DMQY":
        codes, periods = pd.factorize(days.to_period(unit), sort=True)
        if len(periods) <= _MOST_VALUES:
            break
    return codes, [*map(str, periods)]
