"""One card: its lines of bands, and its probability at each total."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from math import isclose

from rulelab.data.target import Label
from rulelab.data.values.columns import Kind
from rulelab.errors import InputError
from rulelab.rules.bands import counted, lines_of
from rulelab.rules.lines import BandCounts, Line, RuleLine
from rulelab.rules.totals import possible_totals


@dataclass(frozen=True)
class Card:
    """The rules for `label`, `listed` in the model's order, and its probability at each total from
    `lowest` up. `known` are the counts of all rows, and of the bands that the model keeps. A card
    without classes has its target for a label, and no probabilities."""

    label: Label
    listed: Sequence[RuleLine]
    lowest: int
    probabilities: tuple[float, ...]
    schema: Mapping[str, Kind]
    known: Sequence[BandCounts]

    @cached_property
    def lines(self) -> list[Line]:
        """A row's total is the sum of the points of its band on each."""
        rules = {line.number: line.rule for line in self.listed}
        return [counted(line, rules, self.known) for line in lines_of(rules, self.schema)]

    @cached_property
    def chances(self) -> dict[int, float]:
        """The probability at each total that can occur."""
        table = dict(enumerate(self.probabilities, self.lowest))
        if not self.is_whole:
            return table
        return {total: table[total] for total in self.totals}

    @cached_property
    def totals(self) -> list[int]:
        """Those that can occur, if the points are whole."""
        return possible_totals([line.rule for line in self.listed])

    @property
    def steps(self) -> list[tuple[list[int], float]]:
        """As `chances`, with neighbouring totals of one probability together."""
        runs = groupby(self.chances, self.chances.__getitem__)
        return [([*totals], chance) for chance, totals in runs]

    @property
    def is_whole(self) -> bool:
        """Whether all points are whole numbers, as they are unless a file was edited."""
        return not any((line.rule.weight or 0) % 1 for line in self.listed)

    def check_whole(self, decimals: int = 0) -> None:
        """Or for amounts, that they have no more `decimals`: programs round a half differently."""
        weights = (line.rule.weight or 0 for line in self.listed)
        if not all(isclose(weight, round(weight, decimals), rel_tol=1e-14) for weight in weights):
            fault = f"have more than {decimals} decimals" if decimals else "are not whole"
            raise InputError(f"the card for {self.label} has points that {fault}. Round them")
