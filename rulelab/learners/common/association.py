"""What APRIORI-C and APRIORI-SD share: where their candidate rules come from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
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
from rulelab.rules.condition import Condition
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
    negated_items: bool = False

    def _constraints(self, task: Task) -> Constraints:
        return Constraints.of(
            task.n_rows, self.min_support, self.min_confidence, self.max_length, self.minimal
        )

    def _items(self, task: Task) -> Items:
        min_rows = self._constraints(task).min_correct
        items = items_of(task, self.discretizer, min_rows)
        return with_negations(items, task, min_rows) if self.negated_items else items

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


def with_negations(items: Items, task: Task, min_rows: int) -> Items:
    """Each item's opposite too, if it has `min_rows` rows and no earlier item has just those.

    A rule has no `or`, so an interval has two: what lies below it, and what lies above.
    """
    found = {bits.tobytes(): item for item, bits in zip(items.conditions, items.bits, strict=True)}
    conditions, blocks = [*items.conditions], [items.bits]
    for part in (part for item in items.conditions for part in item.parts):
        if part.op == "contains":  # no condition says that a set lacks a member
            continue
        opposite = Condition(part.column, part.operator.opposite, part.value)
        bits = items.rows.where(holds := opposite.holds(task.table))
        if holds.sum() >= min_rows and found.setdefault(bits.tobytes(), opposite) is opposite:
            conditions.append(opposite)
            blocks.append(bits[None])
    longest = items.longest + len(conditions) - len(items.conditions)
    return replace(items, conditions=tuple(conditions), bits=np.vstack(blocks), longest=longest)


def as_rules(chosen: Iterable[Association], items: Items, task: Task) -> list[Rule]:
    return [Rule(items.body(f.body), task.target.labels[f.target], proven=f.proven) for f in chosen]
