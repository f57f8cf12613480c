"""Each kind of condition, whole: its value, its rows, its text, its SQL and its formula.

To add a kind, write a subclass of `Operator` and list it in `OPERATORS`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Set
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, ClassVar

import numpy as np
import pandas as pd

from rulelab.data.table import MISSING, Column, Nominal, Numeric, SetValued
from rulelab.data.values.columns import Kind
from rulelab.data.values.labels import as_text
from rulelab.rules.export.formulas import any_of

if TYPE_CHECKING:  # `predict` has no use for sqlglot
    from rulelab.rules.export.dialects import Dialect

Value = str | float
Values = tuple[Value, ...]
Quote = Callable[[str], str]
_FEW = 8  # labels to compare each row with; more are looked up


@dataclass(frozen=True)
class Operator(ABC):
    """`opposite` is true of a known value for which it fails: another operator, or just words.

    In `sql` and `formula`, `cell` and `values` are already written in that language. A missing
    cell is NULL in SQL and "" on a sheet, and a set is the text `,a,b,`.
    """

    name: str
    opposite: str

    #: The columns that it can test.
    kinds: ClassVar[tuple[Kind, ...]]

    @property
    def side(self) -> int:
        """1 for a floor, -1 for a ceiling, and otherwise 0."""
        return 0

    def checked(self, value: object) -> Value | Values:
        """The value as a condition keeps it. A ValueError says what it takes instead."""
        if isinstance(value, tuple | list):
            raise ValueError("one value. Use `in` for an interval, and `one of` for a list")
        return _plain(value)

    @abstractmethod
    def holds(self, column: Column, values: Values, n_rows: int) -> np.ndarray:
        """For each row of a column of one of its `kinds`."""

    def text(self, column: str, values: list[str], quoted: Quote | None) -> str:
        """For people, with unclear labels `quoted`; or else for programs."""
        return " ".join([column, self.name, *map(quoted or str, values)])

    @abstractmethod
    def sql(self, cell: str, values: list[str], dialect: "Dialect") -> str:
        """True where it holds, and elsewhere false or NULL."""

    @abstractmethod
    def formula(self, cell: str, values: list[str], kind: Kind) -> str:
        """TRUE or FALSE."""

    def parts(self, values: Values) -> list[tuple[str, Value | Values]]:
        """The operators and values of any simpler conditions that it stands for."""
        return []

    def examples(self, values: Values) -> Values:
        """Cells that, with a missing and an unseen one, show each way to hold or fail."""
        return values


@dataclass(frozen=True)
class Presence(Operator):
    """`is known` and `is missing`."""

    is_known: bool
    kinds = ("nominal", "numeric", "date", "set")

    def checked(self, value: object) -> Values:
        if not (value is None or (isinstance(value, tuple) and not value)):
            raise ValueError("no value")
        return ()

    def holds(self, column: Column, values: Values, n_rows: int) -> np.ndarray:
        return _known(column, n_rows) == self.is_known

    def sql(self, cell: str, values: list[str], dialect: "Dialect") -> str:
        return f"{cell} IS NOT NULL" if self.is_known else f"{cell} IS NULL"

    def formula(self, cell: str, values: list[str], kind: Kind) -> str:
        return f"LEN({cell})>0" if self.is_known else f"LEN({cell})=0"


@dataclass(frozen=True)
class Equality(Operator):
    """`=` and `!=`."""

    is_negated: bool = False
    kinds = ("nominal", "numeric", "date")

    def holds(self, column: Column, values: Values, n_rows: int) -> np.ndarray:
        among = _among(column, values)
        return ~among & _known(column, n_rows) if self.is_negated else among

    def sql(self, cell: str, values: list[str], dialect: "Dialect") -> str:
        return f"{cell} {'<>' if self.is_negated else '='} {values[0]}"

    def formula(self, cell: str, values: list[str], kind: Kind) -> str:
        if kind == "nominal":
            among = any_of(f"EXACT({cell},{value})" for value in values)
            return _if_known(cell, f"NOT({among})") if self.is_negated else among
        if self.is_negated:
            return _if_known(cell, *(f"{cell}<>{value}" for value in values))
        return _if_known(cell, any_of(f"{cell}={value}" for value in values))


class Membership(Equality):
    """`one of` and `none of`."""

    def checked(self, value: object) -> Values:
        given = list(value) if pd.api.types.is_list_like(value) else []  # type: ignore[call-overload]
        if not given or not all(pd.api.types.is_scalar(v) and pd.notna(v) for v in given):
            raise ValueError("a list of one or more values, none of them missing")
        listed = dict.fromkeys(map(_plain, given))
        return tuple(sorted(listed, key=digits) if isinstance(value, Set) else listed)

    def text(self, column: str, values: list[str], quoted: Quote | None) -> str:
        return f"{column} is {self.name} {', '.join(map(quoted or _as_in_csv, values))}"

    def sql(self, cell: str, values: list[str], dialect: "Dialect") -> str:
        return f"{cell} {'NOT IN' if self.is_negated else 'IN'} ({', '.join(values)})"


@dataclass(frozen=True)
class Bound(Operator):
    """A floor or a ceiling, with the words for it on a number and on a date."""

    compare: np.ufunc
    of_number: str
    of_date: str
    kinds = ("numeric", "date")

    @property
    def side(self) -> int:
        return 1 if self.name.startswith(">") else -1

    def holds(self, column: Column, values: Values, n_rows: int) -> np.ndarray:
        assert isinstance(column, Numeric)
        return self.compare(column.numbers, column.to_number(values[0]))

    def text(self, column: str, values: list[str], quoted: Quote | None) -> str:
        return f"{column} {self.name} {values[0]}"

    def sql(self, cell: str, values: list[str], dialect: "Dialect") -> str:
        return f"{cell} {self.name} {values[0]}"

    def formula(self, cell: str, values: list[str], kind: Kind) -> str:
        return _if_known(cell, f"{cell}{self.name}{values[0]}")


class Between(Operator):
    """`in`, which takes the interval (low, high]."""

    kinds = ("numeric", "date")

    def checked(self, value: object) -> Values:
        if not isinstance(value, tuple | list) or len(value) != 2:
            raise ValueError("an interval (low, high). For a list of values, use `one of`")
        return tuple(map(_plain, value))

    def holds(self, column: Column, values: Values, n_rows: int) -> np.ndarray:
        assert isinstance(column, Numeric)
        low, high = map(column.to_number, values)
        return (column.numbers > low) & (column.numbers <= high)

    def text(self, column: str, values: list[str], quoted: Quote | None) -> str:
        return f"{values[0]} < {column} <= {values[1]}"

    def sql(self, cell: str, values: list[str], dialect: "Dialect") -> str:
        return f"{cell} > {values[0]} AND {cell} <= {values[1]}"

    def formula(self, cell: str, values: list[str], kind: Kind) -> str:
        return _if_known(cell, f"{cell}>{values[0]}", f"{cell}<={values[1]}")

    def parts(self, values: Values) -> list[tuple[str, Value | Values]]:
        return [(">", values[0]), ("<=", values[1])]


class Contains(Operator):
    """A set has a member."""

    kinds = ("set",)

    def holds(self, column: Column, values: Values, n_rows: int) -> np.ndarray:
        assert isinstance(column, SetValued)
        return np.bincount(column.rows[_among(column, values)], minlength=n_rows) > 0

    def sql(self, cell: str, values: list[str], dialect: "Dialect") -> str:
        return dialect.has(cell, values[0])

    def formula(self, cell: str, values: list[str], kind: Kind) -> str:
        return f"ISNUMBER(FIND({values[0]},{cell}))"


OPERATORS = {
    operator.name: operator
    for operator in (
        Equality("=", "!="),
        Equality("!=", "=", is_negated=True),
        Bound("<", ">=", np.less, "below", "before"),
        Bound("<=", ">", np.less_equal, "at most", "on or before"),
        Bound(">", "<=", np.greater, "above", "after"),
        Bound(">=", "<", np.greater_equal, "at least", "on or after"),
        Between("in", "is outside"),
        Contains("contains", "does not contain"),
        Presence("is missing", "is known", is_known=False),
        Presence("is known", "is missing", is_known=True),
        Membership("one of", "none of"),
        Membership("none of", "one of", is_negated=True),
    )
}


def digits(value: Value) -> str:
    """Every digit that the test uses, so that a reader gets the model's answer."""
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _as_in_csv(text: str) -> str:
    """In quotes where a list could be split in the wrong place."""
    is_plain = text and "," not in text and not text.startswith('"')
    return text if is_plain else in_quotes(text)


def _plain(value: object) -> Value:
    is_number = isinstance(value, (float, Real)) and not isinstance(value, bool)
    return float(value) if is_number else str(value)  # type: ignore[arg-type]


def _known(column: Column, n_rows: int) -> np.ndarray:
    if isinstance(column, Numeric):
        return ~np.isnan(column.numbers)
    if isinstance(column, Nominal):
        return column.codes != MISSING
    return np.bincount(column.rows, minlength=n_rows) > 0


def _among(column: Column, values: Values) -> np.ndarray:
    """Whether each cell, or each member of a set, is one of these."""
    if isinstance(column, Numeric):
        cells, named = column.numbers, [*map(column.to_number, values)]
    else:
        texts = {*map(as_text, values)}
        if len(texts) > _FEW:
            return np.array([*map(texts.__contains__, column.values), False])[column.codes]
        cells, named = column.codes, [column.values.index(t) for t in texts if t in column.values]
    among = np.zeros(len(cells), dtype=bool)
    for value in named:
        among |= cells == value
    return among


def _if_known(cell: str, *tests: str) -> str:
    return f"AND(LEN({cell})>0,{','.join(tests)})"  # else "" would be above every number
