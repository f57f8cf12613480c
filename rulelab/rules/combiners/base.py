"""What every combiner does, and what it does unless it says otherwise."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np

from rulelab.data.target import Label
from rulelab.data.values.columns import Kind
from rulelab.rules.card import Card
from rulelab.rules.cutoff import Cutoff
from rulelab.rules.export.query import Query, Step
from rulelab.rules.lines import UNWEIGHTED, Band, BandCounts, Lookup, Outcomes, RuleLine
from rulelab.rules.readouts import Readout
from rulelab.rules.rule import Rule, shares_of
from rulelab.rules.scale import Scale
from rulelab.rules.tally import Tally


@dataclass(frozen=True)
class PointsTable:
    """The probability of `label` at each total of its card's points, from `lowest` up."""

    label: Label
    lowest: int
    probabilities: tuple[float, ...]

    @property
    def totals(self) -> range:
        return range(self.lowest, self.lowest + len(self.probabilities))


@dataclass(frozen=True)
class Combiner:
    """A model's rules at work. `covers` and `deciding` are bool, rows x rules."""

    rules: tuple[Rule, ...]
    classes: tuple[Label, ...]
    class_counts: tuple[int, ...]
    default: tuple[float, ...]
    tables: tuple[PointsTable, ...]
    cutoff: Cutoff | None
    policies: tuple[Rule, ...] = ()
    scale: Scale | None = None
    schema: Mapping[str, Kind] = field(default_factory=dict)
    band_counts: tuple[BandCounts, ...] = ()
    readout: Readout | None = None

    #: How a person applies the model by hand.
    how: ClassVar[str]
    #: What the figure beside each rule is.
    unit: ClassVar[str] = "probability"
    #: Whether each row belongs to one rule alone, the first that holds.
    is_list: ClassVar[bool] = False
    #: Whether it is read as `cards`, and not as one table of `lines`.
    is_card: ClassVar[bool] = False
    #: What to say of a card's figures if its rows had weights.
    unweighted: ClassVar[str] = UNWEIGHTED

    @staticmethod
    def estimates(rule: Rule, covered: np.ndarray, left: np.ndarray, tally: Tally) -> dict:
        """The fields that the training rows fill in. No earlier rule covers those `left`."""
        if tally.task.weights is None:
            return {}  # the counts say it all
        return {"probabilities": rule.probabilities or shares_of(tally.weighted(covered))}

    @staticmethod
    def estimated_tables(rules: Sequence[Rule], tally: Tally) -> Iterable[PointsTable]:
        return ()

    @cached_property
    def heads(self) -> np.ndarray:
        """The index of each rule's class."""
        return np.array([self.classes.index(rule.label) for rule in self.rules], dtype=int)

    @property
    def fallback(self) -> list[float]:
        """The probabilities of a row without any score."""
        return self.scaled(np.zeros((1, len(self.classes))))[0].tolist()

    def served(self) -> set[int]:
        """The classes that some rule speaks for."""
        return set(self.heads.tolist())

    def validate(self) -> None:
        """Raise a ValueError if some row could not be scored."""

    def deciders(self, covers: np.ndarray) -> np.ndarray:
        """Those of the rules that hold which have a say."""
        return covers

    def probabilities(self, covers: np.ndarray) -> np.ndarray:
        """Rows x classes."""
        return self.scaled(self.scores(self.deciders(covers)))

    def predicted(self, probabilities: np.ndarray) -> np.ndarray:
        """The index of each row's class. Without a cut-off the most probable; on a tie, the first.
        Every export must give these answers."""
        if self.cutoff is None:
            return probabilities.argmax(axis=1)
        head = self.classes.index(self.cutoff.label)
        return np.where(probabilities[:, head] >= self.cutoff.probability, head, 1 - head)

    def outcomes(self) -> Outcomes:
        """Of a list, or of a single card."""
        raise NotImplementedError

    def _outcomes(self, keys: Iterable[int], scores: np.ndarray) -> Outcomes:
        probabilities = self.scaled(scores)
        return Outcomes([*keys], probabilities, self.predicted(probabilities))

    def scaled(self, scores: np.ndarray) -> np.ndarray:
        """Scores as probabilities. A row that no rule speaks for gets the default."""
        scores[scores.sum(axis=1) == 0] = self.default
        return scores / scores.sum(axis=1, keepdims=True)

    def scores(self, deciding: np.ndarray) -> np.ndarray:
        # Rule by rule, so that rows with the same rules tie exactly; a matrix product need not.
        scores = np.zeros((len(deciding), len(self.classes)))
        for index, rule in enumerate(self.rules):
            scores[deciding[:, index]] += self.contribution(rule)
        return scores

    def contribution(self, rule: Rule) -> np.ndarray:
        """What a deciding rule adds to the score of each class."""
        return rule.distribution

    def sql(self, query: Query) -> list[Step]:
        """The steps from a row's cells to its `probabilities`."""
        query.check_size(len(self.rules))
        held = {f"rule_{line.number}": [query.when(line.rule, 1)] for line in self.lines}
        given = [*zip(held, map(self.contribution, self.rules), strict=True)]
        scores = {}
        for head in range(len(self.classes)):
            weights = {name: parts[head] for name, parts in given if parts[head]}
            scores[f"score_{head + 1}"] = query.weighted_sum(weights)
        steps = [Step("rules", "1 for each rule that holds.", held)] if held else []
        return [*steps, Step("scores", self.how, scores), query.scaled(self.fallback)]

    def says(self, rule: Rule) -> str:
        """The rule's figure, in `unit`."""
        return f"{self.contribution(rule)[self.classes.index(rule.label)]:.3f}"

    def weight_column(self) -> dict[str, object]:
        """The rules' weights, as a column of `to_frame`."""
        return {"weight": [rule.weight for rule in self.rules]}

    def line(self, index: int) -> RuleLine:
        rule, head = self.rules[index], int(self.heads[index])
        counts = rule.taken or rule.counts
        return RuleLine(index + 1, rule.phrases, head, counts, self.says(rule), rule)

    @cached_property
    def lines(self) -> list[RuleLine]:
        """One for each rule, in order."""
        return [*map(self.line, range(len(self.rules)))]

    @property
    def policy_lines(self) -> list[RuleLine]:
        """Each with the rows that no earlier policy takes."""
        return [
            RuleLine(n, p.phrases, self.classes.index(p.label), p.taken or p.counts, rule=p)
            for n, p in enumerate(self.policies, 1)
        ]

    @property
    def everyone(self) -> Band:
        """What a card's bands are compared with."""
        observed = next((own.observed for own in self.band_counts if not own.conditions), None)
        return Band((), "all rows", 0, self.class_counts, (), observed)

    def subject(self, card: Card) -> Label:
        """What the card is for."""
        return self.readout.subject if self.readout else card.label

    def heading(self, card: Card) -> str:
        """Of what is `observed` in the card's bands."""
        return f"rate of {card.label}"

    def observed(self, card: Card, band: Band) -> float | None:
        """What its training rows showed, if it had any."""
        rows = sum(band.counts)
        return band.counts[self.classes.index(card.label)] / rows if rows else None

    def shown(self, observed: float | None) -> str:
        from rulelab.text.tables import percent  # `predict` starts sooner without the tables

        return "" if observed is None else percent(observed)

    def worth(self, band: Band) -> str:
        """Its points or its amount, with the sign."""
        return band.says

    def lookup(self, card: Card) -> Lookup | None:
        raise NotImplementedError

    def totals(self, covers: np.ndarray) -> np.ndarray:
        """Of a single card."""
        totals = np.zeros(len(covers))
        for rule, holds in zip(self.rules, covers.T, strict=True):
            totals += holds * (rule.weight or 0)
        return totals

    def lines_for(self, label: Label) -> list[RuleLine]:
        return [line for line in self.lines if line.rule.label == label]

    def otherwise(self, head: int | None = None) -> RuleLine:
        """The line for the rows that no rule covers: about the class that they get, or `head`."""
        if head is None:
            head = int(self.predicted(np.array([self.fallback]))[0])
        left = []
        if self.is_list and all(taken := [rule.taken or () for rule in self.rules]):
            left = [rows - sum(each) for rows, *each in zip(self.class_counts, *taken, strict=True)]
        says = f"{self.default[head]:.3f}" if self.unit == "probability" else ""
        return RuleLine(0, [], head, left, says)

    @property
    def default_lines(self) -> list[RuleLine]:
        return [self.otherwise()]

    @cached_property
    def cards(self) -> list[Card]:
        known = [BandCounts((), self.class_counts), *self.band_counts]
        return [
            Card(t.label, self.lines_for(t.label), t.lowest, t.probabilities, self.schema, known)
            for t in (self.tables if self.is_card else ())
        ]

    @property
    def scaling(self) -> str:
        """What is left to do after `how`, if anything."""
        return "Scale the cards' probabilities to sum to 1." * (len(self.cards) > 1)

    @property
    def decision(self) -> str:
        """How the probabilities give the class, as a sentence."""
        said = "Predict the most probable class."
        if self.cutoff is not None:
            own = self.classes.index(self.cutoff.label)
            said = self._decision(self.cutoff, self.classes[1 - own])
        return f"Where no policy holds, p{said[1:]}" if self.policies else said

    def _decision(self, cutoff: Cutoff, other: Label) -> str:
        when = f"where its probability is {cutoff.probability:.6g} or more"
        return f"Predict {cutoff.label} {when}, and otherwise {other}."
