"""How the rules that hold for a row become its answer: one class for each way."""

from rulelab.errors import unknown
from rulelab.rules.combiners.base import Combiner, PointsTable
from rulelab.rules.combiners.lists import FirstMatch, FirstMatchPerClass
from rulelab.rules.combiners.points import Points
from rulelab.rules.combiners.total import Total
from rulelab.rules.combiners.votes import AveragedProbabilities, SummedCounts, WeightedVote

__all__ = ["COMBINERS", "Combiner", "PointsTable", "combiner_named"]

COMBINERS: dict[str, type[Combiner]] = {
    "first-match": FirstMatch,
    "first-match-per-class": FirstMatchPerClass,
    "summed-counts": SummedCounts,
    "averaged-probabilities": AveragedProbabilities,
    "weighted-vote": WeightedVote,
    "points": Points,
    "total": Total,
}


def combiner_named(name: str) -> type[Combiner]:
    if name not in COMBINERS:
        raise unknown("combiner", name, COMBINERS)
    return COMBINERS[name]
