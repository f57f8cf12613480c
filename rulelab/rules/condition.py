"""One test on one column, in the column's own units."""

import operator
from collections.abc import Callable, Set
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from rulelab.data.table import MISSING, Column, Nominal, Numeric, Table
from rulelab.data.values.labels import as_text
from rulelab.errors import InputError, unknown

Comparison = Literal["=", "!=", "<", "<=", ">", ">=", "in", "contains"]
Op = Literal[Comparison, "is missing", "is known", "one of", "none of"]
_PRESENCE, _LISTS = ("is missing", "is known"), ("one of", "none of")
AMONG, NOT_AMONG = ("=", "one of"), ("!=", "none of")
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
ORDERED = (*_ORDER, "in")


@dataclass(frozen=True)
class Condition:
    """`column op value`. A missing value satisfies only `is missing`, not even `!=` or `none of`.

    `in` takes the interval (low, high], `one of` and `none of` take a list, and `is missing` and
    `is known` take no value. A date is given as ISO text. A set with no members is missing.
    """

    column: str
    op: Op
    value: str | float | tuple[str | float, ...] = ()

    def __post_init__(self) -> None:
        if self.op not in get_args(Op):
            raise unknown("operator", self.op, get_args(Op))
        object.__setattr__(self, "column", str(self.column))
        object.__setattr__(self, "value", self._checked(self.value))

    def _checked(self, value: Any) -> str | float | tuple[str | float, ...]:
        def refusal(wanted: str) -> InputError:
            return InputError(f"condition on {self.column!r}: `{self.op}` takes {wanted}")

        if self.op in _PRESENCE:
            if not (value is None or (isinstance(value, tuple) and not value)):
                raise refusal("no value")
            return ()
        if self.op in _LISTS:
            given = list(value) if pd.api.types.is_list_like(value) else []
            if not given or not all(pd.api.types.is_scalar(v) and pd.notna(v) for v in given):
                raise refusal("a list of one or more values, none of them missing")
            listed = dict.fromkeys(map(_plain, given))
            return tuple(sorted(listed, key=digits) if isinstance(value, Set) else listed)
        if self.op == "in":
            if not isinstance(value, tuple | list) or len(value) != 2:
                raise refusal("an interval (low, high). For a list of values, use `one of`")
            return tuple(map(_plain, value))
        if isinstance(value, tuple | list):
            raise refusal("one value. Use `in` for an interval, and `one of` for a list")
        return _plain(value)

    @property
    def values(self) -> tuple[str | float, ...]:
        """Each value that the condition names: none, one or several."""
        return self.value if isinstance(self.value, tuple) else (self.value,)

    def holds(self, table: Table) -> np.ndarray:
        """Whether each row satisfies the condition."""
        column = table.columns[self.column]
        if self.op in _PRESENCE:
            return _known(column, table.n_rows) == (self.op == "is known")
        if isinstance(column, Numeric):
            cells, named = column.numbers, self._numbers(column)
            if self.op == "in":
                return (cells > named[0]) & (cells <= named[1])
            if self.op in _ORDER:
                return _ORDER[self.op](cells, named[0])
        else:
            texts = [as_text(value) for value in self.values]
            cells, named = (
                column.codes,
                [column.values.index(t) for t in texts if t in column.values],
            )
        among = np.zeros(len(cells), dtype=bool)
        for value in named:
            among |= cells == value
        if not isinstance(column, Numeric | Nominal):
            if self.op == "contains":
                return np.bincount(column.rows[among], minlength=table.n_rows) > 0
        elif self.op in AMONG:
            return among
        elif self.op in NOT_AMONG:
            return ~among & _known(column, table.n_rows)
        raise InputError(f"`{self}` cannot apply to a {column.kind} column")

    def _numbers(self, column: Numeric) -> list[float]:
        try:
            return [column.to_number(value) for value in self.values]
        except ValueError as error:
            raise InputError(f"`{self}` cannot apply to a {column.kind} column") from error

    def written(self, name: str, quoted: Callable[[str], str]) -> str:
        """With the column called `name`, and each value but a bound passed through `quoted`."""
        shown = [digits(value) for value in self.values]
        if self.op == "in":
            return f"{shown[0]} < {name} <= {shown[1]}"
        if self.op in _LISTS:
            return f"{name} is {self.op} {', '.join(map(quoted, shown))}"
        return " ".join([name, self.op, *(shown if self.op in ORDERED else map(quoted, shown))])

    def __str__(self) -> str:
        return self.written(self.column, _listed if self.op in _LISTS else str)


def _known(column: Column, n_rows: int) -> np.ndarray:
    if isinstance(column, Numeric):
        return ~np.isnan(column.numbers)
    if isinstance(column, Nominal):
        return column.codes != MISSING
    return np.bincount(column.rows, minlength=n_rows) > 0


def _plain(value: object) -> str | float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return float(value) if is_number else str(value)  # type: ignore[arg-type]


def digits(value: str | float) -> str:
    """Every digit that the test uses, so that a reader gets the model's answer."""
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def _listed(text: str) -> str:
    """In quotes, as in CSV, where the list could be split in the wrong place."""
    is_plain = text and "," not in text and not text.startswith('"')
    return text if is_plain else in_quotes(text)


def in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
