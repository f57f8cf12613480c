"""The depth-first walk over one class's itemsets, which listing and branch and bound share.

It has the three optimisations of APRIORI-C's step 4. Rules are made during the search, so only
the itemsets on one path are held. A minimal rule is not extended. An item that is not frequent
together with a class never enters that class's search.
"""

import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from rulelab.engine.bitset import count_both, count_outside, intersect
from rulelab.engine.items import Items
from rulelab.engine.kernel import record, step

ADVICE = "Raise min_support, lower max_length"
#: A walk comes back to Python after about this many itemsets, to make room or to be interrupted.
STRIDE = 1 << 16
# So many words are counted sooner than a branch that may spare them is mispredicted.
_FEW_WORDS = 12
#: An itemset, by its last item. The floats are for a search to order and to bound branches by.
ITEMSET = record(item="i8", positives="i8", negatives="i8", gain="f8", promise="f8", bound="f8")
#: For one length: how many itemsets are open, and which of them is on the path.
LEVEL = record(size="i8", chosen="i8")
#: The length of the itemset to extend next, or -1 at the end; and the itemsets tried so far.
PLACE = record(depth="i8", tried="i8")


class Constraints(NamedTuple):
    """What makes a rule, in whole numbers.

    `minimal` drops a rule when a part of its body is a rule too. Without `twins`, most bodies
    with an item that removes no row are skipped, since a shorter body has the same cover.
    """

    min_correct: int
    confidence_numerator: int
    confidence_denominator: int
    max_length: int
    minimal: bool
    twins: bool

    @classmethod
    def of(
        cls,
        n_rows: int,
        min_support: float,
        min_confidence: float,
        max_length: int | None,
        minimal: bool,
        twins: bool = False,
    ) -> "Constraints":
        """From shares, taken as they are written.

        >>> Constraints.of(100, 0.07, 0.8, 5, minimal=True)[:3]
        (7, 4, 5)
        """
        confidence = _as_written(min_confidence).limit_denominator(10**9)
        min_correct = max(math.ceil(_as_written(min_support) * n_rows), 1)
        longest = int(max_length or 2**31)
        return cls(min_correct, *confidence.as_integer_ratio(), longest, bool(minimal), twins)

    def within(self, items: Items) -> "Constraints":
        return self._replace(max_length=max(min(self.max_length, items.longest), 1))


def _as_written(share: float) -> Fraction:
    """3/100 for 0.03, which as a float is a little less."""
    number = float(share if isinstance(share, Fraction) else str(share))
    return Fraction(Decimal(f"{number:.15g}"))


@step
def is_confident(constraints: Constraints, positives: int, negatives: int) -> bool:
    asked = constraints.confidence_numerator * (positives + negatives)
    return positives * constraints.confidence_denominator >= asked


class Walk(NamedTuple):
    """`opened[n]` has the open itemsets of length n that share all but their last item with
    `path`, and `covers[n]` the rows of the path's first n items. Each itemset is joined with
    those before it. So `opened[0]` has the single items, and after them the empty itemset."""

    bits: np.ndarray
    start: int  # the class has the words `start` to `stop`
    stop: int
    constraints: Constraints
    opened: np.ndarray
    levels: np.ndarray
    path: np.ndarray
    covers: np.ndarray
    place: np.ndarray

    @classmethod
    def of(cls, items: Items, target: int, constraints: Constraints, order: np.ndarray) -> "Walk":
        """At its start, with the items in `order`."""
        rows, longest = items.rows, constraints.max_length
        start, stop = rows.words_of(target)
        opened = np.empty((longest + 1, len(order) + 1), ITEMSET)
        levels = np.zeros(longest + 1, LEVEL)
        positives = rows.counts[target]
        opened["item"][0, :-1], levels["chosen"][0] = order, len(order)
        opened[0, -1] = (-1, positives, len(rows.slots) - positives, 0, 0, 0)
        covers, path = np.empty((longest, rows.words), np.uint64), np.empty(longest, np.int64)
        covers[0] = rows.everything
        place = np.zeros(1, PLACE)
        return cls(items.bits, start, stop, constraints, opened, levels, path, covers, place)


@step
def _frequent_children(walk: Walk, depth: int) -> int:
    """Put them in `opened[depth + 1]`, with -1 for negatives yet to count, and say how many."""
    siblings, children, cover = walk.opened[depth], walk.opened[depth + 1], walk.covers[depth]
    parent, above, found = siblings[walk.levels[depth].chosen], max(depth - 1, 0), 0
    prefix = walk.opened[above, walk.levels[above].chosen]  # what the siblings share
    for index in range(walk.levels[depth].chosen):
        sibling, child, positives, negatives = siblings[index], children[np.uint64(found)], -1, -1
        if depth and len(cover) > _FEW_WORDS:
            positives = _implied(prefix.positives, parent.positives, sibling.positives)
            negatives = _implied(prefix.negatives, parent.negatives, sibling.negatives)
        if positives < 0:
            positives = count_both(cover, walk.bits[np.uint64(sibling.item)], walk.start, walk.stop)
        child.item, child.positives, child.negatives = sibling.item, positives, negatives
        found += positives >= walk.constraints.min_correct  # a branch would often be mispredicted
    return found


@step
def _implied(whole: int, first: int, second: int) -> int:
    """The rows that two parts of a whole share, if one is empty or the whole; otherwise -1."""
    fewer = min(first, second)
    return fewer if (fewer == 0) | (max(first, second) == whole) else -1


def traversal(
    is_promising: Callable, visit: Callable, arrange: Callable, next_branch: Callable
) -> Callable:
    """The step `traverse(walk, search, until)`, which goes on until it has tried `until` itemsets.

    A search is its own record and four steps, each of which takes (walk, search, depth, ...):

    is_promising(..., itemset) : whether to count its negatives, given its item and positives.
    visit(..., itemset, is_rule) : takes note of the itemset on the path; False closes it.
    arrange(...) : orders `opened[depth]`, and gives the place from which to look for a branch.
    next_branch(...) : the place in `opened[depth]` of the next itemset to extend; 0 for none.
    """

    @step
    def join(walk: Walk, search: tuple, depth: int) -> int:
        """Apriori's join and prune: extend the path's itemset by the last item of each sibling
        before it, and count the children that stay open."""
        constraints, cover, kept = walk.constraints, walk.covers[depth], 0
        parent, children = walk.opened[depth, walk.levels[depth].chosen], walk.opened[depth + 1]
        for index in range(_frequent_children(walk, depth)):
            frequent, child = children[np.uint64(index)], children[np.uint64(kept)]
            item, positives, negatives = frequent.item, frequent.positives, frequent.negatives
            child.item, child.positives = item, positives
            if not is_promising(walk, search, depth, child):
                continue
            if negatives < 0:
                negatives = count_outside(cover, walk.bits[np.uint64(item)], walk.start, walk.stop)
            child.negatives = negatives
            keeps_negatives = negatives == parent.negatives
            is_twin = keeps_negatives and positives == parent.positives
            # Whatever an idle item helps to make is as confident without it.
            is_idle = constraints.minimal and keeps_negatives
            if (is_twin and not constraints.twins) or (is_idle and depth > 0):
                continue
            walk.path[depth], is_rule = item, is_confident(constraints, positives, negatives)
            if positives + negatives > 0 and visit(walk, search, depth, child, is_rule):
                is_end = is_idle or (is_rule and constraints.minimal)
                kept += depth + 1 < constraints.max_length and not is_end
        return kept

    @step
    def traverse(walk: Walk, search: tuple, until: int) -> None:
        place, levels = walk.place[0], walk.levels
        while place.depth >= 0 and place.tried <= until:
            place.tried += levels[place.depth].chosen
            depth = place.depth + 1
            levels[depth].size = join(walk, search, place.depth)
            levels[depth].chosen = arrange(walk, search, depth)
            while depth:
                levels[depth].chosen = next_branch(walk, search, depth)
                if levels[depth].chosen:
                    walk.path[depth - 1] = item = walk.opened[depth, levels[depth].chosen].item
                    intersect(walk.covers[depth - 1], walk.bits[item], walk.covers[depth])
                    break
                depth -= 1
            place.depth = depth if depth else -1

    return traverse


@step
def write_body(walk: Walk, length: int, body: np.ndarray) -> None:
    """The first `length` items of the path in rising order, padded with -1."""
    for place in range(len(body)):
        item, at = walk.path[place] if place < length else -1, place
        while item >= 0 and at and body[at - 1] > item:
            body[at] = body[at - 1]
            at -= 1
        body[at] = item
