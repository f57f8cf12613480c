"""What is true of a row, as a sentence for a letter: no symbols, and each column named once."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from rulelab.data.table import Numeric
from rulelab.data.values.columns import Kind
from rulelab.rules.condition import Condition, digits

_OPPOSITES = {
    "<": ">=",
    "<=": ">",
    "one of": "none of",
    "is missing": "is known",
    "contains": "does not contain",
}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}
_BOUNDS = {
    "numeric": {">": "above {}", ">=": "at least {}", "<": "below {}", "<=": "at most {}"},
    "date": {">": "after {}", ">=": "on or after {}", "<": "before {}", "<=": "on or before {}"},
}


class Fact(NamedTuple):
    """A condition other than a range, or the opposite of one."""

    column: str
    op: str
    values: tuple[str | float, ...]

    @classmethod
    def of(cls, condition: Condition) -> "Fact":
        op = {"=": "one of", "!=": "none of"}.get(condition.op, condition.op)
        return cls(condition.column, op, condition.values)

    @property
    def opposite(self) -> "Fact":
        """For a row that has a value."""
        return self._replace(op=_OPPOSITES[self.op])


def sentence(facts: Collection[Fact], kinds: Mapping[str, Kind]) -> str:
    """All of one row's `facts`, without those that others imply.

    >>> facts = [Fact("age", ">", (20.0,)), Fact("age", ">=", (30.0,)), Fact("age", "<", (40.0,)),
    ...          Fact("job", "none of", ("clerk", "nurse")), Fact("job", "one of", ("cook",))]
    >>> sentence(facts, {"age": "numeric", "job": "nominal"})
    'age is at least 30 and below 40, and job is cook rather than clerk or nurse'
    """
    owns = {name: [fact for fact in facts if fact.column == name] for name in kinds}
    *first, last = (f"{name} {_predicate(own, kinds[name])}" for name, own in owns.items() if own)
    return ", ".join([*first, f"and {last}"]) if first else last


def _predicate(facts: list[Fact], kind: Kind) -> str:
    def named(op: str) -> list[set[str | float]]:
        return [set(fact.values) for fact in facts if fact.op == op]

    if named("is missing"):
        return "is missing"
    if kind == "set":
        ways = (("contains", "and"), ("does not contain", "or"))
        said = [f"{op} {_joined(set().union(*named(op)), word)}" for op, word in ways if named(op)]
        return " and ".join(said) or "is known"
    barred = set().union(*named("none of"))
    if named("one of"):
        own = set.intersection(*named("one of")) or min(named("one of"), key=len)
        return f"is {_joined(own, 'or')}" + (
            f" rather than {_joined(barred, 'or')}" if barred else ""
        )
    parts = _bounds(facts, kind) if kind in _BOUNDS else []
    if barred:
        parts.append(f"not {_joined(barred, 'or')}")
    return f"is {' and '.join(parts) or 'known'}"


def _bounds(facts: list[Fact], kind: Kind) -> list[str]:
    """The highest floor and the lowest ceiling."""
    number, said = Numeric(np.empty(0), kind).to_number, []
    for side, sign in ((">", 1), ("<", -1)):
        if own := [fact for fact in facts if fact.op.startswith(side)]:
            tightest = max(own, key=lambda fact: (sign * number(fact.values[0]), fact.op == side))
            said.append(_BOUNDS[kind][tightest.op].format(digits(tightest.values[0])))
    return said


def _joined(values: Iterable[str | float], word: str) -> str:
    *first, last = map(digits, sorted(values, key=lambda value: (isinstance(value, str), value)))
    return f"{', '.join(first)} {word} {last}" if first else last
