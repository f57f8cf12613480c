"""A model as it is laid out for people. Its combiner makes these records, and the text, the
notebook, the report, the workbook, the SQL and the reasons are all drawn from them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulelab.data.table import Table
from rulelab.rules.condition import Condition, phrases
from rulelab.rules.rule import Rule

MISSING_VALUES = 'A missing value satisfies only "is missing", not even != or "none of".'
ADD_UP = "Add up the points of the band that holds on each line, then look up the total."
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
    remark : what a band without conditions is called.
    counts : its training rows of each class, or none if the model cannot tell.
    rules : the numbers of the model's rules that hold in it.
    observed : on a card without classes, what its training rows showed, as the readout has it.
    """

    conditions: tuple[Condition, ...]
    remark: str
    points: float
    counts: tuple[int, ...]
    rules: tuple[int, ...]
    observed: float | None = None

    @property
    def wording(self) -> str:
        """As people read it. With conditions, that is a rule which `fit --rules` reads back."""
        return " and ".join(phrases(self.conditions)) or self.remark

    @property
    def says(self) -> str:
        return signed(self.points)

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

    def key(self, band: Band) -> tuple[tuple[Condition, ...], bool]:
        """The `conditions` and `is_rest` of the BandCounts that describes a band."""
        others = tuple(test for other in self.bands for test in other.conditions)
        return band.conditions or others, not band.conditions and bool(others)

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
    """The training rows of each class that satisfy all the `conditions`. If those rule out
    all but a few of a column's labels, these are the `labels` that are left.

    Without classes there is one count, and what was `observed` in enough rows. The band of a line's
    other rows `is_rest`, and has the conditions of all its other bands.
    """

    conditions: tuple[Condition, ...]
    counts: tuple[int, ...]
    labels: tuple[str, ...] = ()
    observed: float | None = None
    is_rest: bool = False


class Outcomes(NamedTuple):
    """Every answer of a model in which one whole number settles it. The `keys` are a card's
    totals, or the numbers of a list's rules and then 0. `heads` are the predicted classes."""

    keys: list[int]
    probabilities: np.ndarray
    heads: np.ndarray


class Lookup(NamedTuple):
    """The table that follows a card's lines, as text by its headings. The first is looked up."""

    title: str
    fields: dict[str, list[str]]


def signed(points: float) -> str:
    return f"{points:+.15g}" if points else "0"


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
