"""What a card's rules can add up to, over every row that there could be."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import product
from operator import or_

import numpy as np

from rulelab.data.table import MISSING, Column, Nominal, Numeric, SetValued, Table
from rulelab.data.values.columns import Kind
from rulelab.data.values.labels import as_text
from rulelab.rules.condition import Condition
from rulelab.rules.operators import Value
from rulelab.rules.rule import Rule

_MOST_STEPS = 50_000  # for one column; a learned card needs far fewer
_MOST_MEMBERS = 10  # of a set, to try in every combination


def possible_totals(rules: Sequence[Rule]) -> list[int]:
    """In rising order, with missing values and unseen labels allowed for.

    The columns are settled one by one. Rows that leave the same rules undecided are alike from
    there on, so only their totals are kept. Where a huge card has too many such kinds of row, its
    undecided rules may each hold or not: a total may then be listed in vain, but none is left out.
    """
    points = [int(rule.weight or 0) for rule in rules]
    lowest = sum(own for own in points if own < 0)

    def added(totals: int, held: int) -> int:
        gain = sum(points[index] for index in _members(held))
        return totals << gain if gain >= 0 else totals >> -gain

    # Sets of rules, and sets of totals above the lowest, are the bits of an int.
    choices = list(_choices(rules))
    undecided = _union(tested for tested, _ in choices)
    states = {undecided: added(1 << -lowest, (1 << len(rules)) - 1 & ~undecided)}
    started = 0
    while choices:
        tested, failures = max(choices, key=lambda choice: (choice[0] & started).bit_count())
        choices.remove((tested, failures))
        if len(states) * len(failures) > _MOST_STEPS:
            totals = _union(states.values())
            for index in _members(started):
                totals |= added(totals, 1 << index)
            undecided &= ~started
            states = {undecided: totals}
        later = _union(tested for tested, _ in choices)
        following: dict[int, int] = defaultdict(int)
        for (alive, totals), failed in product(states.items(), failures):
            following[alive & ~failed & later] |= added(totals, alive & ~failed & ~later)
        undecided &= later
        states, started = following, (started | tested) & undecided
    return [lowest + step for step in _members(_union(states.values()))]


def cases(conditions: Sequence[Condition]) -> np.ndarray:
    """Which of one column's conditions hold, for each kind of cell: bool, cells x conditions."""
    named = [value for test in conditions for value in test.operator.examples(test.values)]
    labels = tuple(dict.fromkeys(map(as_text, named)))
    column: Column
    if all("nominal" in test.operator.kinds for test in conditions):
        size = len(labels) + 2  # with a missing one and an unseen one
        column = Nominal(np.arange(size) + MISSING, labels)
    elif any(map(_is_of_a_set, conditions)):
        # The empty set, then each choice of the members, with an unseen one.
        choices = product(*[(False, True)] * len(labels), [True])
        has = np.array([[False] * (len(labels) + 1), *choices])
        rows, codes = has.nonzero()
        size, column = len(has), SetValued(rows, codes, labels)
    else:
        column = _around(named)
        size = len(column.numbers)
    table = Table({conditions[0].column: column}, size)
    return np.column_stack([condition.holds(table) for condition in conditions])


def _around(bounds: Sequence[Value]) -> Numeric:
    """A missing cell, each bound, and the numbers just below and above each."""
    kind: Kind
    try:
        kind, cuts = "numeric", np.array([*map(float, bounds)])
    except ValueError:
        kind, cuts = "date", np.array([*map(Numeric(np.empty(0), "date").to_number, bounds)])
    below, above = np.nextafter(cuts, -np.inf), np.nextafter(cuts, np.inf)
    return Numeric(np.r_[np.nan, cuts, below, above], kind)


def _is_of_a_set(condition: Condition) -> bool:
    return condition.operator.kinds == ("set",)


def by_cell(conditions: Iterable[Condition]) -> list[list[Condition]]:
    """Conditions in groups that hold or fail regardless of each other, and that `cases` takes."""
    columns = defaultdict(list)
    for condition in dict.fromkeys(conditions):
        columns[condition.column].append(condition)
    groups = []
    for own in columns.values():
        members = sum(map(_is_of_a_set, own))
        is_apart = members == len(own) or members > _MOST_MEMBERS
        groups += [[condition] for condition in own] if is_apart else [own]
    return groups


def _choices(rules: Sequence[Rule]) -> Iterator[tuple[int, set[int]]]:
    """For each cell of a row: the rules that test it, and each set of them that it can fail."""
    users: dict[Condition, int] = defaultdict(int)
    for index, rule in enumerate(rules):
        for condition in rule.conditions:
            users[condition] |= 1 << index
    for group in by_cell(users):
        failures = {
            _union(users[test] for test, holds in zip(group, case, strict=True) if not holds)
            for case in cases(group).tolist()
        }
        yield _union(users[test] for test in group), failures


def _union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


def _members(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1
