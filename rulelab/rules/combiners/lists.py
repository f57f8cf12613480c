"""Ordered rules, of which only the first that holds has a say."""

import numpy as np

from rulelab.rules.combiners.base import Combiner
from rulelab.rules.export.query import Query, Step
from rulelab.rules.lines import Outcomes, RuleLine
from rulelab.rules.rule import Rule
from rulelab.rules.tally import Tally


class FirstMatch(Combiner):
    how = "The first rule that holds decides."
    is_list = True

    @staticmethod
    def estimates(rule: Rule, covered: np.ndarray, left: np.ndarray, tally: Tally) -> dict:
        taken = covered & left
        says = rule.probabilities or tally.shares(taken)
        return {"taken": tally.counts(taken), "probabilities": says}

    def deciders(self, covers: np.ndarray) -> np.ndarray:
        return _first_only(covers)

    def outcomes(self) -> Outcomes:
        scores = np.array([*map(self.contribution, self.rules), np.zeros(len(self.classes))])
        return self._outcomes([*range(1, len(self.rules) + 1), 0], scores)

    def sql(self, query: Query) -> list[Step]:
        outcomes = self.outcomes()
        # Under a cut-off, the class that a rule leads to need not be its own.
        first = query.first(self.lines, [self.classes[head] for head in outcomes.heads])
        return [Step("rules", self.how, {"rule": first}), query.probabilities("rule", outcomes)]


class FirstMatchPerClass(Combiner):
    how = (
        "The first rule of each class that holds scores that class; "
        "the scores are then scaled to sum to 1."
    )

    def deciders(self, covers: np.ndarray) -> np.ndarray:
        deciding = np.zeros_like(covers)
        for head in self.served():
            deciding[:, self.heads == head] = _first_only(covers[:, self.heads == head])
        return deciding

    def scores(self, deciding: np.ndarray) -> np.ndarray:
        scores = np.tile(np.array(self.default, dtype=float), (len(deciding), 1))
        for rule, head, decides in zip(self.rules, self.heads, deciding.T, strict=True):
            scores[decides, head] = rule.distribution[head]
        return scores

    def class_scores(self, head: int) -> dict[int, float]:
        """What each of a class's rules scores for it, by number; the default's is 0."""
        own = self.lines_for(self.classes[head])
        return {line.number: line.rule.distribution[head] for line in own} | {0: self.default[head]}

    def sql(self, query: Query) -> list[Step]:
        first, scores = {}, {}
        for at, label in enumerate(self.classes, start=1):
            own = self.lines_for(label)
            first[f"rule_{at}"] = query.first(own, [label] * len(own))
            scores[f"score_{at}"] = query.looked_up(f"rule_{at}", self.class_scores(at - 1))
        return [
            Step("rules", "For each class, the first of its rules that holds.", first),
            Step("scores", "What that rule scores for its class.", scores),
            query.scaled(self.fallback),
        ]

    @property
    def default_lines(self) -> list[RuleLine]:
        return [*map(self.otherwise, range(len(self.classes)))]


def _first_only(covers: np.ndarray) -> np.ndarray:
    first = np.zeros_like(covers)
    if covers.size:
        first[np.arange(len(covers)), covers.argmax(axis=1)] = covers.any(axis=1)
    return first
