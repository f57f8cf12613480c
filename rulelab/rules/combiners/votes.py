"""Unordered rules, of which each that holds has a say."""

import numpy as np

from rulelab.rules.combiners.base import Combiner
from rulelab.rules.rule import Rule
from rulelab.rules.tally import Tally


class AveragedProbabilities(Combiner):
    how = "Average the class shares of the rules that hold."


class SummedCounts(Combiner):
    how = "Add up the class counts of the rules that hold."

    @staticmethod
    def estimates(rule: Rule, covered: np.ndarray, left: np.ndarray, tally: Tally) -> dict:
        return {} if tally.task.weights is None else {"weighted_counts": tally.weighted(covered)}

    def contribution(self, rule: Rule) -> np.ndarray:
        return np.array(rule.weighted_counts or rule.counts)

    def says(self, rule: Rule) -> str:
        return f"{rule.distribution[self.classes.index(rule.label)]:.3f}"


class WeightedVote(Combiner):
    how = "Each rule that holds votes for its class with its weight."
    unit = "weight"

    @staticmethod
    def estimates(rule: Rule, covered: np.ndarray, left: np.ndarray, tally: Tally) -> dict:
        return {}  # the votes are the learner's own

    def contribution(self, rule: Rule) -> np.ndarray:
        ballot = np.zeros(len(self.classes))
        ballot[self.classes.index(rule.label)] = 1.0 if rule.weight is None else rule.weight
        return ballot
