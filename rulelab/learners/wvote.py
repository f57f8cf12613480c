"""WVOTE (Fawcett 2001): rules made for accuracy, scored by a weighted vote."""

from dataclasses import dataclass, replace

from rulelab.data.task import Task
from rulelab.engine.binning import most_cuts
from rulelab.learners.base import RuleLearner
from rulelab.learners.common.c45 import tree_rules
from rulelab.learners.common.sampling import sampled
from rulelab.learners.parameters import Cap, Cuts, Seed
from rulelab.rules.model import RuleModel


@dataclass(kw_only=True, eq=False, repr=False)
class WVote(RuleLearner):
    """Rules from a C4.5-style tree; each that holds votes for its class with its confidence.

    Parameters
    ----------
    max_length : the most conditions in a rule, and so the depth of the tree.
    max_rules : the most rules; those that hold for the most rows of their class are kept.
    max_cuts : the most cut points tried in a numeric column.
    search_rows : a larger table's rules are sought on a stratified sample of this many rows,
        and weighted on all; None never samples.
    random_state : seeds that sample, and the search for the best subset of rules.
    """

    max_length: Cap = None
    max_rules: Cap = None
    max_cuts: Cuts = "auto"
    search_rows: Cap = 20_000
    random_state: Seed | None = 0

    def learn(self, task: Task) -> RuleModel:
        sample = sampled(task, self.search_rows, self.random_state, "WVote", "search_rows")
        cuts = most_cuts(task, self.max_cuts)
        rules = []
        for rule in tree_rules(sample, self.max_length, self.max_rules, cuts, self.random_state):
            y = task.y[rule.covers(task.table)]
            hits = int((y == task.target.index(rule.label)).sum())
            rules.append(replace(rule, weight=(hits + 1) / (len(y) + len(task.target.classes))))
        return RuleModel.counted(rules, task, "weighted-vote", default=task.target.prior)
