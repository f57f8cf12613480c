"""A model as it is laid out for people. Its combiner makes these records, and the text, the
notebook, the report, the workbook, the SQL and the reasons are all drawn from them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from rulelab.data.table import Table
from rulelab.data.target import Label
from rulelab.data.values.columns import Kind
from rulelab.errors import InputError
from rulelab.rules.condition import Condition, phrases
from rulelab.rules.rule import Rule
from rulelab.rules.totals import possible_totals

MISSING_VALUES = 'A missing value satisfies only "is missing", not even != or "none of".'
POLICIES = "The first policy that holds gives the class, whatever the total."
UNWEIGHTED = "The rows and rates leave out the weights, which the probabilities follow."
_BODY_WIDTH = 60
_ITEM = re.compile(r'(?:"[^"]*"|.)+?(?:,(?= )|$)', re.DOTALL)  # up to a comma outside quotes


class RuleLine(NamedTuple):
    """One rule as it is shown, or with the number 0 the default.

    Attributes
    ----------
    phrases : its conditions, as people read them.
    head : the place of the class that it is about.
    counts : its own rows of each class, which in a list are those that it takes. It may have none.
    says : its probability, weight or points.
    aside : a remark after its conditions.
    rows : how many rows it has, if `counts` are their weights.
    """

    number: int
    phrases: Sequence[str]
    head: int
    counts: Sequence[float] | np.ndarray
    says: str = ""
    rule: Rule = Rule((), "")
    aside: str = ""
    rows: int | None = None

    @property
    def mark(self) -> str:
        """Its number, with a star unless it is proven the best."""
        return f"{self.number or ''}{'' if self.rule.proven else '*'}"

    @property
    def wrapped(self) -> list[str]:
        return _wrapped(self.phrases or ["true" if self.number else "otherwise"])


class Band(NamedTuple):
    """Some values of a line's columns, which no other band of that line has.

    Attributes
    ----------
    conditions : what its rows satisfy; none for the line's last band, of all rows that are left.
    wording : as people read it. With conditions, that is a rule which `fit --rules` reads back.
    counts : its training rows of each class, or none if the model cannot tell.
    rules : the numbers of the model's rules that hold in it.
    """

    conditions: tuple[Condition, ...]
    wording: str
    points: float
    counts: tuple[int, ...]
    rules: tuple[int, ...]

    @property
    def says(self) -> str:
        """Its points, with their sign."""
        return f"{self.points:+.15g}" if self.points else "0"

    @property
    def wrapped(self) -> list[str]:
        return _wrapped(phrases(self.conditions) or [self.wording])


class Line(NamedTuple):
    """One column, or one set of columns. Every row is in exactly one of its `bands`."""

    columns: tuple[str, ...]
    bands: tuple[Band, ...]

    @property
    def rules(self) -> list[int]:
        """The numbers of the rules that hold in some band."""
        return sorted({number for band in self.bands for number in band.rules})

    def points(self, table: Table) -> np.ndarray:
        """What it gives each row."""
        return np.array([band.points for band in self.bands])[self.places(table)]

    def places(self, table: Table) -> np.ndarray:
        """The place of each row's band."""
        places = np.full(table.n_rows, len(self.bands) - 1)
        for place, band in enumerate(self.bands[:-1]):
            places[Rule(band.conditions, "").covers(table)] = place
        return places


@dataclass(frozen=True)
class BandCounts:
    """The training rows of each class that satisfy all the `conditions`."""

    conditions: tuple[Condition, ...]
    counts: tuple[int, ...]


class Outcomes(NamedTuple):
    """Every answer of a model in which one whole number settles it. The `keys` are a card's
    totals, or the numbers of a list's rules and then 0. `heads` are the predicted classes."""

    keys: list[int]
    probabilities: np.ndarray
    heads: np.ndarray


@dataclass(frozen=True)
class Card:
    """The rules for `label`, `listed` in the model's order, and its probability at each total from
    `lowest` up. `known` are the counts of all rows, and of the bands that the model keeps."""

    label: Label
    listed: Sequence[RuleLine]
    lowest: int
    probabilities: tuple[float, ...]
    schema: Mapping[str, Kind]
    known: Sequence[BandCounts]

    @cached_property
    def lines(self) -> list[Line]:
        """A row's total is the sum of the points of its band on each."""
        from rulelab.rules.bands import counted, lines_of  # `predict` has no use for them

        rules = {line.number: line.rule for line in self.listed}
        return [counted(line, rules, self.known) for line in lines_of(rules, self.schema)]

    @cached_property
    def chances(self) -> dict[int, float]:
        """The probability at each total that can occur."""
        table = dict(enumerate(self.probabilities, self.lowest))
        if not self.is_whole:
            return table
        totals = possible_totals([line.rule for line in self.listed])
        return {total: table[total] for total in totals}

    @property
    def steps(self) -> list[tuple[list[int], float]]:
        """As `chances`, with neighbouring totals of one probability together."""
        runs = groupby(self.chances, self.chances.__getitem__)
        return [([*totals], chance) for chance, totals in runs]

    @property
    def is_whole(self) -> bool:
        """Whether all points are whole numbers, as they are unless a file was edited."""
        return not any((line.rule.weight or 0) % 1 for line in self.listed)

    def check_whole(self) -> None:
        if not self.is_whole:
            raise InputError(f"the card for {self.label} has points that are not whole. Round them")


def span(totals: Sequence[int]) -> str:
    return f"{totals[0]} to {totals[-1]}" if len(totals) > 1 else str(totals[0])


def _wrapped(parts: Sequence[str]) -> list[str]:
    """Phrases on further lines where they are long. Only a list is split, after a comma."""
    lines = [""]
    for at, part in enumerate(parts):
        phrase = " and " * bool(at) + part
        items = [phrase] if len(phrase) < _BODY_WIDTH else _ITEM.findall(phrase)
        for place, item in enumerate(items):
            if lines[-1] and len(lines[-1] + (item if place else phrase)) > _BODY_WIDTH:
                lines.append(" ")
            lines[-1] += item
    return lines
