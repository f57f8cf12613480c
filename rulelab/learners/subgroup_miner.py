"""SubgroupMiner: Klösgen and May (2002), as Kavšek and Lavrač (2006) describe it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from rulelab.data.cuts.discretizer import Discretizer
from rulelab.data.task import Task
from rulelab.engine import heuristics
from rulelab.engine.beam import Beam
from rulelab.engine.binned import BinnedTable
from rulelab.engine.binning import by_intervals
from rulelab.engine.covering import in_turns
from rulelab.engine.rows import size
from rulelab.engine.tally import class_stats
from rulelab.learners.base import RuleLearner
from rulelab.learners.parameters import Cap, Class
from rulelab.rules.model import RuleModel
from rulelab.rules.rule import Rule


@dataclass(kw_only=True, eq=False, repr=False)
class SubgroupMiner(RuleLearner):
    """The subgroups that a beam search by the binomial test meets, less those suppressed.

    Parameters
    ----------
    beam_width : the subgroups kept at each level; None keeps all.
    alpha : a subgroup is suppressed when its quality is below a better one's times the share of
        its rows inside that one, to the power alpha. A higher alpha suppresses fewer.
    max_length, max_rules : the most conditions in a subgroup, and subgroups in all.
    positive : the one class to describe; by default each in turn.
    discretizer : as in `AprioriSD`.
    """

    beam_width: Cap = 10
    alpha: Annotated[float, Field(ge=0)] = 1.0
    max_length: Cap = 6
    max_rules: Cap = None
    positive: Class = None
    discretizer: object = "kononenko"

    def learn(self, task: Task) -> RuleModel:
        cuts = Discretizer.of(self.discretizer).shared_cuts(task)
        binned = by_intervals(task, cuts, sets_last=True)
        per_class = [self._subgroups(c, binned, task) for c in task.target.to_learn(self.positive)]
        rules = in_turns(per_class, self.max_rules)
        return RuleModel.counted(rules, task, "averaged-probabilities", smoothing=1)

    def _subgroups(self, target: int, binned: BinnedTable, task: Task) -> Iterator[Rule]:
        if len(task.target.classes) < 2:
            return
        quality = heuristics.binomial(task.target.counts[target], task.n_rows)
        beam, rows = Beam(binned, self.beam_width, prune=False), binned.rows
        searched = beam.search(rows.everything, class_stats(rows, target), quality, self.max_length)
        survivors: list[tuple[np.ndarray, float]] = []
        for tests, score in sorted(searched.visited(), key=lambda visit: -visit[1]):
            if score <= 0:
                return
            cover = binned.cover(tests)
            if not any(self._suppresses(*better, cover, score) for better in survivors):
                survivors.append((cover, score))
                yield Rule(binned.body(binned.essential(tests)), task.target.labels[target])

    def _suppresses(
        self, cover: np.ndarray, score: float, other: np.ndarray, other_score: float
    ) -> bool:
        affinity = (size(cover & other) / size(other)) ** self.alpha
        return other_score < affinity * score or np.array_equal(cover, other)
