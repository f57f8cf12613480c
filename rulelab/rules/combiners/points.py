"""A scorecard: whole points for each rule, and a table from their total to a probability."""

from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np

from rulelab.data.target import Label
from rulelab.errors import InputError
from rulelab.rules.card import Card
from rulelab.rules.combiners.base import PointsTable
from rulelab.rules.combiners.votes import WeightedVote
from rulelab.rules.cutoff import Cutoff
from rulelab.rules.export.query import Query, Step
from rulelab.rules.lines import ADD_UP, Lookup, Outcomes, span
from rulelab.rules.rule import Rule
from rulelab.rules.tally import Tally

_MOST_POINTS = 1000  # a table has an entry for each total


class Points(WeightedVote):
    """A card for each class, or one for both of two classes."""

    how = ADD_UP
    unit = "points"
    is_card = True

    @staticmethod
    def estimated_tables(rules: Sequence[Rule], tally: Tally) -> Iterable[PointsTable]:
        """The class's share of the rows at each total, and a straight line between those seen."""
        task = tally.task
        if not all(rule.weight in range(-_MOST_POINTS, _MOST_POINTS + 1) for rule in rules):
            raise InputError(
                "on a card, each rule's weight is its points: "
                f"a whole number from -{_MOST_POINTS} to {_MOST_POINTS}"
            )
        for head, label in enumerate(task.target.labels):
            own = [(rule, int(rule.weight or 0)) for rule in rules if rule.label == label]
            if own or not rules or len(task.target.labels) != 2:
                totals = np.zeros(task.n_rows, dtype=int)
                for rule, points in own:
                    totals[rule.covers(task.table)] += points
                seen = np.unique(totals)
                shares = [tally.shares(totals == total)[head] for total in seen]
                possible = _span([points for _, points in own])
                chances = np.interp(possible, seen, shares).round(4).tolist()  # to be read
                yield PointsTable(label, possible.start, tuple(chances))

    def served(self) -> set[int]:
        return {0, 1} if self.rules and len(self.classes) == 2 else super().served()

    def validate(self) -> None:
        if any(rule.weight is None for rule in self.rules):
            raise ValueError("each rule's weight must be a number")
        carded = {table.label for table in self.tables}
        if not {rule.label for rule in self.rules} <= carded <= set(self.classes):
            raise ValueError("each card needs a table of its own class")
        for table in self.tables:
            possible = _span([r.weight or 0 for r in self.rules if r.label == table.label])
            end = table.totals.stop
            if possible.start < table.lowest or possible.stop > end or max(table.probabilities) > 1:
                raise ValueError(
                    f"the table for {table.label!r} lacks a probability for some total"
                )

    def probabilities(self, covers: np.ndarray) -> np.ndarray:
        is_whole = not any((rule.weight or 0) % 1 for rule in self.rules)
        totals = np.zeros((len(self.classes), len(covers)), np.int32 if is_whole else float)
        for rule, head, holds in zip(self.rules, self.heads, covers.T, strict=True):
            totals[head] += holds * totals.dtype.type(rule.weight or 0)
        if len(self.tables) != 1:
            return self.scaled(self._looked_up(totals.T.astype(int)))
        (table,) = self.tables
        places = totals[self.classes.index(table.label)].astype(int) - table.lowest
        return self.outcomes(table.totals).probabilities.take(places, axis=0)

    def _looked_up(self, totals: np.ndarray) -> np.ndarray:
        scores = np.zeros(totals.shape)
        for table in self.tables:
            head = self.classes.index(table.label)
            scores[:, head] = np.array(table.probabilities)[totals[:, head] - table.lowest]
        if len(self.classes) == 2 and len(self.tables) == 1:
            scores[:, 1 - head] = (1 - scores[:, head]).round(15)  # 0.34, not 0.33999999999999997
        return scores

    def says(self, rule: Rule) -> str:
        return f"{rule.weight:+.0f}"

    def lookup(self, card: Card) -> Lookup:
        totals, chances = zip(*card.steps, strict=True)
        # Every digit that the model uses, and as many for each total.
        texts = [np.format_float_positional(chance, trim="0") for chance in chances]
        texts = [text.ljust(max(map(len, texts)), "0") for text in texts]
        fields = {"total": [*map(span, totals)], "p": texts}
        title = f"The probability of {card.label} at each total"
        if self.scale:
            fields["score"] = [*map(str, self.scale.of(np.array(chances)).tolist())]
            title = f"The score is {self.scale}.\n{title}, and its score"
        return Lookup(title, fields)

    def weight_column(self) -> dict[str, object]:
        return {"points": np.array([rule.weight for rule in self.rules], dtype=int)}

    def outcomes(self, totals: Iterable[int] = ()) -> Outcomes:
        """With a single card: at these totals, or else at each that can occur."""
        totals = [*(totals or self.cards[0].chances)]
        each_class = np.outer(totals, np.ones(len(self.classes), dtype=int))
        return self._outcomes(totals, self._looked_up(each_class))

    def scaled_scores(self, outcomes: Outcomes) -> list[int]:
        """The single card's score at each of its totals, if it has a scale."""
        chances = outcomes.probabilities[:, self.classes.index(self.tables[0].label)]
        return self.scale.of(chances).tolist() if self.scale else []

    def sql(self, query: Query) -> list[Step]:
        lines = {}
        scores = {f"score_{at + 1}": query.weighted_sum({}) for at in range(len(self.classes))}
        for card in self.cards:
            card.check_whole()
            at = self.classes.index(card.label) + 1
            name = "points" if len(self.cards) == 1 else f"points_{at}"
            lines[name], scores[f"score_{at}"] = card.lines, query.looked_up(name, card.chances)
        steps = query.added_up(lines)
        if len(self.cards) != 1:
            looked_up = Step("scores", "Each card's probability for its class.", scores)
            return [*steps, looked_up, query.scaled(self.fallback)]
        steps.append(query.probabilities("points", outcomes := self.outcomes()))
        if self.scale:
            by_total = dict(zip(outcomes.keys, self.scaled_scores(outcomes), strict=True))
            score = {"score": query.looked_up("points", by_total, is_whole=True)}
            steps.append(Step("scale", f"The score: {self.scale}.", score))
        return steps

    def _decision(self, cutoff: Cutoff, other: Label) -> str:
        """In totals where it can be, since a reader has those before any probability."""
        if len(self.tables) != 1:
            return super()._decision(cutoff, other)
        (table,) = self.tables
        totals, _, heads = outcomes = self.outcomes()
        is_called = heads == self.classes.index(cutoff.label)
        called = [*compress(totals, is_called)]
        if called in ([], totals):
            return f"Predict {cutoff.label if called else other} at every total."
        if called == totals[-len(called) :]:
            when = f"at a total of {called[0]} or more"
        elif called == totals[: len(called)]:
            when = f"at a total of {called[-1]} or less"
        else:
            when = f"where its probability is {cutoff.probability:.6g} or more"
        if self.scale:
            # A score falls as the card's class gets likelier. Rounding may join two totals.
            sign, side = (1, "less") if cutoff.label == table.label else (-1, "more")
            scores = sign * np.array(self.scaled_scores(outcomes))
            about = "about " * bool((edge := scores[is_called].max()) in scores[~is_called])
            when += f" (a score of {about}{sign * edge} or {side})"
        return f"Predict {cutoff.label} {when}, and otherwise {other}."


def _span(points: Sequence[float]) -> range:
    least, most = sum(p for p in points if p < 0), sum(p for p in points if p > 0)
    return range(int(least), int(most) + 1)
