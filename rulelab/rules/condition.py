"""One test on one column, in the column's own units. What each kind does is in operators.py."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from rulelab.data.table import Table
from rulelab.errors import InputError, unknown
from rulelab.rules.operators import OPERATORS, Equality, Operator, Values, digits, in_quotes

_UNCLEAR_VALUE = re.compile(r'[\s<>=≤≥≠,"]|^$|^(and|or)$')
_UNCLEAR_NAME = re.compile(r'[<>=≤≥≠"]|^$|\sand\s')


@dataclass(frozen=True)
class Condition:
    """`column op value`. A missing value satisfies only `is missing`, not even `!=` or `none of`.

    `in` takes the interval (low, high], `one of` and `none of` take a list, and `is missing` and
    `is known` take no value. A date is given as ISO text. A set with no members is missing.
    """

    column: str
    op: str
    value: str | float | tuple[str | float, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.op, str) or self.op not in OPERATORS:
            raise unknown("operator", self.op, OPERATORS)
        if self.op == "=" and type(self.column) is type(self.value) is str:  # most, and as kept
            return
        object.__setattr__(self, "column", str(self.column))
        try:
            object.__setattr__(self, "value", self.operator.checked(self.value))
        except ValueError as wanted:
            raise InputError(f"condition on {self.column!r}: `{self.op}` takes {wanted}") from None

    @property
    def operator(self) -> Operator:
        return OPERATORS[self.op]

    @property
    def values(self) -> Values:
        """Each value that the condition names: none, one or several."""
        return self.value if isinstance(self.value, tuple) else (self.value,)

    @property
    def wanted(self) -> Values:
        """Its values, if it holds for just those."""
        own = self.operator
        return self.values if isinstance(own, Equality) and not own.is_negated else ()

    @property
    def barred(self) -> Values:
        """Its values, if it holds for all but those."""
        own = self.operator
        return self.values if isinstance(own, Equality) and own.is_negated else ()

    @property
    def parts(self) -> list["Condition"]:
        """The simplest conditions that say the same together: of a range, its two ends."""
        parts = self.operator.parts(self.values)
        return [Condition(self.column, *part) for part in parts] or [self]

    def holds(self, table: Table) -> np.ndarray:
        """Whether each row satisfies the condition."""
        column, operator = table.columns[self.column], self.operator
        if column.kind in operator.kinds:
            with suppress(ValueError):  # from a value that is no number, or no date
                return operator.holds(column, self.values, table.n_rows)
        raise InputError(f"`{self}` cannot apply to a {column.kind} column")

    @property
    def wording(self) -> str:
        """As people read it, with unclear names and labels in quotes. Programs get `str`."""
        return self.operator.text(_name(self.column), [*map(digits, self.values)], _label)

    def __str__(self) -> str:
        return self.operator.text(self.column, [*map(digits, self.values)], None)


def phrases(conditions: Sequence[Condition]) -> list[str]:
    """The wording of each, save that a column's floor and ceiling read as one range.

    >>> phrases([Condition("age", ">", 3), Condition("job", "=", "no job"),
    ...          Condition("age", "<=", 7)])
    ['3 < age <= 7', 'job = "no job"']
    """
    left, said = list(conditions), []
    while left:
        first = left.pop(0)
        side = first.operator.side
        ends = (c for c in left if c.column == first.column and c.operator.side * side < 0)
        if other := next(ends, None):
            left.remove(other)
            floor, ceiling = (first, other) if side > 0 else (other, first)
            said.append(f"{digits(floor.values[0])} {floor.op.replace('>', '<')} {ceiling.wording}")
        else:
            said.append(first.wording)
    return said


def _name(column: str) -> str:
    return in_quotes(column) if _UNCLEAR_NAME.search(column) else column


def _label(text: str) -> str:
    return in_quotes(text) if _UNCLEAR_VALUE.search(text) else text
