"""The best rules for a class by branch and bound, without listing the others.

Every quality in use is linear in the weights that a rule covers. Specialising can only lose
positives, and cannot lose the negatives that all the items still on offer share; together these
bound the quality, and the confidence, of a whole branch.
"""

from typing import NamedTuple

import numpy as np

from rulelab import limits
from rulelab.engine.bitset import assign, count, count_both, count_outside, intersect, same
from rulelab.engine.items import Body, Items
from rulelab.engine.itemsets import (
    ADVICE,
    STRIDE,
    Constraints,
    Walk,
    is_confident,
    traversal,
    write_body,
)
from rulelab.engine.kernel import Record, kernel, record, step
from rulelab.engine.rows import Rows

#: What it takes to enter the ranking, and whether every rule that tried could be judged.
BAR = record(quality="f8", length="i8", is_sure="?")
# The columns of a ranked rule. Compared left to right, the smaller is the better.
_MINUS_QUALITY, _LENGTH, _BODY = range(3)
# The parts of a body are numbered by the bits of one signed word.
_WORD_BITS = 61


class Goal(NamedTuple):
    """Quality = per_positive * (weight of positives) - per_negative * (weight of negatives).

    All are whole numbers, so equal rules tie exactly whichever way they are found.
    """

    target: int
    start: int  # the class has the words `start` to `stop`
    stop: int
    per_positive: float
    per_negative: float
    layers: np.ndarray  # bitsets of the rows that share a weight; none for a weight of 1 each
    weights: np.ndarray
    taken: np.ndarray  # covers that no rule may have
    fresh: np.ndarray  # a rule needs `min_fresh` positives among these rows
    min_fresh: int = 0
    floor: float = -np.inf  # the least quality worth having

    @classmethod
    def of(cls, rows: Rows, target: int, per_positive: float, per_negative: float) -> "Goal":
        """With every row at weight 1, and no rule ruled out."""
        none, weights = np.empty((0, rows.words), np.uint64), np.empty(0, np.int64)
        words, prices = rows.words_of(target), (float(per_positive), float(per_negative))
        return cls(int(target), *words, *prices, none, weights, none, rows.everything)


class TopRules(NamedTuple):
    """The state of a search for the k best rules."""

    goal: Goal
    budget: int
    heap: np.ndarray  # the best rules with the worst on top; infinite where there is none yet
    bar: np.ndarray
    entry: np.ndarray  # scratch for one rule
    cover: np.ndarray  # and for one bitset


def best_rules(
    items: Items, constraints: Constraints, goal: Goal, k: int, max_itemsets: int | None = None
) -> tuple[list[tuple[Body, float]], bool]:
    """Up to `k` of (body, quality), best first; and whether the search ended within
    `max_itemsets`, which proves them the best. Ties go to the shorter body, then earlier items."""
    constraints, budget = constraints.within(items), int(max_itemsets or limits.ITEMSETS.value)
    walk = Walk.of(items, goal.target, constraints, np.arange(len(items.bits)))
    width = _BODY + constraints.max_length
    limits.SEARCH_MB.check(k * width * 8 / 1e6, "The table of best rules", "Lower k or max_length")
    heap, bar = np.full((k, width), np.inf), np.array([(goal.floor, len(walk.path), True)], BAR)
    top = TopRules(goal, budget, heap, bar, np.empty(width), np.empty_like(goal.fresh))
    depth = tried = 0
    while depth >= 0 and tried <= budget:
        _rank(walk, top, min(tried + STRIDE, budget))
        depth, tried = walk.place.item()
    proven = depth < 0 and bar["is_sure"].item()
    if not proven and max_itemsets is None:
        raise limits.ITEMSETS.error("The search for the best rule", ADVICE)
    best = sorted(heap[heap[:, _MINUS_QUALITY] < np.inf].tolist())
    return [(tuple(int(i) for i in body if i >= 0), -minus) for minus, _, *body in best], proven


@step
def gain(goal: Goal, cover: np.ndarray) -> int:
    """The weight of the positives."""
    weight = 0
    for layer in range(len(goal.weights)):
        weight += goal.weights[layer] * count_both(cover, goal.layers[layer], goal.start, goal.stop)
    return weight


@step
def loss(goal: Goal, cover: np.ndarray) -> int:
    """The weight of the negatives, if they cost anything."""
    weight = 0
    for layer in range(len(goal.weights) if goal.per_negative else 0):
        rows = count_outside(cover, goal.layers[layer], goal.start, goal.stop)
        weight += goal.weights[layer] * rows
    return weight


@step
def is_stale(goal: Goal, cover: np.ndarray) -> bool:
    least = goal.min_fresh
    return least > 0 and count_both(cover, goal.fresh, goal.start, goal.stop) < least


@step
def is_taken(goal: Goal, cover: np.ndarray) -> bool:
    found = False
    for index in range(len(goal.taken)):
        found = found or same(cover, goal.taken[index])
    return found


@step
def _clears(bar: Record, quality: float, length: int) -> bool:
    return quality > bar.quality or (quality == bar.quality and length <= bar.length)


@step
def _is_promising(walk: Walk, top: TopRules, depth: int, itemset: Record) -> bool:
    goal, own, weight = top.goal, slice(walk.start, walk.stop), itemset.positives
    if len(goal.weights):
        intersect(walk.covers[depth][own], walk.bits[itemset.item][own], top.cover[own])
        if is_stale(goal, top.cover):
            return False
        weight = gain(goal, top.cover)
    itemset.gain = goal.per_positive * weight
    return _clears(top.bar[0], itemset.gain, depth + 1)


@step
def _visit(walk: Walk, top: TopRules, depth: int, itemset: Record, is_rule: bool) -> bool:
    goal, cover, bits = top.goal, walk.covers[depth], walk.bits[itemset.item]
    weight = itemset.negatives
    if len(goal.weights):
        intersect(cover, bits, top.cover)
        weight = loss(goal, top.cover)
    quality = itemset.gain - goal.per_negative * weight
    # Support alone cannot tell which item removes the negatives that must go.
    rows = itemset.positives + itemset.negatives
    itemset.promise = quality if goal.per_negative else itemset.positives / rows
    if is_rule and quality >= top.bar[0].quality:
        intersect(cover, bits, top.cover)
        _offer(walk, top, depth + 1, quality)
    return True


@step
def _offer(walk: Walk, top: TopRules, length: int, quality: float) -> None:
    """Rank the rule on the path, whose rows are in `top.cover`, if it is good enough."""
    heap, entry, bar = top.heap, top.entry, top.bar[0]
    entry[_MINUS_QUALITY], entry[_LENGTH] = -quality, length
    write_body(walk, length, entry[_BODY:])
    if not _precedes(entry, heap[0]) or is_taken(top.goal, top.cover):
        return
    if walk.constraints.minimal and not _is_minimal(walk, top, length):
        bar.is_sure &= walk.place[0].tried <= top.budget
        return
    _replace_top(heap, entry)
    if heap[0, _MINUS_QUALITY] < np.inf:
        bar.quality, bar.length = -heap[0, _MINUS_QUALITY], heap[0, _LENGTH]


@step
def _sort_and_bound(walk: Walk, top: TopRules, depth: int) -> int:
    """The most promising itemset comes last: it branches over all the others, and goes first."""
    opened, size = walk.opened[depth], walk.levels[depth].size
    for place in range(1, size):
        opened[size] = opened[place]
        while place and opened[place - 1].promise > opened[size].promise:
            opened[place] = opened[place - 1]
            place -= 1
        opened[place] = opened[size]
    goal, shared, negatives, weight = top.goal, top.cover, 1, 0
    for place in range(size):
        itemset = opened[place]
        if negatives:
            intersect(shared if place else walk.covers[depth - 1], walk.bits[itemset.item], shared)
            negatives = count_outside(shared, shared, goal.start, goal.stop)
            weight = loss(goal, shared) if len(goal.weights) else negatives
        can_be_rule = is_confident(walk.constraints, itemset.positives, negatives)
        itemset.bound = itemset.gain - goal.per_negative * weight if can_be_rule else -np.inf
    return size


@step
def _next_within_bound(walk: Walk, top: TopRules, depth: int) -> int:
    for place in range(walk.levels[depth].chosen - 1, 0, -1):
        bound = walk.opened[depth, place].bound
        if bound > -np.inf and _clears(top.bar[0], bound, depth + 1):
            return place
    return 0


_traverse = traversal(_is_promising, _visit, _sort_and_bound, _next_within_bound)


@kernel
def _rank(walk: Walk, top: TopRules, until: int) -> None:
    _traverse(walk, top, until)


@step
def _is_minimal(walk: Walk, top: TopRules, length: int) -> bool:
    """Whether no part of the path is confident, larger parts first. False past the budget."""
    place, cover = walk.place[0], top.cover
    if length > _WORD_BITS:
        place.tried = top.budget + 1
    for n_dropped in range(1, length):
        dropped = (1 << n_dropped) - 1
        while dropped < 1 << length or place.tried > top.budget:
            assign(walk.covers[0], cover)
            for index in range(length):
                if not dropped >> index & 1:
                    intersect(cover, walk.bits[walk.path[index]], cover)
            positives = count(cover, walk.start, walk.stop)
            negatives = count_outside(cover, cover, walk.start, walk.stop)
            place.tried += 1
            if place.tried > top.budget or is_confident(walk.constraints, positives, negatives):
                return False
            # The next larger number with as many bits set.
            lowest = dropped & -dropped
            carried = dropped + lowest
            dropped = carried | ((dropped ^ carried) >> 2) // lowest
    return True


@step
def _precedes(first: np.ndarray, second: np.ndarray) -> bool:
    for part in range(len(first)):
        if first[part] != second[part]:
            return first[part] < second[part]
    return False


@step
def _replace_top(heap: np.ndarray, entry: np.ndarray) -> None:
    place = 0
    while 2 * place + 1 < len(heap):
        child = 2 * place + 1
        child += child + 1 < len(heap) and _precedes(heap[child], heap[child + 1])
        if not _precedes(entry, heap[child]):
            break
        assign(heap[child], heap[place])
        place = child
    assign(entry, heap[place])
