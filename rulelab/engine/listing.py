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
_HEAD, _ROWS, _CORRECT, _BODY = range(4)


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
    # Joining and sorting the list each need a second copy of it.
    fitting = limits.SEARCH_MB.value * 10**6 // (4 * 4 * (constraints.max_length + _BODY))
    too_many = limits.SEARCH_MB if fitting < limits.CANDIDATES.value else limits.CANDIDATES
    room, blocks = min(limits.CANDIDATES.value, fitting), []
    for target in range(len(items.rows.counts)) if targets is None else targets:
        for block, tried in _strides(items, constraints, target, min(STRIDE, room)):
            room, budget = room - len(block), budget - tried
            if max_rules is not None and (max_rules := max_rules - len(block)) < 0:
                raise TooManyRules
            if room < 0 or budget < 0:
                passed = limits.ITEMSETS if budget < 0 else too_many
                raise passed.error("Listing the rules", ADVICE)
            block[:, _HEAD] = target
            blocks.append(block)
    table = np.concatenate(blocks)
    del blocks
    lengths = (table[:, _BODY:] >= 0).sum(axis=1, dtype=np.int16)
    bodies = table[:, _BODY : _BODY + int(lengths.max(initial=1))]
    narrow = np.min_scalar_type(-len(items.conditions) - 1)  # which numpy sorts by radix
    order = np.lexsort([*bodies.T[::-1].astype(narrow), table[:, _HEAD].astype(np.int16), lengths])
    return Candidates(bodies[order], *table[order, :_BODY].T.astype(np.int64))


def _strides(
    items: Items, constraints: Constraints, target: int, stride: int
) -> Iterator[tuple[np.ndarray, int]]:
    """For each stride of one class's walk: the rules found, and the itemsets tried."""
    start, stop = items.rows.words_of(target)
    # The rarest items get the most extensions, which keeps the tree smallest.
    support = np.bitwise_count(items.bits[:, start:stop]).sum(axis=1, dtype=np.int64)
    walk = Walk.of(items, target, constraints, np.argsort(-support, kind="stable"))
    # Each itemset adds at most one rule and one node.
    most, longest = stride + len(support) + len(walk.path) + 1, len(walk.path)
    rules, trie = np.empty((most, _BODY + longest), np.int32), np.zeros(1, NODE)
    used = np.array([(0, 1)], USED)
    scratch = np.zeros(len(support), bool), np.empty(longest + 1, np.int64)
    while walk.place["depth"] >= 0:
        tried, nodes = walk.place["tried"].item(), used["nodes"].item()
        if constraints.minimal and nodes + most > len(trie):
            trie, full = np.empty(2 * nodes + most, NODE), trie
            trie[:nodes] = full[:nodes]
        used["rules"] = 0
        _list(walk, Listing(rules, trie, used, *scratch), tried + stride)
        yield rules[: used["rules"].item()].copy(), walk.place["tried"].item() - tried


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
        write_body(walk, depth + 1, rule[_BODY:])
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
