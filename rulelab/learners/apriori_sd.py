"""APRIORI-SD: Kavšek and Lavrač (2006), Table 1."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from rulelab.data.task import Task
from rulelab.engine.covering import Covering
from rulelab.engine.ruleset import Association, Quality, Ruleset, WeightedRows
from rulelab.learners.common.association import AssociationLearner, as_rules
from rulelab.learners.parameters import Cap, Class
from rulelab.rules.model import RuleModel


@dataclass(kw_only=True, eq=False, repr=False)
class AprioriSD(AssociationLearner):
    """Subgroups chosen from association rules by weighted covering.

    Parameters
    ----------
    min_support, min_confidence, max_length, minimal : which rules there are; see `mine_rules`.
    k : a row leaves once it is covered more than this many times.
    quality : "wracc" (Eq. 2), "weighted" (Eq. 3) or "improved" (Eq. 4).
    weighting : whose weights fall: "all" covered rows, "positives", or "negatives" (with Eq. 6).
    stop : "exhausted" runs until no row or rule is left, as Table 1 reads. "gain" stops when no
        rule has a positive quality. "support" also asks each rule for `min_support` of the rows
        as members of its class that no chosen rule of that class covers.
    max_rules : the most rules to choose.
    positive : the one class to describe; by default all compete.
    discretizer : a method of `Discretizer`, or {"name": ..., "bins": ...}.
    search : "list" mines all rules first, "bound" searches for each next one, and "auto" lists
        while that is cheap. They choose the same rules.
    max_nodes : the itemsets one search may try. A rule from a search cut short is not `proven`.
    negated_items : rules may also test an item's opposite, such as `!=`.
    """

    quality: Literal["wracc", "weighted", "improved"] = "improved"
    weighting: Literal["all", "positives", "negatives"] = "all"
    stop: Literal["support", "gain", "exhausted"] = "support"
    max_rules: Cap = None
    positive: Class = None

    def learn(self, task: Task) -> RuleModel:
        items, targets = self._items(task), task.target.to_learn(self.positive)
        ruleset = self._ruleset(task, items, targets, self.search)
        min_fresh = self._constraints(task).min_correct if self.stop == "support" else 0
        rules = as_rules(self._weighted_covering(ruleset, targets, min_fresh), items, task)
        return RuleModel.counted(rules, task, "averaged-probabilities", smoothing=1)

    def _weighted_covering(
        self, ruleset: Ruleset, targets: list[int], min_fresh: int
    ) -> Iterator[Association]:
        """Table 1: take the best rule out of the rule set, lower the weights of the rows that it
        covers, drop those covered more than k times, and repeat until no row or rule is left."""
        rows, floor = ruleset.items.rows, -np.inf if self.stop == "exhausted" else 1
        covering = Covering(rows.everything, self.k)
        for _ in covering.steps(self.max_rules):
            now = WeightedRows.of(rows, covering, self.k)
            qualities = [QUALITIES[self.quality](now, target) for target in targets]
            if self.weighting == "negatives":
                qualities = [less_default_rule(quality, now) for quality in qualities]
            best = ruleset.best(qualities, now, floor, min_fresh)
            if best is None:
                return
            yield best
            cover, own = ruleset.remove(best), rows.of_class(best.target)
            falling = {"all": cover, "positives": own, "negatives": ~own}[self.weighting]
            covering.mark(cover & falling)


# Each quality is taken times its denominator, which all rules share, so that ties are exact.


def wracc(now: WeightedRows, target: int) -> Quality:
    """Eq. 2: n(X)/N * (n(XY)/n(X) - n(Y)/N), on the rows that remain.

    Of 4 positives and 6 negatives, a rule with 3 and 1 has 4/10 * (3/4 - 4/10) = 14/10²:

    >>> counts = np.array([[4, 6]])
    >>> wracc(WeightedRows(None, counts, np.array([1]), counts[0]), target=0)(3, 1)
    14.0
    """
    return _against(now.counts.sum(axis=0), target, np.ones_like(now.weights))


def weighted_wracc(now: WeightedRows, target: int) -> Quality:
    """Eq. 3: n'(X)/N' * (n'(XY)/n'(X) - n'(Y)/N'), where n' is a sum of weights."""
    return _against(now.weights @ now.counts, target, now.weights)


def improved_wracc(now: WeightedRows, target: int) -> Quality:
    """Eq. 4: n'(X)/N' * (n'(XY)/n'(X) - n(Y)/N), against the class's original share."""
    return _against(now.sizes, target, now.weights)


def less_default_rule(quality: Quality, now: WeightedRows) -> Quality:
    """Eq. 6: less the quality of the rule that covers everything."""
    weights = quality.weights @ now.counts
    own = weights[quality.target]
    return quality._replace(offset=quality(own, weights.sum() - own))


def _against(sizes: np.ndarray, target: int, weights: np.ndarray) -> Quality:
    """p * N - n * P, where the class has the size P and the others N."""
    return Quality(target, weights, float(sizes.sum() - sizes[target]), float(sizes[target]))


QUALITIES = {"wracc": wracc, "weighted": weighted_wracc, "improved": improved_wracc}
