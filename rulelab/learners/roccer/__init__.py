"""ROCCER (Prati and Flach 2005): association rules chosen for the area under their ROC curve."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
from scipy.stats import contingency

from rulelab.data.cuts.discretizer import Discretizer
from rulelab.data.cuts.methods import mdl
from rulelab.data.table import Numeric
from rulelab.data.task import Task
from rulelab.engine.binning import EXACT_ROWS
from rulelab.engine.itemsets import Constraints
from rulelab.engine.listing import mine
from rulelab.errors import warn
from rulelab.learners.base import RuleLearner
from rulelab.learners.common.association import items_between
from rulelab.learners.parameters import Cap, Count, Share, Support
from rulelab.learners.roccer.convex_list import ConvexList
from rulelab.progress import tracked
from rulelab.rules.model import RuleModel
from rulelab.rules.rule import Rule

_AUTO_CANDIDATES = 10_000
_ALPHA = 0.05
_FEW_ROWS = 50  # in a class. With more, a table in which MDL cuts nothing is taken as noise.


@dataclass(kw_only=True, eq=False, repr=False)
class ROCCER(RuleLearner):
    """For each class, a list of association rules whose ROC curve on the training rows is convex.

    Parameters
    ----------
    min_support : the least share of all rows that a rule gets right; "auto" is a third of the
        share of its class or of the other classes, whichever is smaller.
    min_confidence : the least share of a rule's rows that are in its class.
    max_length : the most conditions in a rule.
    max_rules : the most rules; the longest list loses its last rule until they fit.
    discretizer : how numeric columns are cut.
    max_candidates : the most rules offered to a class's list, nearest the ROC point (0, 1) first;
        "auto" is all of them up to 20,000 rows, and 10,000 beyond.
    fallback_cuts : where a class has under 50 rows and the discretizer cuts no column, up to this
        many get their one best cut: the most significant by chi-squared, at 0.05. None: no column.
    """

    former_defaults: ClassVar[dict[str, object]] = {"fallback_cuts": None}

    min_support: Support | Literal["auto"] = "auto"
    min_confidence: Share = 0.5
    max_length: Cap = 4
    max_rules: Cap = None
    discretizer: object = "kononenko"
    max_candidates: Count | Literal["auto"] | None = "auto"
    fallback_cuts: Cap = 10

    def learn(self, task: Task) -> RuleModel:
        constraints = [self._constraints(task, share) for share in task.target.prior]
        fewest = min(each.min_correct for each in constraints)
        items = items_between(task, self._cuts(task), fewest)
        if isinstance(most := self.max_candidates, str):
            most = None if task.n_rows <= EXACT_ROWS else _AUTO_CANDIDATES
        lists = [ConvexList(items, target) for target in range(len(task.target.classes))]
        for target, own in enumerate(tracked(lists, "class")):
            positives = task.target.counts[target]
            if negatives := task.n_rows - positives:
                found = mine(items, constraints[target], [target])
                missed, wrong = positives - found.correct, found.rows - found.correct
                from_ideal = (missed / positives) ** 2 + (wrong / negatives) ** 2
                own.offer(found.bodies[np.argsort(from_ideal, kind="stable")[:most]])
                if most and len(found.bodies) > most:
                    warn(
                        f"ROCCER tried {most:,} of the {len(found.bodies):,} rules for the class "
                        f"{task.target.labels[target]}; raise max_candidates to try more"
                    )
        while self.max_rules and sum(map(len, lists)) > self.max_rules:
            max(lists, key=len).drop_last_rule()

        rules, default = [], []
        for target, own in enumerate(lists):
            *scores, otherwise = own.curve.segments[:, 0] / own.curve.segments.sum(axis=1)
            # Above 0, so that a row that no list covers still has odds.
            default.append(otherwise or task.target.prior[target] / task.n_rows)
            for entry, score in zip(own.entries, scores, strict=True):
                says = _one_against_rest(task.target.prior, target, score)
                bodies = (items.body(items.essential(body)) for body in entry)
                rules += [Rule(b, task.target.labels[target], probabilities=says) for b in bodies]
        return RuleModel.counted(rules, task, "first-match-per-class", default=default)

    def _cuts(self, task: Task) -> dict[str, list[float]]:
        """A class of a few rows cannot pay MDL's price for any cut, however telling."""
        cuts = Discretizer.of(self.discretizer).shared_cuts(task)
        is_cut = any(map(len, cuts.values()))
        if is_cut or not self.fallback_cuts or min(task.target.counts) >= _FEW_ROWS:
            return cuts
        numeric = {n: c for n, c in task.table.columns.items() if isinstance(c, Numeric)}
        found = [(*_best_cut(c.numbers, task.y), name) for name, c in numeric.items()]
        found.sort(key=lambda each: each[0])
        return cuts | {name: cut for p, cut, name in found[: self.fallback_cuts] if p < _ALPHA}

    def _constraints(self, task: Task, share: float) -> Constraints:
        support = self.min_support
        if isinstance(support, str):
            support = min(share, 1 - share) / 3 * (1 - 1e-12)  # so that 9 rows ask for 3, not 4
        return Constraints.of(
            task.n_rows, support, self.min_confidence, self.max_length, minimal=False
        )


def _best_cut(numbers: np.ndarray, y: np.ndarray) -> tuple[float, list[float]]:
    """The p-value of the cut with the least class entropy, and that cut, if there is one."""
    known = ~np.isnan(numbers)
    cut = mdl(numbers, y, lambda left, right: (left + right).sum() == known.sum()).tolist()
    if not cut:
        return 1.0, cut
    counts = contingency.crosstab(numbers[known] > cut[0], y[known]).count
    return contingency.chi2_contingency(counts).pvalue, cut


def _one_against_rest(prior: np.ndarray, target: int, score: float) -> tuple[float, ...]:
    """`score` for the target; the other classes share what is left as they do the prior."""
    shares = prior * (1 - score) / (1 - prior[target])
    shares[target] = score
    return tuple(shares)
