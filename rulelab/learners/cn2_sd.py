"""CN2-SD: Lavrač, Kavšek, Flach and Todorovski (2004)."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rulelab.data.task import Task
from rulelab.engine import heuristics
from rulelab.engine.beam import Beam
from rulelab.engine.binning import by_gaps
from rulelab.engine.covering import Covering, in_turns
from rulelab.engine.tally import class_stats
from rulelab.learners.base import RuleLearner
from rulelab.learners.cn2 import Learned, critical_ratio, distinct_rules
from rulelab.learners.parameters import Cap, Class, Cuts, Share
from rulelab.rules.model import RuleModel

_PATIENCE = 5


@dataclass(kw_only=True, eq=False, repr=False)
class CN2SD(RuleLearner):
    """Unordered CN2 with weighted covering and weighted relative accuracy.

    A rule that covers no new row of its class lowers the weights but is not kept. A class is
    finished when all its rows are covered, no significant rule has a positive quality, or five
    rules in a row bring nothing new.

    Parameters
    ----------
    weighting : a positive covered i times weighs 1/(i + 1) ("additive") or `gamma` to the power
        i ("multiplicative").
    quality : "improved" measures against the original prior (Eq. 4 of Kavšek and Lavrač 2006),
        "weighted" against the weighted one (Eq. 3).
    positive : the one class to describe; by default each in turn.
    beam_width, significance, max_length, max_rules, max_cuts : as in `CN2`.
    """

    weighting: Literal["additive", "multiplicative"] = "additive"
    gamma: Share = 0.7
    quality: Literal["improved", "weighted"] = "improved"
    beam_width: Cap = 5
    significance: Share = 0.99
    max_length: Cap = None
    max_rules: Cap = None
    positive: Class = None
    max_cuts: Cuts = "auto"

    def learn(self, task: Task) -> RuleModel:
        binned = by_gaps(task, self.max_cuts)
        beam = Beam(binned, self.beam_width)
        per_class = [self._rules_for(c, beam, task) for c in task.target.to_learn(self.positive)]
        rules = distinct_rules(in_turns(per_class, self.max_rules), binned, task)
        return RuleModel.counted(rules, task, "averaged-probabilities", smoothing=1)

    def _rules_for(self, target: int, beam: Beam, task: Task) -> Iterator[Learned]:
        def decay(times: int) -> float:
            return 1 / (times + 1) if self.weighting == "additive" else self.gamma**times

        rows, prior = beam.binned.rows, task.target.prior
        significance = prior, critical_ratio(self.significance, len(prior))
        covering, stats = Covering(rows.of_class(target), k=None), class_stats(rows, target)
        negatives = task.n_rows - task.target.counts[target]
        idle = 0
        while covering.uncovered.any() and idle < _PATIENCE:
            stats["positive"] = covering.weights(decay)
            is_improved = self.quality == "improved"
            positives = task.target.counts[target] if is_improved else stats["positive"].sum()
            wracc = heuristics.linear(negatives, positives)
            tests = beam.search(rows.everything, stats, wracc, self.max_length, significance).best
            if not tests:
                return
            cover = beam.binned.cover(tests)
            idle = 0 if (cover & covering.uncovered).any() else idle + 1
            if not idle:
                yield tests, target
            covering.mark(cover)
