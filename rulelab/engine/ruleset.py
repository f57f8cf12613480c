"""The association rules that APRIORI-C and APRIORI-SD choose from, and the rows as they weigh."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal, NamedTuple

import numpy as np

from rulelab.engine.best_rule import Goal, best_rules, gain, is_stale, is_taken, loss
from rulelab.engine.bitset import assign, intersect_each
from rulelab.engine.covering import Covering
from rulelab.engine.items import Body, Items
from rulelab.engine.itemsets import Constraints
from rulelab.engine.kernel import kernel
from rulelab.engine.listing import Candidates, mine
from rulelab.engine.rows import Rows
from rulelab.errors import LimitError

Search = Literal["auto", "list", "bound"]
# `auto` lists the rules unless that takes more than this many operations on words.
_LISTING_WORK = 2_000_000_000
_WORK_PER_ITEMSET = 100


class WeightedRows(NamedTuple):
    """The rows that remain, in layers by how often they are covered."""

    layers: np.ndarray
    counts: np.ndarray  # layers x classes
    weights: np.ndarray  # of each layer: 1/(i + 1), scaled to whole numbers
    sizes: np.ndarray  # the rows that each class had at the start

    @classmethod
    def of(cls, rows: Rows, covering: Covering, k: int) -> "WeightedRows":
        layers = np.array(covering.layers)
        scale = math.lcm(*range(1, min(k, 15) + 2))  # beyond 15 the weights are all but whole
        weights = scale // np.arange(1, len(layers) + 1)
        return cls(layers, rows.class_counts(layers), weights, rows.counts)


class Quality(NamedTuple):
    """Of a rule for `target` whose positives weigh p and whose negatives weigh n, when a row in
    layer i weighs `weights[i]`."""

    target: int
    weights: np.ndarray
    per_positive: float
    per_negative: float = 0.0
    offset: float = 0.0

    def __call__(self, p: float, n: float) -> float:
        return float(self.per_positive * p - self.per_negative * n - self.offset)


class Association(NamedTuple):
    """An association rule, `proven` to be the best unless its search was cut short."""

    body: Body
    target: int
    quality: float
    proven: bool = True


def candidates_for(
    items: Items, constraints: Constraints, targets: list[int], search: Search
) -> Candidates | Literal[False]:
    """All rules, or False where each next one is to be searched for."""
    if search == "list":
        return mine(items, constraints, targets)
    if search == "auto":
        affordable = _LISTING_WORK // (items.rows.words + _WORK_PER_ITEMSET)
        with suppress(LimitError):
            return mine(items, constraints, targets, affordable)
    return False


class Ruleset:
    """Gives the same rules with `candidates` or without, unless `max_nodes` cuts a search short.

    It serves one run of covering for each class, as it counts on weights that only fall.
    """

    def __init__(
        self,
        items: Items,
        constraints: Constraints,
        candidates: Candidates | Literal[False],
        max_nodes: int | None,
    ) -> None:
        self.items, self._constraints = items, constraints
        self._candidates, self._max_nodes = candidates, max_nodes
        self._ceilings = np.full(len(candidates.heads) if candidates else 0, 1e100)
        self._taken = [np.empty((0, items.rows.words), np.uint64)] * len(items.rows.counts)
        self._fresh = items.rows.everything

    def __iter__(self) -> Iterator[Association]:
        """Each candidate with no redundant item, its quality being its support in rows."""
        listed = self._candidates
        assert listed
        for index, target in enumerate(listed.heads.tolist()):
            if self.items.essential(body := listed.body(index)) == body:
                yield Association(body, target, float(listed.correct[index]))

    def best(
        self, qualities: Iterable[Quality], now: WeightedRows, floor: float, min_fresh: int = 0
    ) -> Association | None:
        """The best rule, if one reaches `floor` and has `min_fresh` rows of its class that no
        removed rule of the class has. Ties go to the shorter rule, then the earlier class, then
        the earlier items."""
        best, all_proven = None, True
        for target, weights, per_positive, per_negative, offset in qualities:
            goal = Goal.of(self.items.rows, target, per_positive, per_negative)._replace(
                layers=now.layers,
                weights=weights,
                taken=self._taken[target],
                fresh=self._fresh,
                min_fresh=min_fresh,
                floor=float((best.quality if best else floor) + offset),
            )
            body, quality, proven = self._best_for(goal)
            found, all_proven = Association(body, target, quality - offset), all_proven and proven
            if body and (not best or (found.quality, -len(body)) > (best.quality, -len(best.body))):
                best = found
        return best and best._replace(proven=all_proven)

    def remove(self, found: Association) -> np.ndarray:
        """Take out a rule, and any other of its class with the same rows. Return those rows."""
        cover = self.items.cover(found.body)
        self._taken[found.target] = np.vstack([self._taken[found.target], cover])
        self._fresh = self._fresh & ~(cover & self.items.rows.of_class(found.target))
        return cover

    def _best_for(self, goal: Goal) -> tuple[Body, float, bool]:
        items, listed = self.items, self._candidates
        if listed:
            rules = items.bits, listed.bodies, listed.heads
            index, quality = _best_listed(rules, self._ceilings, goal, np.empty_like(self._fresh))
            return listed.body(index) if index >= 0 else (), quality, True
        found, proven = best_rules(items, self._constraints, goal, 1, self._max_nodes)
        body, quality = found[0] if found else ((), 0.0)
        # A search that was cut short may not have met the shorter twin of its best rule.
        return items.essential(body), quality, proven


@kernel
def _best_listed(
    rules: tuple, ceilings: np.ndarray, goal: Goal, cover: np.ndarray
) -> tuple[int, float]:
    """`ceilings` keeps each rule's last weight of positives, or -1 once it is out for good."""
    bits, bodies, heads = rules
    best, floor = -1, goal.floor
    for index in range(len(bodies)):
        if heads[index] != goal.target or ceilings[index] < 0:
            continue
        if goal.per_positive * ceilings[index] < floor:
            continue
        assign(bits[bodies[index, 0]], cover)
        intersect_each(bits, bodies[index, 1:], cover)
        if is_stale(goal, cover) or is_taken(goal, cover):
            ceilings[index] = -1
            continue
        ceilings[index] = gain(goal, cover)
        quality = goal.per_positive * ceilings[index] - goal.per_negative * loss(goal, cover)
        if quality > floor or (quality == floor and best < 0):
            best, floor = index, quality
    return best, floor
