"""PRIE: Fawcett (2008), Algorithm 1."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from rulelab.data.task import Task
from rulelab.engine.binning import by_gaps
from rulelab.engine.covering import Covering
from rulelab.engine.rows import unpack
from rulelab.learners.base import RuleLearner
from rulelab.learners.parameters import Cap, Class, Count, Cuts, Share
from rulelab.learners.prie.roc_space import RocSpaces
from rulelab.rules.model import RuleModel
from rulelab.rules.rule import Rule


@dataclass(kw_only=True, eq=False, repr=False)
class PRIE(RuleLearner):
    """One rule list, built to maximise the area under the ROC curve of every class.

    Parameters
    ----------
    optimism : which pairs of rules are tried: from 0, those that should extend a hull if they
        are independent, to 1, all that possibly could.
    min_coverage : the remaining rows that a rule must cover; "sqrt" is the root of all rows.
    max_length, max_rules : the most conditions in a rule, and rules in the list.
    rule_score : "local" scores a rule by the rows that it took, plus two rows of the prior.
        "cumulative", the paper's, adds those of the earlier rules of its class. "position"
        ranks rows by their rule's place in the list, as the paper draws its ROC curves.
    positive : the one class to learn rules for, as in the paper's Figure 2; by default all.
    max_cuts : the most cut points in a column. "auto" uses every one up to 20,000 rows, and 255
        quantiles beyond; None always uses every one.
    search_rows : while more rows remain, each rule is sought on an even sample of this many, of
        which it must cover `min_coverage`. It is scored on all of them. None never samples.
    """

    has_default_class = True

    optimism: Share = 0.5
    min_coverage: Count | Literal["sqrt"] = "sqrt"
    max_length: Cap = None
    max_rules: Cap = None
    rule_score: Literal["local", "cumulative", "position"] = "local"
    positive: Class = None
    max_cuts: Cuts = "auto"
    search_rows: Cap = 50_000

    def learn(self, task: Task) -> RuleModel:
        binned = by_gaps(task, self.max_cuts, thresholds="upper")
        root = math.isqrt(task.n_rows - 1) + 1
        min_coverage = root if self.min_coverage == "sqrt" else int(self.min_coverage)
        spaces = RocSpaces(binned, self.optimism, min_coverage, self.max_length)
        covering = Covering(binned.rows.everything)
        targets, rules = task.target.to_learn(self.positive), []
        for _ in covering.steps(self.max_rules):
            spaces.search_on(self._sample(np.flatnonzero(unpack(covering.remaining)), min_coverage))
            leftmost = [spaces.leftmost_rule(target) for target in targets]
            if not any(leftmost):
                break
            best = max(filter(None, leftmost), key=lambda rule: (rule.precision, rule.tp_rate))
            tests = binned.essential(sorted(best.tests), covering.remaining)
            rules.append(Rule(binned.body(tests), task.target.labels[best.target]))
            covering.mark(binned.cover(tests, covering.remaining))
        model = RuleModel.counted(rules, task, "first-match", smoothing=2)
        rescore = {"cumulative": with_cumulative_scores, "position": with_position_scores}
        return rescore[self.rule_score](model) if self.rule_score in rescore else model

    def _sample(self, slots: np.ndarray, min_coverage: int) -> np.ndarray:
        # The sample must leave a rule room to be selective.
        most = max(self.search_rows or len(slots), 10 * min_coverage)
        return slots if len(slots) <= most else slots[np.arange(most) * len(slots) // most]


def with_cumulative_scores(model: RuleModel) -> RuleModel:
    """Section 2.3: a rule scores as the list of its class up to it does; no rule, the prior."""
    so_far = np.zeros((len(model.classes), len(model.classes)))
    rules = []
    for rule, head in zip(model, model.heads, strict=True):
        so_far[head] += rule.taken
        rules.append(replace(rule, probabilities=so_far[head] / so_far[head].sum()))
    prior = np.array(model.class_counts) / sum(model.class_counts)
    return replace(model, rules=tuple(rules), default=tuple(prior))


def with_position_scores(model: RuleModel) -> RuleModel:
    """Figure 2: each prefix of the list is a point of the curve, so no two rules tie.

    The scores go in even steps from certainty of the rule's class towards equal shares, with the
    default as the last rule. They rank rows, and estimate nothing.
    """
    classes, heads = len(model.classes), [*model.heads, np.argmax(model.default)]
    says = np.arange(len(heads), 0, -1)[:, None] / len(heads)
    *scores, default = says * np.eye(classes)[heads] + (1 - says) / classes
    rules = (replace(rule, probabilities=p) for rule, p in zip(model, scores, strict=True))
    return replace(model, rules=tuple(rules), default=tuple(default))
