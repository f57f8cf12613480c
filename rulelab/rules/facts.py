"""What is true of a row, as a sentence for a letter: no symbols, and each column named once."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from rulelab.data.ranks import distinct_rows
from rulelab.data.table import Nominal, Numeric, Table
from rulelab.data.values.columns import Kind
from rulelab.data.values.labels import as_text
from rulelab.rules.condition import Condition
from rulelab.rules.operators import OPERATORS, Bound, Value, Values, digits

AND = ", and "  # between a sentence's clauses
_MOST_BETTER = 4  # labels after "rather than"; a letter has no room for a long list


class Fact(NamedTuple):
    """A condition other than a range, or the opposite of one."""

    op: str
    values: Values

    @classmethod
    def of(cls, condition: Condition) -> "Fact":
        op = "one of" if condition.wanted else "none of" if condition.barred else condition.op
        return cls(op, condition.values)

    @property
    def opposite(self) -> "Fact":
        """For a row that has a value."""
        return self._replace(op=OPERATORS[self.op].opposite)


class Phrase(NamedTuple):
    """`text`, then the row's own label in `column`, if one is given, and then `after`.
    With `failed`, it is said only of a row that fails that condition."""

    text: str
    column: str | None = None
    after: str = ""
    failed: Condition | None = None


#: About one column: the first of these that can be said of a row, or else nothing.
Clause = Sequence[Phrase]


def satisfying(
    conditions: Sequence[Condition], kinds: Mapping[str, Kind], better: Sequence[Condition] = ()
) -> list[Clause]:
    """Of a row that satisfies them, and so misses the `better` ones.

    >>> ages = [Condition("age", ">", 20), Condition("age", ">=", 30), Condition("age", "<", 40)]
    >>> satisfying(ages, {"age": "numeric"})[0][0].text
    'age is at least 30 and below 40'
    """
    clauses: list[Clause] = []
    for name, tests in _by_column(conditions).items():
        wanted = _wanted(_by_column(better).get(name, []))
        barred, own = {as_text(v) for test in tests for v in test.barred}, _wanted(tests)
        is_other = wanted <= barred or (own and own.isdisjoint(wanted))
        clauses.append(
            [_phrase(name, kinds[name], map(Fact.of, tests), wanted if is_other else ())]
        )
    return clauses


def failing(conditions: Sequence[Condition], kinds: Mapping[str, Kind]) -> list[Clause]:
    """Of a row that fails some of them: in each column to blame, what the row has instead."""
    clauses: list[Clause] = []
    for name, tests in _by_column(conditions).items():
        if kinds[name] != "set" and all(test.op != "is missing" for test in tests):
            tests = [*dict.fromkeys([Condition(name, "is known"), *tests])]
        said = (_phrase(name, kinds[name], [Fact.of(t).opposite], t.wanted) for t in tests)
        clauses.append([each._replace(failed=t) for each, t in zip(said, tests, strict=True)])
    return clauses


def sentences(clauses: Sequence[Clause], ending: str, table: Table, rows: np.ndarray) -> np.ndarray:
    """One for each of these rows. Those that are alike are worded once."""
    codes, labels = [], {}
    for clause in clauses:
        apply = (~p.failed.holds(table)[rows] if p.failed else np.True_ for p in clause)
        codes.append(first_of(apply, len(rows)))
    for name in {phrase.column for clause in clauses for phrase in clause if phrase.column}:
        column = table.columns[name]
        assert isinstance(column, Nominal)
        labels[name] = len(codes), column.values
        codes.append(column.codes[rows])

    def worded(phrase: Phrase, kind: list[int]) -> str:
        if phrase.column is None:
            return phrase.text
        at, values = labels[phrase.column]
        return phrase.text + values[kind[at]] + phrase.after

    kinds, own = distinct_rows(np.array(codes, dtype=int).reshape(len(codes), len(rows)).T)
    texts = []
    for kind in kinds.tolist():
        said = (c[at] for c, at in zip(clauses, kind, strict=False) if at < len(c))
        texts.append(AND.join(worded(phrase, kind) for phrase in said) + ending)
    return np.array(texts, dtype=object)[own]


def first_of(truths: Iterable[np.ndarray | np.bool_], n_rows: int) -> np.ndarray:
    """For each row, the place of the first that is true, or else how many there are."""
    places, is_open = np.zeros(n_rows, dtype=int), np.ones(n_rows, dtype=bool)
    for truth in truths:
        is_open &= ~truth
        places += is_open
    return places


def _by_column(conditions: Sequence[Condition]) -> dict[str, list[Condition]]:
    """With a range as its two ends, since a reason says which one the row missed."""
    tests = defaultdict[str, list[Condition]](list)
    for condition in conditions:
        tests[condition.column] += condition.parts
    return tests


def _wanted(tests: Iterable[Condition]) -> set[str]:
    """The only labels that pass them all, if they name those."""
    lists = [{*map(as_text, test.wanted)} for test in tests if test.wanted]
    return set.intersection(*lists) if lists else set()


def _phrase(name: str, kind: Kind, facts: Iterable[Fact], better: Iterable[Value]) -> Phrase:
    """It names the row's own label, and not the list that it is in."""
    facts, labels = [*facts], {*map(as_text, better)}
    if kind != "nominal" or not any(fact.values for fact in facts):
        return Phrase(f"{name} {_predicate(facts, kind)}")
    instead = f" rather than {_joined(labels, 'or')}" if 0 < len(labels) <= _MOST_BETTER else ""
    if only := [fact.values for fact in facts if fact.op == "one of" and len(fact.values) == 1]:
        return Phrase(f"{name} is {as_text(only[0][0])}{instead}")
    return Phrase(f"{name} is ", name, instead)


def _predicate(facts: list[Fact], kind: Kind) -> str:
    """Values and bounds are merged. Any other fact is said in its operator's own words."""
    wanted, barred, bounds = list[set[Value]](), set[Value](), list[tuple[Bound, Value]]()
    others = defaultdict[str, set[Value]](set)
    for op, values in facts:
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
        said = [f"is {_joined(set.intersection(*wanted) or wanted[0], 'or')}"]
    else:
        parts = _tightest(bounds, kind) + ([f"not {_joined(barred, 'or')}"] if barred else [])
        said = [f"is {' and '.join(parts)}"] if parts else []
    said += [f"{op} {_joined(others[op], 'and')}" for op in sorted(others)]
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
