"""What every combiner does, and what it does unless it says otherwise."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from rulelab.data.target import Label
from rulelab.rules.card import Card
from rulelab.rules.export.query import Query, Step
from rulelab.rules.rule import Rule, shares_of
from rulelab.rules.tally import Tally
from rulelab.text.tables import aligned


@dataclass(frozen=True)
class PointsTable:
    """The probability of `label` at each total of its card's points, from `lowest` up."""

    label: Label
    lowest: int
    probabilities: tuple[float, ...]


@dataclass(frozen=True)
class Combiner:
    """A model's rules at work. `covers` and `deciding` are bool, rows x rules."""

    rules: tuple[Rule, ...]
    classes: tuple[Label, ...]
    default: tuple[float, ...]
    tables: tuple[PointsTable, ...]
    predicted: Callable[[np.ndarray], np.ndarray]  # the model's classes, from probabilities

    #: How a person applies the model by hand.
    how: ClassVar[str]
    #: What the figure beside each rule is.
    unit: ClassVar[str] = "probability"
    #: Whether each row belongs to one rule alone, the first that holds.
    is_list: ClassVar[bool] = False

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

    @cached_property
    def cards(self) -> list[Card]:
        """The scorecards, laid out for people. Most combiners have none."""
        return []

    @property
    def numbered(self) -> dict[int, Rule]:
        return dict(enumerate(self.rules, start=1))

    def rules_for(self, label: Label) -> dict[int, Rule]:
        """The numbered rules that speak for a class."""
        return {number: rule for number, rule in self.numbered.items() if rule.label == label}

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
        held = {f"rule_{n}": [query.when(rule, 1)] for n, rule in self.numbered.items()}
        given = {n: self.contribution(rule) for n, rule in self.numbered.items()}
        scores = {
            f"score_{head + 1}": query.weighted_sum(
                {f"rule_{n}": parts[head] for n, parts in given.items() if parts[head]}
            )
            for head in range(len(self.classes))
        }
        steps = [Step("rules", "1 for each rule that holds.", held)] if held else []
        return [*steps, Step("scores", self.how, scores), query.scaled(self.fallback)]

    def says(self, rule: Rule) -> str:
        """The rule's figure, in `unit`."""
        return f"{self.contribution(rule)[self.classes.index(rule.label)]:.3f}"

    def weight_column(self) -> dict[str, Any]:
        """The rules' weights, as a column of `to_frame`."""
        return {"weight": [rule.weight for rule in self.rules]}

    def describe(self) -> list[str]:
        """The paragraphs that follow `how` in the printed model."""
        is_taken = bool(self.rules) and all(rule.taken for rule in self.rules)
        counted = ["rows", "correct", *(["takes", "correct"] if is_taken else [])]
        lines = []
        for number, (rule, head) in enumerate(zip(self.rules, self.heads, strict=True), start=1):
            taken = [sum(rule.taken), rule.taken[head]] if is_taken and rule.taken else []
            said = self.classes[self.predicted(rule.distribution[None])[0]]
            # Low in a list, a rule may speak for a class that it still does not predict.
            aside = [f"(predicts {said})"] if is_taken and said != rule.label else []
            place, then = f"{number}{'' if rule.proven else '*'}", [rule.label, *aside]
            lines.append(
                [place, rule.lines, then, rule.rows, rule.correct, *taken, self.says(rule)]
            )
        for head in self.default_heads():
            share = f"{self.default[head]:.3f}"
            lines.append(["", "otherwise", self.classes[head], *[""] * len(counted), share])
        header = ["#", "if", "then", *counted, "p" if self.unit == "probability" else self.unit]
        legend = "rows: all that the rule fits. takes: those that no earlier rule fits."
        return [aligned(lines, header, "rll" + "r" * (len(counted) + 1)), *[legend] * is_taken]

    def default_heads(self) -> Iterable[int]:
        """The classes that get an `otherwise` line."""
        return self.predicted(shares_of(np.array(self.default))[None]).tolist()
