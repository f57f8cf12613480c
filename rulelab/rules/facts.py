"""What is true of a row, as a sentence for a letter: no symbols, and each column named once."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

import numpy as np

from rulelab.data.table import Numeric
from rulelab.data.values.columns import Kind
from rulelab.rules.condition import Condition
from rulelab.rules.operators import OPERATORS, Bound, Value, Values, digits


class Fact(NamedTuple):
    """A condition other than a range, or the opposite of one."""

    column: str
    op: str
    values: Values

    @classmethod
    def of(cls, condition: Condition) -> "Fact":
        op = "one of" if condition.wanted else "none of" if condition.barred else condition.op
        return cls(condition.column, op, condition.values)

    @property
    def opposite(self) -> "Fact":
        """For a row that has a value."""
        return self._replace(op=OPERATORS[self.op].opposite)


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
    """Values and bounds are merged. Any other fact is said in its operator's own words."""
    wanted, barred, bounds = list[set[Value]](), set[Value](), list[tuple[Bound, Value]]()
    others = defaultdict[str, set[Value]](set)
    for _, op, values in facts:
        if op == "is missing":
            return op
        if op == "one of":
            wanted.append({*values})
        elif op == "none of":
            barred.update(values)
        elif isinstance(operator := OPERATORS.get(op), Bound):
            bounds.append((operator, values[0]))
        elif values:
            others[op].update(values)
    if wanted:
        own = set.intersection(*wanted) or min(wanted, key=len)
        instead = f" rather than {_joined(barred, 'or')}" if barred else ""
        said = [f"is {_joined(own, 'or')}{instead}"]
    else:
        parts = _tightest(bounds, kind) + ([f"not {_joined(barred, 'or')}"] if barred else [])
        said = [f"is {' and '.join(parts)}"] if parts else []
    for op in sorted(others, key=lambda op: (op not in OPERATORS, op)):  # denials come last
        said.append(f"{op} {_joined(others[op], 'and' if op in OPERATORS else 'or')}")
    return " and ".join(said) or "is known"


def _tightest(bounds: list[tuple[Bound, Value]], kind: Kind) -> list[str]:
    """The highest floor and the lowest ceiling."""
    number, said = Numeric(np.empty(0), kind).to_number, []
    for side in (1, -1):
        if own := [(bound, value) for bound, value in bounds if bound.side == side]:
            bound, value = max(own, key=lambda end: (side * number(end[1]), "=" not in end[0].name))
            said.append(f"{bound.of_date if kind == 'date' else bound.of_number} {digits(value)}")
    return said


def _joined(values: Iterable[Value], word: str) -> str:
    *first, last = map(digits, sorted(values, key=lambda value: (isinstance(value, str), value)))
    return f"{', '.join(first)} {word} {last}" if first else last
