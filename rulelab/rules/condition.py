"""One test on one column, in the column's own units."""

import operator
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np

from rulelab.data.table import MISSING, Nominal, Numeric, Table, as_text
from rulelab.errors import InputError, unknown

Op = Literal["=", "!=", "<", "<=", ">", ">=", "in", "contains"]
_COMPARE = {
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "!=": lambda numbers, value: (numbers < value) | (numbers > value),
}


@dataclass(frozen=True)
class Condition:
    """`column op value`. A missing value satisfies no condition, not even `!=`.

    The value of `in` is the interval (low, high]. A date is given as ISO text.
    """

    column: str
    op: Op
    value: str | float | tuple[str | float, str | float]

    def __post_init__(self) -> None:
        if self.op not in get_args(Op):
            raise unknown("operator", self.op, get_args(Op))
        is_pair = isinstance(self.value, tuple | list)
        if is_pair != (self.op == "in"):
            raise InputError(
                f"condition on {self.column!r}: `in`, and only `in`, takes (low, high)"
            )
        value: Any = self.value
        object.__setattr__(self, "column", str(self.column))
        object.__setattr__(self, "value", tuple(map(_plain, value)) if is_pair else _plain(value))

    def holds(self, table: Table) -> np.ndarray:
        """Whether each row satisfies the condition."""
        column = table.columns[self.column]
        if isinstance(column, Numeric):
            if isinstance(self.value, tuple):
                low, high = map(column.to_number, self.value)
                return (column.numbers > low) & (column.numbers <= high)
            if self.op in _COMPARE:
                return _COMPARE[self.op](column.numbers, column.to_number(self.value))
        else:
            text = as_text(self.value)
            code = column.values.index(text) if text in column.values else len(column.values)
            if not isinstance(column, Nominal):
                if self.op == "contains":
                    return (
                        np.bincount(column.rows[column.codes == code], minlength=table.n_rows) > 0
                    )
            elif self.op == "=":
                return column.codes == code
            elif self.op == "!=":
                return (column.codes != code) & (column.codes != MISSING)
        raise InputError(f"`{self}` cannot apply to a {column.kind} column")

    def __str__(self) -> str:
        if isinstance(self.value, tuple):
            low, high = map(_shown, self.value)
            return f"{low} < {self.column} <= {high}"
        return f"{self.column} {self.op} {_shown(self.value)}"


def _plain(value: object) -> str | float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    return float(value) if is_number else str(value)  # type: ignore[arg-type]


def _shown(value: str | float) -> str:
    """Every digit that the test uses, so that a reader gets the model's answer."""
    return value if isinstance(value, str) else repr(value).removesuffix(".0")
