"""List every class association rule: APRIORI-C's step 4."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulelab import limits
from rulelab.engine.items import Body, Items, unpadded
from rulelab.engine.itemsets import ADVICE, STRIDE, Constraints, Walk, traversal, write_body
from rulelab.engine.kernel import Record, kernel, record, step

#: The minimal rules so far form a trie, in which node 0 is the root and a leaf is a rule.
NODE = record(item="i4", child="i4", sibling="i4")
USED = record(rules="i8", nodes="i8")
# The columns of a listed rule.
_LENGTH, _ROWS, _CORRECT, _BODY = range(4)
_DENSE = 10  # in a dense table, a row can hold one item in so many
_WORDS_TO_A_SORT = 256  # counting an itemset on so many costs as much as sorting a rule


@dataclass(frozen=True)
class Candidates:
    """Rules by length, then class, then items. A body's items rise, and -1 pads it."""

    bodies: np.ndarray
    heads: np.ndarray
    rows: np.ndarray
    correct: np.ndarray

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in vars(self).values())

    def body(self, index: int) -> Body:
        return unpadded(self.bodies[index])


class TooManyRules(Exception):
    """There are more rules than the caller has use for."""


class Listing(NamedTuple):
    rules: np.ndarray
    trie: np.ndarray
    used: np.ndarray
    sizes: np.ndarray  # the rules so far of each length, from 1
    on_path: np.ndarray  # for each item; false between visits
    trail: np.ndarray


def mine(
    items: Items,
    constraints: Constraints,
    targets: Iterable[int] | None = None,
    max_itemsets: int | None = None,
    max_rules: int | None = None,
) -> Candidates:
    """All rules for the classes `targets`. Raises LimitError past a limit or `max_itemsets`,
    and TooManyRules past `max_rules`."""
    constraints = constraints.within(items)
    budget = min(max_itemsets or limits.ITEMSETS.value, limits.ITEMSETS.value)
    # Dealing out and sorting the list each need a second copy of it.
    fitting = limits.SEARCH_MB.value * 10**6 // (4 * 4 * (constraints.max_length + _BODY))
    too_many = limits.SEARCH_MB if fitting < limits.CANDIDATES.value else limits.CANDIDATES
    room, blocks = min(limits.CANDIDATES.value, fitting), []
    sizes = np.zeros((len(items.rows.counts), constraints.max_length), np.int64)
    for target in range(len(sizes)) if targets is None else targets:
        for block, tried in _strides(items, constraints, target, min(STRIDE, room), sizes[target]):
            room, budget = room - len(block), budget - tried
            if max_rules is not None and (max_rules := max_rules - len(block)) < 0:
                raise TooManyRules
            if room < 0 or budget < 0:
                passed = limits.ITEMSETS if budget < 0 else too_many
                raise passed.error("Listing the rules", ADVICE)
            blocks.append((target, block))
    found = _by_length_and_class(blocks, sizes)
    del blocks
    return found if _walks_in_order(items, constraints) else _by_items_too(found, sizes)


def _walks_in_order(items: Items, constraints: Constraints) -> bool:
    """In a dense table where only support prunes, the order of the items matters little to the
    walk. Taking them from the last finds the rules in reverse, and spares a costly sort."""
    is_dense = len(items.bits) <= _DENSE * items.longest
    is_short = items.rows.words <= _WORDS_TO_A_SORT
    return is_dense and is_short and constraints.twins and not constraints.minimal


def _by_length_and_class(blocks: list[tuple[int, np.ndarray]], sizes: np.ndarray) -> Candidates:
    """`sizes` counts the rules, classes x lengths. Those of one length and class are reversed."""
    classes, longest = sizes.shape
    heads = np.tile(np.arange(classes), longest).repeat(sizes.T.ravel())
    ends = sizes.T.cumsum().reshape(longest, classes).T.copy()
    bodies = np.empty((len(heads), 1 + sizes.nonzero()[1].max(initial=0)), np.int32)
    rows, correct = np.empty_like(heads), np.empty_like(heads)
    for target, block in blocks:
        _deal(block, ends[target], bodies, rows, correct)
    return Candidates(bodies, heads, rows, correct)


@kernel
def _deal(
    block: np.ndarray, ends: np.ndarray, bodies: np.ndarray, rows: np.ndarray, correct: np.ndarray
) -> None:
    """Put each rule before the last that has its length."""
    for index in range(len(block)):
        ends[block[index, _LENGTH] - 1] -= 1
        place = np.uint64(ends[block[index, _LENGTH] - 1])
        rows[place], correct[place] = block[index, _ROWS], block[index, _CORRECT]
        for at in range(bodies.shape[1]):
            bodies[place, at] = block[index, _BODY + at]


def _by_items_too(found: Candidates, sizes: np.ndarray) -> Candidates:
    counts = sizes.T[sizes.T > 0]
    # Types so narrow that numpy sorts them by radix.
    runs = np.arange(len(counts), dtype=np.min_scalar_type(len(counts))).repeat(counts)
    narrow = np.min_scalar_type(-int(found.bodies.max(initial=0)) - 1)
    order = np.lexsort([*found.bodies.T[::-1].astype(narrow), runs])
    bodies = found.bodies.take(order, axis=0)
    return Candidates(bodies, found.heads, found.rows[order], found.correct[order])


def _strides(
    items: Items, constraints: Constraints, target: int, stride: int, sizes: np.ndarray
) -> Iterator[tuple[np.ndarray, int]]:
    """For each stride of one class's walk: the rules found, and the itemsets tried."""
    order = np.arange(len(items.bits))[::-1]
    if not _walks_in_order(items, constraints):
        start, stop = items.rows.words_of(target)
        # The rarest items get the most extensions, which keeps the tree smallest.
        support = np.bitwise_count(items.bits[:, start:stop]).sum(axis=1, dtype=np.int64)
        order = np.argsort(-support, kind="stable")
    walk = Walk.of(items, target, constraints, order)
    # Each itemset adds at most one rule and one node.
    most, longest = stride + len(order) + len(walk.path) + 1, len(walk.path)
    rules, trie = np.empty((most, _BODY + longest), np.int32), np.zeros(1, NODE)
    used = np.array([(0, 1)], USED)
    scratch = np.zeros(len(order), bool), np.empty(longest + 1, np.int64)
    depth = tried = 0
    while depth >= 0:
        if constraints.minimal and (nodes := used["nodes"].item()) + most > len(trie):
            trie, full = np.empty(2 * nodes + most, NODE), trie
            trie[:nodes] = full[:nodes]
        used["rules"] = 0
        _list(walk, Listing(rules, trie, used, sizes, *scratch), tried + stride)
        before, (depth, tried) = tried, walk.place.item()
        yield rules[: used["rules"].item()].copy(), tried - before


@step
def _always(walk: Walk, listing: Listing, depth: int, itemset: Record) -> bool:
    return True


@step
def _visit(walk: Walk, listing: Listing, depth: int, itemset: Record, is_rule: bool) -> bool:
    if walk.constraints.minimal and (is_rule or depth + 1 < len(walk.path)):
        if _holds_a_rule(walk.path[: depth + 1], listing):
            return False
        if is_rule:
            _add_to_trie(walk.path[: depth + 1], listing)
    if is_rule:
        rule = listing.rules[listing.used[0].rules]
        rule[_ROWS], rule[_CORRECT] = itemset.positives + itemset.negatives, itemset.positives
        rule[_LENGTH] = depth + 1
        write_body(walk, depth + 1, rule[_BODY:])
        listing.sizes[depth] += 1
        listing.used[0].rules += 1
    return True


@step
def _from_the_first(walk: Walk, listing: Listing, depth: int) -> int:
    return 0


@step
def _following(walk: Walk, listing: Listing, depth: int) -> int:
    """In this order each subset of an itemset precedes it."""
    level = walk.levels[depth]
    return level.chosen + 1 if level.chosen + 1 < level.size else 0


_traverse = traversal(_always, _visit, _from_the_first, _following)


@kernel
def _list(walk: Walk, listing: Listing, until: int) -> None:
    _traverse(walk, listing, until)


@step
def _add_to_trie(body: np.ndarray, listing: Listing) -> None:
    trie, used, node = listing.trie, listing.used[0], listing.trie[0]
    for depth in range(len(body)):
        # Rules arrive depth first, so a shared prefix is always the newest child.
        if node.child == 0 or trie[node.child].item != body[depth]:
            new = trie[used.nodes]
            new.item, new.child, new.sibling = body[depth], 0, node.child
            node.child = used.nodes
            used.nodes += 1
        node = trie[node.child]


@step
def _holds_a_rule(body: np.ndarray, listing: Listing) -> bool:
    trie, on_path, trail = listing.trie, listing.on_path, listing.trail
    for place in range(len(body)):
        on_path[body[place]] = True
    at, depth = np.int64(trie[0].child), 0
    while at or depth:
        node = trie[np.uint64(at)]
        if at == 0:
            depth -= 1
            at = trail[depth]
        elif not on_path[np.uint32(node.item)]:
            at = node.sibling
        elif node.child == 0:
            break
        else:
            trail[depth] = node.sibling
            at, depth = node.child, depth + 1
    for place in range(len(body)):
        on_path[body[place]] = False
    return at != 0
