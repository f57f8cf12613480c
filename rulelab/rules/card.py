"""A scorecard as it is laid out for people: in print, in a report and on a sheet."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, islice, pairwise
from typing import NamedTuple

import numpy as np

from rulelab.data.target import Label
from rulelab.errors import InputError
from rulelab.rules.rule import Rule
from rulelab.rules.totals import by_cell, cases, possible_totals
from rulelab.text.tables import aligned

MISSING_VALUES = 'A missing value satisfies only "is missing", not even != or "none of".'
_TOTALS_TO_A_LINE = 10


class CardLine(NamedTuple):
    """A rule, under its number in the model. `aside` names the bands that it adds to."""

    number: int
    rule: Rule
    aside: str = ""

    @property
    def points(self) -> str:
        return f"{self.rule.weight:+.0f}"


@dataclass(frozen=True)
class Card:
    """The numbered rules for `label`, and its probability at each total from `lowest` up."""

    label: Label
    numbered: dict[int, Rule]
    lowest: int
    probabilities: tuple[float, ...]

    @cached_property
    def groups(self) -> list[list[CardLine]]:
        """The rules that test one and the same column stand together; any other stands alone."""
        groups: dict[str | int, dict[int, Rule]] = defaultdict(dict)
        for number, rule in self.numbered.items():
            columns = {condition.column for condition in rule.conditions}
            groups[columns.pop() if len(columns) == 1 else number][number] = rule
        return [_bands(group) for group in groups.values()]

    @cached_property
    def chances(self) -> dict[int, float]:
        """The probability at each total that can occur."""
        table = dict(enumerate(self.probabilities, self.lowest))
        if not self.is_whole:
            return table
        return {total: table[total] for total in possible_totals([*self.numbered.values()])}

    @property
    def is_whole(self) -> bool:
        """Whether all points are whole numbers, as they are unless a file was edited."""
        return not any((rule.weight or 0) % 1 for rule in self.numbered.values())

    def check_whole(self) -> None:
        if not self.is_whole:
            raise InputError(f"the card for {self.label} has points that are not whole. Round them")

    def paragraphs(self) -> list[str]:
        tests = (test for rule in self.numbered.values() for test in rule.conditions)
        caveat = [MISSING_VALUES] * any(test.barred for test in tests)
        return [f"Card for {self.label}", *self._rules(), *caveat, *self._table()]

    def _rules(self) -> list[str]:
        """A blank line sets a column's bands apart from the other rules."""
        lines = [line for group in self.groups for line in group]
        if not lines:
            return []
        rows = [[n.number, n.rule.lines, n.points, n.rule.rows, n.rule.correct] for n in lines]
        grid = iter(aligned(rows, ["#", "if", "points", "rows", self.label], "rlrrr").split("\n"))
        shown = [next(grid), next(grid)]
        for before, group in pairwise([[], *self.groups]):
            shown += [""] * (bool(before) and len(before + group) > 2)
            for line in group:
                first, *further = islice(grid, len(line.rule.lines))
                shown += [first + f"  ({line.aside})" * bool(line.aside), *further]
        return ["\n".join(shown)]

    def _table(self) -> list[str]:
        # Every digit that the model uses, and as many for each total.
        shown = [np.format_float_positional(chance, trim="0") for chance in self.chances.values()]
        shown = [text.ljust(max(map(len, shown)), "0") for text in shown]
        totals, blocks = list(self.chances), []
        for start in range(0, len(shown), _TOTALS_TO_A_LINE):
            part = slice(start, start + _TOTALS_TO_A_LINE)
            block: list[list] = [["total", *totals[part]], ["probability", *shown[part]]]
            blocks.append(aligned(block, [], "l" + "r" * len(shown[part])))
        return blocks


def _bands(rules: dict[int, Rule]) -> list[CardLine]:
    """A lender's bands exclude each other. These add up, so each says which others come with it."""
    tests = by_cell(condition for rule in rules.values() for condition in rule.conditions)
    if len(rules) == 1 or len(tests) > 1:
        return [CardLine(*item) for item in rules.items()]
    truths = dict(zip(tests[0], cases(tests[0]).T, strict=True))
    holds = np.array([np.all([truths[c] for c in r.conditions], axis=0) for r in rules.values()])
    lines = []
    for (number, rule), own in zip(rules.items(), holds, strict=True):
        come_with = compress(rules, holds[:, own].all(axis=1) & own.any())
        others = [other for other in come_with if other != number]
        total = sum(rules[n].weight or 0 for n in [number, *others])
        lines.append(CardLine(number, rule, _aside(others, total) if others else ""))
    return lines


def _aside(numbers: Sequence[int], total: float) -> str:
    *first, last = map(str, numbers)
    named = f"rules {', '.join(first)} and {last}" if first else f"rule {last}"
    return f"on top of {named}: {f'{total:+.0f}' if total else 0} in all"
