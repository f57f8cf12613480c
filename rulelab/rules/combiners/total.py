"""A single card without classes, whose readout says what the total means."""

from functools import cached_property

import numpy as np

from rulelab.rules.card import Card
from rulelab.rules.combiners.base import Combiner
from rulelab.rules.export.query import Query, Step
from rulelab.rules.lines import Band, BandCounts, Lookup
from rulelab.rules.readouts import Readout
from rulelab.rules.rule import Rule
from rulelab.rules.tally import Tally


class Total(Combiner):
    """Each rule's label is the target's name, and its weight is its amount or its points."""

    is_card = True
    unweighted = "The rows are counted without their weights, which all other figures follow."

    @staticmethod
    def estimates(rule: Rule, covered: np.ndarray, left: np.ndarray, tally: Tally) -> dict:
        return {}

    @property
    def _readout(self) -> Readout:
        """This combiner always has one."""
        assert self.readout
        return self.readout

    @property
    def how(self) -> str:  # type: ignore[override]
        return self._readout.how

    @property
    def unit(self) -> str:  # type: ignore[override]
        return self._readout.unit

    @cached_property
    def heads(self) -> np.ndarray:
        return np.zeros(len(self.rules), dtype=int)

    @cached_property
    def cards(self) -> list[Card]:
        known = [BandCounts((), self.class_counts), *self.band_counts]
        return [Card(self._readout.target, self.lines, 0, (), self.schema, known)]

    @property
    def decision(self) -> str:
        return ""

    def says(self, rule: Rule) -> str:
        return self._readout.says(rule.weight or 0)

    def worth(self, band: Band) -> str:
        return self._readout.says(band.points)

    def heading(self, card: Card) -> str:
        return self._readout.heading

    def observed(self, card: Card, band: Band) -> float | None:
        return band.observed

    def shown(self, observed: float | None) -> str:
        return "" if observed is None else self._readout.shown(observed)

    def lookup(self, card: Card) -> Lookup | None:
        return self._readout.lookup(card)

    def sql(self, query: Query) -> list[Step]:
        return self._readout.sql(query, self.cards[0])

    def weight_column(self) -> dict[str, object]:
        kind = int if self._readout.has_whole_points else float
        return {self.unit: np.array([rule.weight for rule in self.rules], dtype=kind)}

    def validate(self) -> None:
        self._readout.validate()
        if any(rule.weight is None for rule in self.rules):
            raise ValueError("each rule's weight must be a number")
        points = (rule.weight or 0 for rule in self.rules if self._readout.has_whole_points)
        if any(own % 1 or abs(own) > 1e6 for own in points):  # a table has a row for each total
            raise ValueError("each rule's points must be a whole number, of at most a million")
