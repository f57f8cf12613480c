"""What APRIORI-C and APRIORI-SD share: where their candidate rules come from."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from rulelab.data import memo
from rulelab.data.cuts.discretizer import Discretizer
from rulelab.data.task import Task
from rulelab.engine.binning import by_intervals
from rulelab.engine.items import Items
from rulelab.engine.itemsets import Constraints
from rulelab.engine.ruleset import Association, Ruleset, Search, candidates_for
from rulelab.learners.base import RuleLearner
from rulelab.learners.parameters import Cap, Share, Support
from rulelab.rules.rule import Rule


@dataclass(kw_only=True, eq=False, repr=False)
class AssociationLearner(RuleLearner):
    min_support: Support = 0.03
    min_confidence: Share = 0.8
    max_length: Cap = 5
    minimal: bool = True
    k: Annotated[int, Field(ge=0, le=1000)] = 5
    discretizer: object = "kononenko"
    search: Search = "auto"
    max_nodes: Cap = None

    def _constraints(self, task: Task) -> Constraints:
        return Constraints.of(
            task.n_rows, self.min_support, self.min_confidence, self.max_length, self.minimal
        )

    def _items(self, task: Task) -> Items:
        return items_of(task, self.discretizer, self._constraints(task).min_correct)

    def _ruleset(self, task: Task, items: Items, targets: list[int], search: Search) -> Ruleset:
        constraints = self._constraints(task)
        recipe = ("candidates", items.conditions, constraints, tuple(targets), search)
        listed = memo.shared(
            task, recipe, lambda: candidates_for(items, constraints, targets, search)
        )
        return Ruleset(items, constraints, listed, self.max_nodes)


def items_of(task: Task, discretizer: object, min_rows: int = 1) -> Items:
    """With numeric columns cut as a learner's `discretizer` parameter says."""
    return items_between(task, Discretizer.of(discretizer).shared_cuts(task), min_rows)


def items_between(task: Task, cuts: dict[str, list[float]], min_rows: int) -> Items:
    """Remembered by the cuts themselves, whichever discretizer made them."""
    recipe = ("items", min_rows, *((name, *points) for name, points in cuts.items()))
    return memo.shared(task, recipe, lambda: Items.of(by_intervals(task, cuts), min_rows))


def as_rules(chosen: Iterable[Association], items: Items, task: Task) -> list[Rule]:
    return [Rule(items.body(f.body), task.target.labels[f.target], proven=f.proven) for f in chosen]
